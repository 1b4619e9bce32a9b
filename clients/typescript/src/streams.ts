import type { CallOptions } from "@connectrpc/connect";
import { routed } from "./requests.js";
import { Retries, type RetryPolicy } from "./retries.js";

type Opener<Request, Response> = (request: Request, options: CallOptions) => AsyncIterable<Response>;

/** A stream that goes on from its last message when the connection breaks. */
export async function* resuming<Request extends object, Response>(
  policy: RetryPolicy,
  open: Opener<Request, Response>,
  request: Request,
  options: CallOptions,
  advance: (next: Request, last: Response) => void,
): AsyncGenerator<Response, void> {
  const retries = new Retries(policy, options);
  const headers = routed(options.headers, request);
  for (;;) {
    // Connect leaves a call open when its reader stops, so each attempt has a signal of its own.
    const attempt = new AbortController();
    const signal = AbortSignal.any([attempt.signal, ...(options.signal ? [options.signal] : [])]);
    const timeoutMs = retries.remainingMs;
    try {
      for await (const response of open(request, { ...options, headers, signal, timeoutMs })) {
        retries.reset();
        advance(request, response);
        yield response;
      }
      return;
    } catch (error) {
      await retries.pauseAfter(error);
    } finally {
      attempt.abort();
    }
  }
}
