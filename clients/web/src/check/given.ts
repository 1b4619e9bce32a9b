// What passes between the table, the checking page and its worker.

/** The files that a table hands to the page, by the ids of its fields. */
export type Given = Record<"record" | "keys" | "receipts", File[]>;

export interface Item {
  name: string;
  bytes: Uint8Array<ArrayBuffer>;
}

/** As verifier/page/wasm takes it. */
export interface Evidence {
  /** The translations, in JSON. */
  words: string;
  record: Item;
  keys: Item[];
  receipts: Item[];
  witnesses: Item[];
  dropped: Item[];
}

/** A verdict, or else why the input allows none. */
export interface Answer {
  /** The name of the item that the error is about. */
  refused?: string;
  error?: string;
  /** Why the verifier itself stopped. */
  crash?: string;
  verdict?: {
    valid: boolean;
    trusted: boolean;
    match_id: string;
    game: string;
    seq: number;
    fault?: { seq: number; message: string };
  };
  sections?: { heading: string; lines: string[] }[];
}
