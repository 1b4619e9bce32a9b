// Answers questions about the match, for the view that is chosen.

import { say } from "../shared/words";
import { type Data, type Figure, REFEREE, type Refusal, type Seen, SPECTATOR, type View } from "./data";
import { Track } from "./tracks";

export type Entry = NonNullable<ReturnType<Replay["entry"]>>;

export const seatName = (number: number) => say("Seat {number}", { number });
export const figure = (value: Figure[2]) => (typeof value === "number" ? value.toLocaleString("en-US") : value);
export const timeOfDay = (time: number) => new Date(time).toISOString().slice(11, 19);
export const dateAndTime = (time: number) => `${new Date(time).toISOString().slice(0, 10)} ${timeOfDay(time)} UTC`;

export class Replay {
  view: View;
  /** The shapes of the board that never change. A game marks its seats' colours and its cards there. */
  readonly backdrop: Document;
  readonly colours: string[];
  readonly seats: number[];
  readonly holders: Track<[player: string, status: string]>;
  readonly awaited: Track<[seat: number, asks: string, deadline: number]>;
  /** How many entries can be played, the one that is bad or 0, and how many have a place. */
  readonly playable: number;
  readonly badSeq: number;
  readonly length: number;
  readonly #tracks: Track<unknown>[];
  readonly #callers: Track<[token: string, subject: string, signing: string]>;
  readonly #refusalsAfter = new Map<number, Refusal[]>();

  constructor(readonly data: Data) {
    this.backdrop = new DOMParser().parseFromString(`<svg>${data.board?.shapes ?? ""}</svg>`, "text/html");
    this.colours = data.match.colours.map((colour, index) => this.marked("seat", index + 1, "colour") ?? colour);
    this.seats = Array.from({ length: data.match.seats }, (_, index) => index + 1);
    this.#tracks = data.tracks.map((rows) => new Track(rows, data.pool));
    this.holders = new Track(data.holders, data.pool);
    this.awaited = new Track(data.awaited, data.pool);
    this.#callers = new Track(data.callers, data.pool);
    this.view = data.views[0];
    this.playable = data.entries.length;
    this.badSeq = Math.min(data.verdict.fault?.seq ?? 0, this.playable + 1);
    this.length = Math.max(this.playable, this.badSeq);
    for (const refusal of data.refusals) {
      this.#refusalsAfter.set(refusal.after, [...(this.#refusalsAfter.get(refusal.after) ?? []), refusal]);
    }
  }

  marked(kind: string, number: number, property: string): string | undefined {
    return this.backdrop.querySelector<SVGElement>(`[data-${kind}="${number}"]`)?.dataset[property];
  }

  seen<Kind extends keyof Seen>(kind: Kind, seq: number): Seen[Kind][] {
    return this.#tracks[this.view[kind]].at(seq) as Seen[Kind][];
  }

  startOfPlay(): number {
    return this.data.tracks[this.view.standing].findIndex((row) => row.length) + 1 || this.length;
  }

  entry(seq: number) {
    if (seq > this.playable) return undefined;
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
    const [[token, subject, signing]] = this.#callers.at(seq);
    const [remark, deadline] = [this.data.remarks[seq], this.data.deadlines[seq]];
    return { time, seat, who, player, token, subject, signing, sentences, remark, deadline };
  }

  /** A player who leaves a lobby is no longer in the seat after that entry. */
  playerIn(seat: number, seq: number): string {
    return this.holders.at(seq)[seat - 1]?.[0] || this.holders.at(seq - 1)[seat - 1]?.[0] || "";
  }

  /** Those after an entry, or else all. */
  refusals(seq?: number): Refusal[] {
    const all = seq ? (this.#refusalsAfter.get(seq) ?? []) : this.data.refusals;
    return all.filter(({ seat }) => this.#isOwn(seat));
  }

  /** Why this view may lack refusals. */
  refusalGaps(): string[] {
    const { viewer } = this.view;
    if (!this.data.knowsRefusals) {
      return [
        say("This page cannot know about refused moves: only an auditor's page, made from the server, has them."),
      ];
    }
    if (viewer === SPECTATOR) return [say("This view cannot know about refused moves.")];
    const dropped = this.data.droppedRefusals.filter(([seat]) => !seat || this.#isOwn(seat)).map(([, why]) => why);
    if (viewer === REFEREE) return dropped;
    return [say("This view cannot know about refused moves, except seat {number}'s.", { number: viewer }), ...dropped];
  }

  changes(seq: number) {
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

  #isOwn(seat: number): boolean {
    return this.view.viewer === REFEREE || this.view.viewer === seat;
  }
}
