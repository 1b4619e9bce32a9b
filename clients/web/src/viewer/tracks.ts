// Reads the differences that service/turnlog/viewer/tracks.py writes.

const BLOCK = 32;

/** A value's number in the pool, or a run to copy from the row before. */
type Piece = number | [start: number, length: number];
export type Differences = Piece[][];

export const clamp = (value: number, low: number, high: number) => Math.max(low, Math.min(high, value));

export class Track<T> {
  readonly #blockStarts: T[][] = [[]];
  #block = { number: -1, rows: [] as T[][] };

  constructor(
    readonly differences: Differences,
    readonly pool: unknown[],
  ) {}

  /** The values after entry `seq`. Only one block of rows, and each block's first, stay unpacked. */
  at(seq: number): T[] {
    const wanted = clamp(seq, 0, this.differences.length);
    const number = Math.floor(wanted / BLOCK);
    while (this.#block.number !== number) this.#unpack(Math.min(number, this.#blockStarts.length - 1));
    return this.#block.rows[wanted % BLOCK];
  }

  #unpack(number: number): void {
    let row = this.#blockStarts[number];
    const rows = [row];
    for (const pieces of this.differences.slice(number * BLOCK, (number + 1) * BLOCK)) {
      const before = row;
      row = [];
      for (const piece of pieces) {
        if (Array.isArray(piece)) row.push(...before.slice(piece[0], piece[0] + piece[1]));
        else row.push(this.pool[piece] as T);
      }
      rows.push(row);
    }
    this.#blockStarts[number + 1] = row;
    this.#block = { number, rows };
  }
}
