// Carries calls over the socket, beneath the retries and the resuming that every transport gets.

import { create, type DescMethod } from "@bufbuild/protobuf";
import { Code, ConnectError, type Transport } from "@connectrpc/connect";
import { responseOf, TurnlogError } from "./errors.js";
import * as pb from "./gen/turnlog/v1/match_service_pb.js";
import type { Listener, Socket } from "./socket.js";

const { play, submit, watch, watchMany } = pb.MatchService.method;

/** Gives the open socket. A new one is routed by the match, if one is named. */
export type Opener = (matchId?: string) => Socket;

/** The results that have come for one call, until it reads them. */
class Inbox<Result> implements Listener<Result> {
  socket: Socket | undefined;
  #results: Result[] | undefined;
  #failure: { error: unknown } | undefined;
  #isSending = true;
  #wake = () => {};

  constructor(readonly open: Opener) {}

  take(results: Result[]): void {
    (this.#results ??= []).push(...results);
    this.#wake();
  }

  fail(error: unknown): void {
    this.#failure ??= { error };
    this.#wake();
  }

  /** Sends the messages as they come, and yields results until all have been answered. */
  async *exchange<Message>(
    messages: AsyncIterable<Message> | Message[],
    send: (socket: Socket, message: Message) => void,
    matchIn: (message: Message) => string | undefined,
    { signal, timeoutMs }: Bounds,
  ): AsyncGenerator<Result[], void> {
    const cancel = () => this.fail(ConnectError.from(signal?.reason, Code.Canceled));
    const expire = () => this.fail(new TurnlogError("The call has timed out.", Code.DeadlineExceeded));
    const timer = timeoutMs && timeoutMs > 0 ? setTimeout(expire, timeoutMs) : undefined;
    signal?.addEventListener("abort", cancel);
    if (signal?.aborted) cancel();
    const sendAll = async () => {
      for await (const message of messages) {
        if (this.#failure) return;
        send((this.socket = this.open(matchIn(message))), message);
      }
      this.#isSending = false;
      this.#wake();
    };
    sendAll().catch((error) => this.fail(error));
    try {
      for (;;) {
        const results = this.#results;
        this.#results = undefined;
        if (results) yield results;
        else if (this.#failure) throw this.#failure.error;
        else if (!this.#isSending && !this.socket?.isAwaited(this)) return;
        else await new Promise<void>((resolve) => (this.#wake = resolve));
      }
    } finally {
      this.fail(undefined);
      clearTimeout(timer);
      signal?.removeEventListener("abort", cancel);
      this.socket?.leave(this);
    }
  }
}

interface Bounds {
  signal?: AbortSignal;
  timeoutMs?: number;
}

type Messages<T> = AsyncIterable<T> | T[];

function playing(open: Opener, messages: Messages<pb.PlayRequest>, bounds: Bounds) {
  const inbox = new Inbox<pb.SubmitResult>(open);
  const send = (socket: Socket, message: pb.PlayRequest) => {
    if (message.requests.length) return socket.play(inbox, message);
    const info = { reason: "INVALID_ARGUMENT", metadata: { field: "requests" } };
    throw new TurnlogError("requests: must hold at least one command", Code.InvalidArgument, info);
  };
  return inbox.exchange(messages, send, ({ requests }) => requests[0]?.matchId, bounds);
}

function watching(open: Opener, messages: Messages<pb.WatchManyRequest>, bounds: Bounds) {
  const inbox = new Inbox<pb.WatchResult>(open);
  const send = (socket: Socket, message: pb.WatchManyRequest) => socket.watch(inbox, message);
  return inbox.exchange(messages, send, ({ start }) => start[0]?.request?.matchId, bounds);
}

async function* streamOf(open: Opener, method: DescMethod, input: AsyncIterable<never>, bounds: Bounds) {
  if (method === play) {
    for await (const results of playing(open, input, bounds)) yield create(play.output, { results });
  } else if (method === watchMany) {
    for await (const results of watching(open, input, bounds)) yield create(watchMany.output, { results });
  } else {
    for await (const request of input) yield* watchOne(open, request, bounds);
  }
}

async function* watchOne(open: Opener, request: pb.WatchRequest, bounds: Bounds) {
  const heartbeat = create(watch.output, { kind: { case: "heartbeat", value: {} } });
  for await (const results of watching(open, [create(watchMany.input, { start: [{ request }] })], bounds)) {
    if (!results.length && heartbeat.receipt) yield { ...heartbeat };
    for (const result of results) {
      heartbeat.receipt = result.response?.receipt;
      yield responseOf(result);
    }
  }
}

/** Play and WatchMany always go by the socket. Submit and Watch do if `carriesAll`. */
export function withSocket(http: Transport, open: Opener, carriesAll: boolean): Transport {
  const carried = new Set<DescMethod>([play, watchMany, ...(carriesAll ? [submit, watch] : [])]);
  const about = <M extends DescMethod>(method: M) => ({
    service: method.parent,
    method,
    header: new Headers(),
    trailer: new Headers(),
  });
  return {
    async unary(method, signal, timeoutMs, header, input, context) {
      if (!carried.has(method)) return http.unary(method, signal, timeoutMs, header, input, context);
      const message = create(play.input, { requests: [input as pb.SubmitRequest] });
      for await (const [result] of playing(open, [message], { signal, timeoutMs })) {
        return { ...about(method), stream: false, message: responseOf(result) as never };
      }
      throw new TurnlogError("The stream ended early.", Code.Unavailable);
    },
    async stream(method, signal, timeoutMs, header, input, context) {
      if (!carried.has(method)) return http.stream(method, signal, timeoutMs, header, input, context);
      const message = streamOf(open, method, input as AsyncIterable<never>, { signal, timeoutMs });
      return { ...about(method), stream: true, message: message as AsyncIterable<never> };
    },
  };
}
