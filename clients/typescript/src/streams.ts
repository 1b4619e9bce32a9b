import { type CallOptions, Code, ConnectError } from "@connectrpc/connect";
import { routed } from "./requests.js";
import { Retries, type RetryPolicy } from "./retries.js";

type Opener<Request, Response> = (request: Request, options: CallOptions) => AsyncIterable<Response>;

const HEARTBEAT_HEADER = "turnlog-heartbeat-ms";
const GRACE_MS = 5000;

/** How long to wait for a stream's next message. Undefined if the server names no interval. */
function silenceLimitMs(headers: Headers | undefined): number | undefined {
  const interval = headers?.get(HEARTBEAT_HEADER) ?? "";
  return /^\d{1,9}$/.test(interval) ? 2 * Number(interval) + GRACE_MS : undefined;
}

/**
 * A stream that goes on from its last message when the connection breaks or the heartbeats stop.
 * Pings do not show the latter, since a proxy answers them itself whatever has become of the node.
 */
export async function* resuming<Request extends object, Response>(
  policy: RetryPolicy,
  open: Opener<Request, Response>,
  request: Request,
  options: CallOptions,
  advance: (next: Request, last: Response) => void,
): AsyncGenerator<Response, void> {
  const retries = new Retries(policy, options);
  const headers = routed(options.headers, request);
  let limitMs: number | undefined;
  for (;;) {
    // Connect leaves a call open when its reader stops, so each attempt has a signal of its own.
    const attempt = new AbortController();
    const signal = AbortSignal.any([attempt.signal, ...(options.signal ? [options.signal] : [])]);
    const timeoutMs = retries.remainingMs;
    let received: Headers | undefined;
    const onHeader = (header: Headers) => {
      received = header;
      options.onHeader?.(header);
    };
    const giveUp = () =>
      attempt.abort(new ConnectError("The server's heartbeats have stopped.", Code.Unavailable));
    const awaitMessage = () => (limitMs ? setTimeout(giveUp, limitMs) : undefined);
    let silence = awaitMessage();
    try {
      const call = { ...options, headers, signal, timeoutMs, onHeader };
      for await (const response of open(request, call)) {
        clearTimeout(silence);
        limitMs = silenceLimitMs(received);
        retries.reset();
        advance(request, response);
        yield response;
        silence = awaitMessage();
      }
      return;
    } catch (error) {
      await retries.pauseAfter(attempt.signal.reason ?? error);
    } finally {
      clearTimeout(silence);
      attempt.abort();
    }
  }
}
