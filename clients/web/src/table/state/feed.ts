// Follows a match. The client resumes after a break, and this skips to the present after a long one.

import type { Receipt, WatchRequest, WatchResponse } from "@turnlog/client/browser";
import type { Connection } from "../../shared/connection";

export type Wanted = Pick<WatchRequest, "matchId"> & Parameters<Connection["client"]["watch"]>[0];

export interface Follower {
  request(): Wanted;
  receive(message: WatchResponse, isLive: boolean): Promise<void>;
  isFarBehind(seq: bigint): Promise<boolean>;
}

export class Feed {
  /** The latest entry that has come. */
  after: Receipt | undefined;
  #hangUp = new AbortController();
  #wasDown = false;

  constructor(
    readonly connection: Connection,
    readonly follower: Follower,
  ) {
    connection.listen(() => {
      this.#wasDown ||= connection.isDown;
    });
  }

  /** Starts again from the present, with a whole view. */
  refresh(): void {
    this.after = undefined;
    this.reopen();
  }

  /** Goes on from where it is, with a new request. */
  reopen(): void {
    this.#hangUp.abort();
  }

  /** Returns when the match is over. Throws an error that no retry would mend. */
  async run(): Promise<void> {
    do {
      this.#hangUp = new AbortController();
      await this.#watch(this.#hangUp.signal);
    } while (this.#hangUp.signal.aborted);
  }

  async #watch(signal: AbortSignal): Promise<void> {
    const request = { ...this.follower.request(), afterSeq: this.after?.seq, afterHash: this.after?.hash };
    let isLive = false;
    try {
      for await (const message of this.connection.client.watch(request as Wanted, { signal })) {
        if (this.#wasDown) {
          this.#wasDown = isLive = false;
          if (this.after && (await this.follower.isFarBehind(this.after.seq))) this.refresh();
        }
        if (signal.aborted) return;
        this.after = message.receipt ?? this.after;
        await this.follower.receive(message, isLive);
        isLive ||= message.kind.case === "caughtUp";
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }
}
