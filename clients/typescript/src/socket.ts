// The HTTP port's WebSocket. All of a client's streams share one, which opens when it is first needed.

import { create, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import { errorIn, TurnlogError } from "./errors.js";
import * as pb from "./gen/turnlog/v1/match_service_pb.js";

const CONNECT_TIMEOUT_MS = 20_000;
const GRACE_MS = 5000;
const MESSAGE_TOO_BIG = 1009;

type Request = MessageInitShape<typeof pb.SocketRequestSchema>;

/** One call's share of the socket. */
export interface Listener<Result> {
  /** Results of its own. A watcher also gets none, for a heartbeat. */
  take(results: Result[]): void;
  fail(error: TurnlogError): void;
}

/** One connection. It never reconnects: each call resumes for itself, on the next. */
export class Socket {
  isClosed = false;
  readonly #socket: WebSocket;
  /** What waits for the server's first message. */
  #unsent: Uint8Array<ArrayBuffer>[] | undefined = [];
  /** For each unanswered command, its sender. */
  readonly #senders: Listener<pb.SubmitResult>[] = [];
  readonly #watches = new Map<bigint, { watcher: Listener<pb.WatchResult>; ownId: bigint }>();
  readonly #watchers = new Map<Listener<pb.WatchResult>, Map<bigint, bigint>>();
  #lastId = 0n;
  #patienceMs = CONNECT_TIMEOUT_MS;
  #silence: ReturnType<typeof setTimeout> | undefined;

  constructor(url: string, greeting: Pick<pb.SocketRequest, "token" | "acceptLanguage">) {
    this.#socket = new WebSocket(url);
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onopen = () => this.#socket.send(bytesOf(greeting));
    this.#socket.onmessage = ({ data }) => this.#receive(fromBinary(pb.SocketResponseSchema, new Uint8Array(data)));
    this.#socket.onclose = ({ code }) =>
      this.close(
        code === MESSAGE_TOO_BIG ? new TurnlogError("The message is too large.", Code.InvalidArgument) : broken(),
      );
    this.#awaitMessage();
  }

  play(sender: Listener<pb.SubmitResult>, play: pb.PlayRequest): void {
    for (const _ of play.requests) this.#senders.push(sender);
    this.#send({ play });
  }

  /** On the wire each watch has an id that no other call uses. */
  watch(watcher: Listener<pb.WatchResult>, message: Pick<pb.WatchManyRequest, "start" | "stop">): void {
    const wireIds = this.#watchers.get(watcher) ?? new Map<bigint, bigint>();
    this.#watchers.set(watcher, wireIds);
    const stop = message.stop.flatMap((ownId) => this.#forget(watcher, ownId) ?? []);
    const start = message.start.map(({ watchId: ownId, request }) => {
      wireIds.set(ownId, ++this.#lastId);
      this.#watches.set(this.#lastId, { watcher, ownId });
      return { watchId: this.#lastId, request };
    });
    if (stop.length || start.length) this.#send({ watch: { stop, start } });
  }

  isAwaited(listener: Listener<never>): boolean {
    return this.#senders.includes(listener) || Boolean(this.#watchers.get(listener)?.size);
  }

  /** Stops a call's watches. */
  leave(watcher: Listener<never>): void {
    this.watch(watcher, { start: [], stop: [...(this.#watchers.get(watcher)?.keys() ?? [])] });
    this.#watchers.delete(watcher);
  }

  close(error: TurnlogError): void {
    if (this.isClosed) return;
    this.isClosed = true;
    clearTimeout(this.#silence);
    this.#socket.close();
    // The watches go on after a message of commands that was refused as a whole.
    const isSenders = error.code === Code.InvalidArgument && this.#senders.length > 0;
    for (const sender of this.#senders.splice(0)) sender.fail(error);
    for (const watcher of this.#watchers.keys()) watcher.fail(isSenders ? broken() : error);
  }

  #send(request: Request): void {
    if (this.#unsent) this.#unsent.push(bytesOf(request));
    else if (!this.isClosed) this.#socket.send(bytesOf(request));
  }

  #receive(response: pb.SocketResponse): void {
    if (this.isClosed) return;
    const error = errorIn(response);
    if (error) {
      this.close(error);
      return;
    }
    if (response.heartbeatMs) this.#patienceMs = 2 * Number(response.heartbeatMs) + GRACE_MS;
    this.#awaitMessage();
    for (const bytes of this.#unsent ?? []) this.#socket.send(bytes);
    if (!this.#unsent && !response.watch && !response.play) {
      for (const watcher of this.#watchers.keys()) watcher.take([]);
    }
    this.#unsent = undefined;
    for (const result of response.watch?.results ?? []) {
      const { watcher, ownId = 0n } = this.#watches.get(result.watchId) ?? {};
      if (!watcher) continue;
      if (result.error || result.response?.kind.case === "over") this.#forget(watcher, ownId);
      watcher.take([{ ...result, watchId: ownId }]);
    }
    for (const result of response.play?.results ?? []) this.#senders.shift()?.take([result]);
  }

  #forget(watcher: Listener<pb.WatchResult>, ownId: bigint): bigint | undefined {
    const wireId = this.#watchers.get(watcher)?.get(ownId);
    this.#watchers.get(watcher)?.delete(ownId);
    if (wireId) this.#watches.delete(wireId);
    return wireId;
  }

  /** A browser may take many minutes to notice that a connection has died. */
  #awaitMessage(): void {
    clearTimeout(this.#silence);
    this.#silence = setTimeout(() => this.close(broken()), this.#patienceMs);
  }
}

function broken(): TurnlogError {
  return new TurnlogError("The connection to the server was lost.", Code.Unavailable);
}

function bytesOf(request: Request): Uint8Array<ArrayBuffer> {
  return toBinary(pb.SocketRequestSchema, create(pb.SocketRequestSchema, request));
}
