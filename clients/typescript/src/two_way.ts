import { type CallOptions, Code } from "@connectrpc/connect";
import { TurnlogError } from "./errors.js";
import { Retries, type RetryPolicy } from "./retries.js";
import { Attempts } from "./streams.js";

/** What a two-way stream still waits for, so that a new call can take the place of a broken one. */
export interface Ledger<Init, Request, Response> {
  readonly isSettled: boolean;
  /** Notes a message, and gives it as it is to be sent. */
  add(init: Init): Request;
  /** What a new call must be told. */
  replay(): Request[];
  /** Leaves in a message only the results to pass on. Gives the failure, if one calls for a new call. */
  take(response: Response): TurnlogError | undefined;
}

export async function* twoWay<Init, Request, Response extends { results: unknown[] }>(
  policy: RetryPolicy,
  open: (requests: AsyncIterable<Request>, options: CallOptions) => AsyncIterable<Response>,
  given: AsyncIterable<Init>,
  options: CallOptions,
  ledger: Ledger<Init, Request, Response>,
): AsyncGenerator<Response, void> {
  const input = given[Symbol.asyncIterator]();
  let asked: Promise<IteratorResult<Init>> | undefined; // It outlives the attempt that asked for it.
  let isClosed = false;
  let callersFault: { error: unknown } | undefined;

  async function* requests(replay: Request[], attempt: AbortController) {
    yield* replay;
    while (!isClosed) {
      let request: Request;
      try {
        const next = await (asked ??= input.next());
        if (attempt.signal.aborted) return;
        asked = undefined;
        if ((isClosed = Boolean(next.done))) return;
        request = ledger.add(next.value);
      } catch (error) {
        callersFault = { error };
        return attempt.abort();
      }
      yield request;
    }
  }

  const retries = new Retries(policy, options);
  const attempts = new Attempts(options, retries);
  try {
    for (;;) {
      const attempt = new AbortController();
      const sent = requests(ledger.replay(), attempt);
      let heartbeats = 0;
      try {
        for await (const response of attempts.next((call) => open(sent, call), attempt)) {
          // The first heartbeat comes at once, and so shows nothing.
          if (!response.results.length && heartbeats++) retries.reset();
          const failure = ledger.take(response);
          if (response.results.length) {
            retries.reset();
            yield response;
          }
          if (failure) throw failure;
        }
        if (isClosed && ledger.isSettled) return;
        throw new TurnlogError("The stream ended early.", Code.Unavailable);
      } catch (error) {
        if (!callersFault) await retries.pauseAfter(error);
        if (callersFault) throw callersFault.error;
      }
    }
  } finally {
    input.return?.().catch(() => {});
  }
}
