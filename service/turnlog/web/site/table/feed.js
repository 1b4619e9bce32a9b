// Follows a match, and resumes where it was after any break.
//
// A browser opens only six connections to a server over HTTP/1.1, and a stream holds one. So only
// a few tabs keep a stream open. The others look once a second, and hang up when they have caught up.

import { pauseAfter, sleep } from "../lib/api.js";

const STREAMS = 4;
const POLL_MILLIS = 1000;
const LONG_BREAK_MILLIS = 5000;

// Runs `work`, and tells it whether this tab may keep a stream open.
async function withStreamIfFree(work, slot = 0) {
  if (document.hidden || slot === STREAMS) return work(false);
  if (!navigator.locks) return work(document.hasFocus());
  return navigator.locks.request(`turnlog.stream.${slot}`, { ifAvailable: true }, (lock) =>
    lock ? work(true) : withStreamIfFree(work, slot + 1),
  );
}

export class Feed {
  #hangUp = new AbortController();
  #wake = () => {};
  #isStopped = false;
  #heardAt = 0;

  // `request()` gives the fields of each Watch. `receive` may return a promise, which is awaited.
  // `isFarBehind(seq)` is asked after a break. If so, the feed goes on from the present and skips the rest.
  constructor(api, { request, receive, isFarBehind }) {
    Object.assign(this, { api, request, receive, isFarBehind, after: null });
    addEventListener("visibilitychange", () => this.reopen());
    addEventListener("online", () => this.reopen());
    if (!navigator.locks) addEventListener("blur", () => this.reopen());
  }

  reopen() {
    this.#hangUp.abort();
    this.hurry();
  }

  // Starts again from the present, with a whole view.
  refresh() {
    this.after = null;
    this.reopen();
  }

  stop() {
    this.#isStopped = true;
    this.reopen();
  }

  // Cuts short the wait for the next look.
  hurry() {
    this.#wake();
  }

  // Returns when the match is over. Throws an error that no retry would mend.
  async run() {
    for (let failures = 0; !this.#isStopped; ) {
      try {
        if (await withStreamIfFree((mayStay) => this.#watch(mayStay))) return;
        failures = 0;
        const woken = new Promise((resolve) => (this.#wake = resolve));
        if (!this.#hangUp.signal.aborted) await Promise.race([woken, sleep(POLL_MILLIS)]);
      } catch (error) {
        if (!error.retryable) throw error;
        this.api.onTrouble(error);
        this.#heardAt = 0;
        await pauseAfter(failures++);
      }
    }
  }

  async #watch(mayStay) {
    this.#hangUp = new AbortController();
    const { signal } = this.#hangUp;
    if (this.after && Date.now() - this.#heardAt > LONG_BREAK_MILLIS && (await this.isFarBehind(Number(this.after.seq)))) this.after = null;
    if (signal.aborted) return false;
    const request = { ...this.request(), afterSeq: this.after?.seq, afterHash: this.after?.hash };
    let isLive = false;
    let isOver = false;
    for await (const message of this.api.stream("MatchService/Watch", request, signal)) {
      if (signal.aborted) break;
      this.api.onTrouble(null);
      this.#heardAt = Date.now();
      this.after = message.receipt ?? this.after;
      isOver ||= Boolean((message.view ?? message.update?.header)?.result);
      await this.receive(message, isLive);
      if (message.over) return true;
      isLive ||= Boolean(message.caughtUp);
      if (isLive && !mayStay && !isOver) break;
    }
    return false;
  }
}
