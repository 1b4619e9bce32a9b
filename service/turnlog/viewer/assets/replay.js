// Answers questions about the match, for the view that is chosen.

const REFEREE = -1;

class Replay {
  constructor(data) {
    this.data = data;
    this.colours = data.match.colours.map((colour, index) => marked("seat", index + 1, "colour") ?? colour);
    this.seats = this.colours.slice(0, data.match.seats).map((_, index) => index + 1);
    this.tracks = data.tracks.map((rows) => new Track(rows, data.pool));
    this.holders = new Track(data.holders, data.pool);
    this.callers = new Track(data.callers, data.pool);
    this.awaited = new Track(data.awaited, data.pool);
    this.view = data.views[0];
    this.playable = data.entries.length;
    // A bad entry that cannot be played still has a place, after the last good one.
    this.badSeq = Math.min(data.verdict.fault?.seq ?? 0, this.playable + 1);
    this.length = Math.max(this.playable, this.badSeq);
    this.refusalsAfter = new Map();
    for (const refusal of data.refusals) {
      if (!this.refusalsAfter.has(refusal.after)) this.refusalsAfter.set(refusal.after, []);
      this.refusalsAfter.get(refusal.after).push(refusal);
    }
  }

  seen(kind, seq) {
    return this.tracks[this.view[kind]].at(seq);
  }

  startOfPlay() {
    return this.data.tracks[this.view.standing].findIndex((row) => row.length) + 1 || this.length;
  }

  entry(seq) {
    if (seq > this.playable) return null;
    const [time, actor, seat] = this.data.entries[seq - 1];
    const who = {
      player: seatName(seat),
      bot: say("Seat {number}'s bot", { number: seat }),
      forced: say("A forced move, for seat {number}", { number: seat }),
      clock: seat ? say("The clock, for seat {number}", { number: seat }) : say("The clock"),
      operator: say("The operator"),
    }[actor];
    const player = actor === "player" ? this.playerIn(seat, seq) : "";
    const sentences = this.seen("told", seq).map(([rule, text, working]) => ({ rule, text, working }));
    const [[token, subject]] = this.callers.at(seq);
    return { time, seat, who, player, token, subject, sentences, remark: this.data.remarks[seq] };
  }

  // A player who leaves a lobby is no longer in the seat after that entry.
  playerIn(seat, seq) {
    return this.holders.at(seq)[seat - 1]?.[0] || this.holders.at(seq - 1)[seat - 1]?.[0] || "";
  }

  refusals(seq) {
    const { viewer } = this.view;
    const all = this.refusalsAfter.get(seq) ?? [];
    return all.filter((refusal) => viewer === REFEREE || viewer === refusal.seat);
  }

  // Why this view may lack refusals, or "" if it has all that the server kept.
  refusalGap() {
    if (!this.data.knowsRefusals) {
      return say("This page cannot know about refused moves: only an auditor's page, made from the server, has them.");
    }
    const { viewer } = this.view;
    if (viewer === REFEREE) return "";
    return viewer ? say("This view cannot know about refused moves, except seat {number}'s.", { number: viewer }) : say("This view cannot know about refused moves.");
  }

  changes(seq) {
    const before = this.seen("figures", seq - 1);
    if (!before.length) return [];
    // Equal figures are one object in the pool.
    return this.seen("figures", seq)
      .filter((now, index) => now !== before[index] && !before.includes(now))
      .map(([seat, name, to]) => {
        const was = before.find((old) => old[0] === seat && old[1] === name);
        return { seat, name, from: was?.[2] ?? say("none"), to };
      });
  }
}
