// Reads the differences that tracks.py writes.

const KEEP_EVERY = 32;

class Track {
  constructor(differences, pool) {
    this.differences = differences;
    this.pool = pool;
    this.kept = [[]];
    this.last = { seq: 0, row: [] };
  }

  // The values after entry `seq`. Kept rows bound the work of a jump.
  at(seq) {
    const wanted = clamp(seq, 0, this.differences.length);
    const nearest = Math.min(Math.floor(wanted / KEEP_EVERY), this.kept.length - 1);
    let { seq: reached, row } = this.last;
    if (reached > wanted || reached < nearest * KEEP_EVERY) {
      [reached, row] = [nearest * KEEP_EVERY, this.kept[nearest]];
    }
    while (reached < wanted) {
      row = this.following(row, this.differences[reached++]);
      if (reached % KEEP_EVERY === 0) this.kept[reached / KEEP_EVERY] = row;
    }
    this.last = { seq: reached, row };
    return row;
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
