// Bots move at once. Their steps wait here, and are shown one by one unless the player skips them.

import { ActorKind, type View, type WatchResponse } from "@turnlog/client/browser";
import { kept } from "../../shared/storage";

/** How long a step stays, against the usual. */
export const PACES = { slow: 1.7, normal: 1, fast: 0.45, instant: 0 };
export const chosenPace = kept<keyof typeof PACES>("localStorage", "turnlog.pace");
export const pace = () => PACES[chosenPace.read() ?? "normal"] ?? 1;

const [GLANCE_MILLIS, MILLIS_A_LETTER, MOST_READING_MILLIS] = [450, 10, 1800];
/** While the player's own clock runs, all the steps that wait share this much time. */
const CLOCKED_MILLIS = 2500;

export interface Step {
  message: WatchResponse;
  view: View;
}

export const updateIn = ({ kind }: WatchResponse) => (kind.case === "update" ? kind.value : undefined);

export class Playback {
  readonly #waiting: Step[] = [];
  #lastArrival = 0;
  /** When the step on show was shown, and how long it is to stay. */
  #shown = { at: 0, millis: 0 };
  #timer: number | undefined;

  /** `show` gives how long its step is in motion. One that `isSkipped` is never drawn. */
  constructor(readonly show: (step: Step, isSkipped: boolean) => number) {
    addEventListener("visibilitychange", () => this.skip());
  }

  get behind(): number {
    return this.#waiting.length;
  }

  add(step: Step): void {
    this.#waiting.push(step);
    this.#lastArrival = performance.now();
    const actor = updateIn(step.message)?.header?.actor;
    const isOwn = actor?.kind === ActorKind.SEAT && actor.seat === step.view.seat;
    if (isOwn || !actor || document.hidden || !pace()) this.skip();
    else this.#goOn();
  }

  /** Shows the latest step at once. */
  skip(): void {
    while (this.#waiting.length) this.#showNext(this.#waiting.length > 1);
  }

  #goOn(): void {
    clearTimeout(this.#timer);
    const latest = this.#waiting.at(-1)?.view;
    if (!latest) return;
    const now = performance.now();
    const isClocked = latest.awaited.some(({ seat, deadline }) => seat === latest.seat && deadline);
    const share = isClocked ? (this.#lastArrival + CLOCKED_MILLIS - now) / this.#waiting.length : Infinity;
    const showNext = () => {
      this.#showNext(false);
      this.#goOn();
    };
    this.#timer = window.setTimeout(showNext, Math.min(this.#shown.at + this.#shown.millis - now, share));
  }

  #showNext(isSkipped: boolean): void {
    const step = this.#waiting.shift();
    if (!step) return;
    const inMotion = this.show(step, isSkipped);
    const { header, sentences = [] } = updateIn(step.message) ?? {};
    const letters = sentences.join(" ").length;
    // A person's moves come at a pace that others can follow.
    const needsReading = letters > 0 && header?.change.case === "played" && header.actor?.kind !== ActorKind.SEAT;
    const reading = Math.min(MOST_READING_MILLIS, GLANCE_MILLIS + MILLIS_A_LETTER * letters);
    const millis = needsReading ? Math.max(reading, inMotion + GLANCE_MILLIS) : inMotion && inMotion + GLANCE_MILLIS;
    this.#shown = { at: performance.now(), millis: millis * pace() };
  }
}
