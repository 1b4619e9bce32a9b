import { type CallOptions, Code, ConnectError } from "@connectrpc/connect";
import { routed } from "./requests.js";
import { Retries, type RetryPolicy } from "./retries.js";

type Opener<Request, Response> = (request: Request, options: CallOptions) => AsyncIterable<Response>;

const HEARTBEAT_HEADER = "turnlog-heartbeat-ms";
const GRACE_MS = 5000;

/** How long to wait for a stream's next message. Undefined for Play, which has no heartbeats. */
function silenceLimitMs(headers: Headers | undefined): number | undefined {
  const interval = headers?.get(HEARTBEAT_HEADER) ?? "";
  return /^\d{1,9}$/.test(interval) ? 2 * Number(interval) + GRACE_MS : undefined;
}

/** The attempts at one stream. Each ends if the server's heartbeats stop: pings do not show that,
 * since a proxy answers them itself whatever has become of the node. */
export class Attempts {
  #limitMs: number | undefined;

  constructor(
    readonly options: CallOptions,
    readonly retries: Retries,
  ) {}

  /** Connect leaves a call open when its reader stops, so each attempt has a controller of its own. */
  async *next<Response>(
    open: (options: CallOptions) => AsyncIterable<Response>,
    attempt = new AbortController(),
  ): AsyncGenerator<Response, void> {
    const { options } = this;
    const signal = AbortSignal.any([attempt.signal, ...(options.signal ? [options.signal] : [])]);
    let received: Headers | undefined;
    const onHeader = (header: Headers) => {
      received = header;
      options.onHeader?.(header);
    };
    const giveUp = () => attempt.abort(new ConnectError("The server's heartbeats have stopped.", Code.Unavailable));
    const awaitMessage = () => (this.#limitMs ? setTimeout(giveUp, this.#limitMs) : undefined);
    let silence = awaitMessage();
    try {
      for await (const response of open({ ...options, signal, onHeader, timeoutMs: this.retries.remainingMs })) {
        clearTimeout(silence);
        this.#limitMs = silenceLimitMs(received);
        yield response;
        silence = awaitMessage();
      }
    } catch (error) {
      throw attempt.signal.reason ?? error;
    } finally {
      clearTimeout(silence);
      attempt.abort();
    }
  }
}

/** A stream that goes on from its last message when the connection breaks or the heartbeats stop. */
export async function* resuming<Request extends object, Response>(
  policy: RetryPolicy,
  open: Opener<Request, Response>,
  request: Request,
  options: CallOptions,
  advance: (next: Request, last: Response) => void,
): AsyncGenerator<Response, void> {
  const retries = new Retries(policy, options);
  const attempts = new Attempts({ ...options, headers: routed(options.headers, request) }, retries);
  for (;;) {
    try {
      for await (const response of attempts.next((call) => open(request, call))) {
        retries.reset();
        advance(request, response);
        yield response;
      }
      return;
    } catch (error) {
      await retries.pauseAfter(error);
    }
  }
}
