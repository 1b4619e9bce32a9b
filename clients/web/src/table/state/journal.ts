// What happened, in sentences.

import type { Client, WatchResponse } from "@turnlog/client/browser";
import type { Wanted } from "./feed";
import { updateIn } from "./playback";

const KEPT_ENTRIES = 200;
/** How far back a page reads, when it opens or has been away. */
export const PAST_ENTRIES = 30n;

interface Line {
  seq: number;
  /** The seat that played, or 0. */
  seat: number;
  text: string;
}

export class Journal {
  /** In order, with "…" where entries are missing. */
  lines: Line[] = [];
  #told: Line[] = [];

  /** The past may come later than the present. */
  tell(message: WatchResponse): void {
    const { header, sentences = [] } = updateIn(message) ?? {};
    const seq = Number(header?.seq);
    if (!header || this.#told.some((line) => line.seq === seq)) return;
    const seat = header.change.case === "played" ? (header.actor?.seat ?? 0) : 0;
    const line = { seq, seat, text: [...sentences, message.note].join(" ").trim() };
    this.#told = [...this.#told, line].sort((one, other) => one.seq - other.seq).slice(-KEPT_ENTRIES);
    this.lines = this.#told.flatMap((each, index, all) => [
      ...(index && all[index - 1].seq < each.seq - 1 ? [{ seq: -each.seq, seat: 0, text: "…" }] : []),
      ...(each.text ? [each] : []),
    ]);
  }

  /** Reads the last entries up to `seq` that it has missed. */
  async catchUp(client: Client, request: Wanted, seq: bigint): Promise<void> {
    const afterSeq = BigInt(Math.max(Number(seq - PAST_ENTRIES), this.#told.at(-1)?.seq ?? 0));
    if (afterSeq >= seq) return;
    for await (const message of client.watch({ ...request, afterSeq } as Wanted)) {
      this.tell(message);
      if ((updateIn(message)?.header?.seq ?? seq) >= seq) return;
    }
  }
}
