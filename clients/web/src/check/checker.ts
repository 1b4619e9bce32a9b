// Gives the form's files to the Go verifier, which the page holds as WebAssembly.

import { Model } from "../shared/model";
import { say } from "../shared/words";
import type { Answer, Evidence, Given, Item } from "./given";

/** The script of worker.ts, which build.mjs puts here. */
declare const WORKER: string;

const MIB = 2 ** 20;

export const textIn = (id: string) => document.getElementById(id)?.textContent ?? "";
const field = (id: string) => document.getElementById(id) as HTMLInputElement;

async function compile(): Promise<WebAssembly.Module> {
  const packed = Uint8Array.from(atob(textIn("program")), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(stream).arrayBuffer());
}

function filesIn(id: string, limit: number): Promise<Item[]> {
  const read = async (file: File) => {
    const { name } = file;
    if (file.size > limit * MIB)
      throw new Error(say("{name}: it is larger than the limit of {limit} MiB.", { name, limit }));
    return { name, bytes: new Uint8Array(await file.arrayBuffer()) };
  };
  return Promise.all([...(field(id).files ?? [])].map(read));
}

function wordsIn(id: string): Item[] {
  const words = field(id).value.match(/[^\s,]+/g) ?? [];
  return words.map((word) => ({ name: word, bytes: new TextEncoder().encode(word) }));
}

export class Checker extends Model {
  answer: Answer | "busy" | undefined;
  /** Whether the key came from the table that opened this page. */
  hasServersKey = false;
  /** Whether a table opened this page with the files, so that the reader wants the answer first. */
  isFromTable = false;
  readonly #script = URL.createObjectURL(new Blob([textIn("glue"), "\n", WORKER], { type: "text/javascript" }));
  #compiled: Promise<WebAssembly.Module> | undefined;
  #running: Worker | undefined;
  #attempts = 0;

  constructor(readonly words: Record<string, string>) {
    super();
  }

  take(given: Given): void {
    for (const id of ["record", "keys", "receipts"] as const) {
      const transfer = new DataTransfer();
      for (const file of given[id]) transfer.items.add(file);
      field(id).files = transfer.files;
    }
    this.hasServersKey = true;
    this.isFromTable = true;
    this.check();
  }

  async check(): Promise<void> {
    const attempt = ++this.#attempts;
    const tell = (answer: Checker["answer"]) => {
      if (attempt !== this.#attempts) return;
      this.#running?.terminate();
      this.answer = answer;
      this.changed();
    };
    tell(field("record").files?.length ? "busy" : undefined);
    if (!this.answer) return;
    try {
      this.#compiled ??= compile();
      const files = [filesIn("record", 256), filesIn("keys", 1), filesIn("receipts", 1)] as const;
      const [[record], keys, receipts, program] = await Promise.all([...files, this.#compiled]);
      if (attempt !== this.#attempts) return;
      const [witnesses, dropped] = ["witnesses", "dropped"].map(wordsIn);
      const evidence: Evidence = { words: JSON.stringify(this.words), record, keys, receipts, witnesses, dropped };
      this.#running = new Worker(this.#script);
      this.#running.onmessage = ({ data }) => tell(data);
      this.#running.onerror = () => tell({ error: say("This browser could not start the check.") });
      this.#running.postMessage({ program, evidence }, [record.bytes.buffer]);
    } catch (error) {
      tell({ error: (error as Error).message });
    }
  }
}
