// Reads the differences that tracks.py writes.

const BLOCK = 32;

class Track {
  constructor(differences, pool) {
    this.differences = differences;
    this.pool = pool;
    this.blockStarts = [[]];
    this.block = { number: -1, rows: [] };
  }

  // The values after entry `seq`. Only one block of rows, and each block's first, stay unpacked.
  at(seq) {
    const wanted = clamp(seq, 0, this.differences.length);
    const number = Math.floor(wanted / BLOCK);
    while (this.block.number !== number) this.unpack(Math.min(number, this.blockStarts.length - 1));
    return this.block.rows[wanted % BLOCK];
  }

  unpack(number) {
    const rows = [this.blockStarts[number]];
    for (const pieces of this.differences.slice(number * BLOCK, (number + 1) * BLOCK)) {
      rows.push(this.following(rows.at(-1), pieces));
    }
    this.blockStarts[number + 1] = rows.at(-1);
    this.block = { number, rows };
  }

  following(before, pieces) {
    const row = [];
    for (const piece of pieces) {
      if (Array.isArray(piece)) row.push(...before.slice(piece[0], piece[0] + piece[1]));
      else row.push(this.pool[piece]);
    }
    return row;
  }
}
