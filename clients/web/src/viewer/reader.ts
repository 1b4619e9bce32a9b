// The reader's place in the match: an entry, a view and a search, which the address and the history follow.

import { Model } from "../shared/model";
import type { View } from "./data";
import { linked, linkTo } from "./links";
import type { Replay } from "./replay";
import { entryNamed, matcher, type Row, rowsAt } from "./rows";
import { clamp } from "./tracks";

/** Browsers limit how often the address may change, so it waits until stepping pauses. */
const ADDRESS_MILLIS = 200;
const STEP_MILLIS = 1200;

export class Reader extends Model {
  seq = 1;
  query = { search: "", seat: 0 };
  /** The rows that the query leaves. */
  rows: Row[] = [];
  speed = 1;
  /** What the link asked for in vain. */
  faults: string[] = [];
  #all: Row[] = [];
  #seqs: number[] = [];
  #hasFound = false;
  #playing: number | undefined;
  #addressing: number | undefined;
  readonly #opensAt: number;

  constructor(readonly replay: Replay) {
    super();
    this.#opensAt = replay.data.opensAt || replay.badSeq || replay.startOfPlay();
    history.scrollRestoration = "manual";
    addEventListener("popstate", () => this.#follow());
    this.#follow();
  }

  get isPlaying(): boolean {
    return this.#playing !== undefined;
  }

  get link(): string {
    return linkTo(this.replay, this.seq);
  }

  /** A jump is a step in the browser's history, so that Back undoes it. */
  jump(wanted: number): void {
    const seq = clamp(wanted, 1, this.replay.length);
    if (seq !== this.seq) {
      history.replaceState(this.query, "", this.link);
      history.pushState(this.query, "", linkTo(this.replay, seq));
    }
    this.go(seq);
  }

  /** On a narrow screen, the entry may be far from the place where it was picked. */
  pick(seq: number): void {
    this.jump(seq);
    const card = document.querySelector(".entry");
    const top = card?.getBoundingClientRect().top ?? 0;
    if (top < 0 || top > innerHeight - 100 || innerWidth <= 800) card?.scrollIntoView();
  }

  go(seq: number): void {
    this.#pause();
    this.#show(seq);
  }

  step(steps: number): void {
    this.go(this.#neighbour(steps) ?? this.seq);
  }

  ask(change: Partial<Reader["query"]>): void {
    this.query = { ...this.query, ...change };
    const { search, seat } = this.query;
    const matches = matcher(search.trim());
    this.rows = this.#all.filter((row) => (!seat || row.seats.includes(seat)) && matches(row));
    this.#seqs = [...new Set(this.rows.map((row) => row.seq))];
    this.#hasFound = false;
    this.#show(this.seq);
  }

  /** A number goes to that entry first, and then on through the other rows that hold it. */
  findNext(direction: number): void {
    const named = entryNamed(this.query.search);
    if (direction > 0 && this.#seqs.includes(named) && !this.#hasFound) this.jump(named);
    else this.jump(this.#neighbour(direction) ?? this.#neighbour(-direction * Infinity) ?? this.seq);
    this.#hasFound = true;
  }

  look(view: View): void {
    this.replay.view = view;
    this.#all = Array.from({ length: this.replay.length }, (_, index) => rowsAt(this.replay, index + 1)).flat();
    this.ask({});
  }

  nextView(): void {
    const { views } = this.replay.data;
    this.look(views[(views.indexOf(this.replay.view) + 1) % views.length]);
  }

  togglePlay(): void {
    if (this.isPlaying) this.go(this.seq);
    else this.#playFrom(this.#neighbour(1) ?? this.#neighbour(-Infinity));
  }

  /** Shows what the address names, with the search that was made there. */
  #follow(): void {
    const { seq = this.#opensAt, view, faults } = linked(this.replay);
    this.query = history.state ?? { search: "", seat: 0 };
    this.seq = seq;
    this.#pause();
    this.look(view);
    this.faults = faults;
  }

  /** The listed entry that is `steps` away, or the farthest there is. */
  #neighbour(steps: number): number | undefined {
    const beyond = this.#seqs.filter((seq) => (steps > 0 ? seq > this.seq : seq < this.seq));
    return steps > 0 ? beyond[Math.min(steps, beyond.length) - 1] : beyond[Math.max(0, beyond.length + steps)];
  }

  #playFrom(seq = this.seq): void {
    this.#playing = window.setTimeout(() => this.#playFrom(this.#neighbour(1)), STEP_MILLIS / this.speed);
    this.#show(seq);
    if (!this.#neighbour(1)) this.#pause();
  }

  #pause(): void {
    clearTimeout(this.#playing);
    this.#playing = undefined;
  }

  #show(seq: number): void {
    this.seq = clamp(seq, 1, this.replay.length);
    this.faults = [];
    const before = location.hash;
    const keep = () => location.hash === before && history.replaceState(this.query, "", this.link);
    clearTimeout(this.#addressing);
    this.#addressing = window.setTimeout(keep, ADDRESS_MILLIS);
    this.changed();
  }
}
