import type { CallOptions } from "@connectrpc/connect";
import { errorFrom, type TurnlogError } from "./errors.js";

export interface RetryPolicy {
  readonly timeoutMs: number;
  readonly retryForMs: number;
  readonly onTrouble?: (error: TurnlogError | undefined) => void;
  closed: boolean;
}

/** Ends early if the signal is aborted. */
function sleep(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, signal?.aborted ? 0 : ms);
    signal?.addEventListener("abort", wake);
  });
}

/** Growing pauses, with jitter, for as long as the client and the call's own options allow. */
export class Retries {
  readonly #policy: RetryPolicy;
  readonly #signal: AbortSignal | undefined;
  readonly #deadline: number;
  #since: number | undefined;
  #longestMs = 50;

  constructor(policy: RetryPolicy, { signal, timeoutMs }: CallOptions) {
    this.#policy = policy;
    this.#signal = signal;
    this.#deadline = timeoutMs && timeoutMs > 0 ? performance.now() + timeoutMs : Infinity;
  }

  /** What is left of the call's own `timeoutMs`, if it has one. */
  get remainingMs(): number | undefined {
    if (this.#deadline === Infinity) return undefined;
    return Math.max(1, Math.ceil(this.#deadline - performance.now()));
  }

  /** The server has answered. */
  reset(): void {
    if (this.#since !== undefined) this.#policy.onTrouble?.(undefined);
    this.#since = undefined;
    this.#longestMs = 50;
  }

  /** Waits for the next attempt, or throws the error to give up with. */
  async pauseAfter(cause: unknown): Promise<void> {
    const error = errorFrom(cause);
    const now = performance.now();
    if (!error.retryable) this.reset();
    if (this.#signal?.aborted) throw error;
    this.#since ??= now;
    const giveUpAt = Math.min(this.#since + this.#policy.retryForMs, this.#deadline);
    if (!error.retryable || now >= giveUpAt || this.#policy.closed) throw error;
    this.#policy.onTrouble?.(error);
    this.#longestMs = Math.min(2 * this.#longestMs, 1000);
    const pauseMs = (this.#longestMs * (1 + Math.random())) / 2;
    await sleep(pauseMs, this.#signal);
    if (this.#signal?.aborted || this.#policy.closed) throw error;
  }

  async run<T>(attempt: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        const result = await attempt();
        this.reset();
        return result;
      } catch (error) {
        await this.pauseAfter(error);
      }
    }
  }
}
