import type { MessageInitShape } from "@bufbuild/protobuf";
import {
  type CallOptions,
  Code,
  ConnectError,
  createClient as createStub,
  type Interceptor,
  type Client as Stub,
  type Transport,
} from "@connectrpc/connect";
import { submitAll, Unanswered } from "./commands.js";
import type { TurnlogError } from "./errors.js";
import { AdminService } from "./gen/turnlog/v1/admin_service_pb.js";
import { AuditService, ExportRecordRequestSchema, ReadLogRequestSchema } from "./gen/turnlog/v1/audit_service_pb.js";
import { CatalogService } from "./gen/turnlog/v1/catalog_service_pb.js";
import { MatchService, WatchRequestSchema } from "./gen/turnlog/v1/match_service_pb.js";
import { copyOf, fitsHeader, giveIds, routed } from "./requests.js";
import { Retries, type RetryPolicy } from "./retries.js";
import { signing } from "./signed_client.js";
import { joined } from "./signing/formats.js";
import type { HeldSeat } from "./signing/held.js";
import type { SeatStore } from "./signing/protocol.js";
import type { KeptReceipt } from "./signing/seat.js";
import { resuming } from "./streams.js";
import { twoWay } from "./two_way.js";
import { OpenWatches } from "./watches.js";

export interface CommonOptions {
  token: string;
  /** Lets the token go to another machine without TLS, on a network that you trust. */
  allowPlaintext?: boolean;
  /** Bounds one attempt at a call that is not a stream. The default is 30,000. */
  timeoutMs?: number;
  /** Bounds the time spent on further attempts. The default is 30,000, and 0 means none. */
  retryForMs?: number;
  /** Gets each failure after which a call is tried again, and `undefined` once that call has an answer. */
  onTrouble?: (error: TurnlogError | undefined) => void;
  /**
   * Where to keep the keys and hash chains of seats: a folder in Node, and the name of an IndexedDB
   * database in a browser. With it, each seat that this client joins signs what it does.
   */
  seatKeys?: string;
  /** The text of the server's public.key, to check receipts with. The default is to pin the key first seen. */
  serverKey?: string;
  /** The name under which that key is pinned. The default is the server's address. */
  pinAs?: string;
  /** Tell the player: a roll was sent and is not in the record. The default is `console.warn`. */
  onLinkExposed?: (message: string) => void;
}

/** These need the option `seatKeys`. */
export interface SeatKeys {
  /** A key for a service to pass to `replaceKey`, after a device was lost. */
  newKey(matchId: string): Promise<Uint8Array>;
  /** Stops this device from signing for a seat. The code holds its secrets: never send it through the server. */
  handOver(matchId: string, seat?: number): Promise<string>;
  /** Goes on with a seat from another device's code, and gives its match's id. */
  takeOver(code: string): Promise<string>;
  /** Goes on with a seat from its `recoveryCode`, after the start or before. Any other device must stop. */
  recover(code: string): Promise<void>;
  /** What this device holds of each key that it has had in a match. */
  heldSeats(matchId: string): Promise<HeldSeat[]>;
  /** Each seat's first and latest receipt, and any that conflicts, as `turnlog verify` takes them. */
  receipts(matchId: string): Promise<KeptReceipt[]>;
}

export interface Client extends Calls, SeatKeys {}

/**
 * One method for each RPC. Each call carries the token, gets a request id if it has none, and is
 * retried while that is safe and may help. It fails with a `TurnlogError`.
 *
 * The streams go on where they were when the connection breaks or the heartbeats stop.
 */
export interface Calls
  extends Stub<typeof CatalogService>,
    Stub<typeof MatchService>,
    Omit<Stub<typeof AuditService>, "exportRecord">,
    Stub<typeof AdminService> {
  /** A match's whole record. */
  exportRecord(request: MessageInitShape<typeof ExportRecordRequestSchema>, options?: CallOptions): Promise<Uint8Array>;
  /** Ends the connection, and every call that is under way. */
  close(): void;
}

/** How calls reach a server, from Node or from a browser. */
export interface Connection {
  transport: Transport;
  /** Ends every call that is under way. */
  abort(reason: ConnectError): void;
}

/** `connect` must pass every call through the interceptor that it is given. */
export function clientOver(
  options: CommonOptions,
  serverName: string,
  storeAt: (place: string) => SeatStore,
  connect: (admit: Interceptor) => Connection,
): Client {
  const { seatKeys, serverKey, onLinkExposed = console.warn } = options;
  if (seatKeys === "") throw new TypeError("seatKeys is empty. Give it a value, or leave it out.");
  const calls = callsOver(options, connect);
  if (seatKeys)
    return signing(calls, storeAt(seatKeys), { onLinkExposed, serverKey, serverName: options.pinAs ?? serverName });
  const lacking = () => Promise.reject(new TypeError("This needs the option seatKeys."));
  return {
    ...calls,
    newKey: lacking,
    handOver: lacking,
    takeOver: lacking,
    recover: lacking,
    heldSeats: lacking,
    receipts: lacking,
  };
}

function callsOver(options: CommonOptions, connect: (admit: Interceptor) => Connection): Calls {
  const { timeoutMs = 30_000, retryForMs = 30_000, onTrouble } = options;
  const token = options.token?.trim();
  if (!fitsHeader(token)) throw new TypeError("The token is empty, or is not printable ASCII.");
  if (!(timeoutMs > 0 && timeoutMs < 2 ** 31 && retryForMs >= 0)) {
    throw new RangeError("timeoutMs must be from 1 to 2^31 - 1, and retryForMs not negative.");
  }

  const policy: RetryPolicy = { timeoutMs, retryForMs, onTrouble, closed: false };
  const closed = () => new ConnectError("The client is closed.", Code.Canceled);
  const connection = connect((next) => async (request) => {
    if (policy.closed) throw closed();
    request.header.set("authorization", `Bearer ${token}`);
    return next(request);
  });
  const transport = retrying(policy, connection.transport);
  const matches = createStub(MatchService, transport);
  const audit = createStub(AuditService, transport);

  return {
    ...createStub(CatalogService, transport),
    ...matches,
    ...audit,
    ...createStub(AdminService, transport),

    watch: (request, call = {}) =>
      resuming(policy, matches.watch, copyOf(WatchRequestSchema, request), call, (next, last) => {
        if (!last.receipt) return;
        next.afterSeq = last.receipt.seq;
        next.afterHash = last.receipt.hash;
      }),

    submitBatch: (request, call = {}) => submitAll(policy, matches.submitBatch, request, call),
    play: (requests, call = {}) => twoWay(policy, matches.play, requests, call, new Unanswered()),
    watchMany: (requests, call = {}) => twoWay(policy, matches.watchMany, requests, call, new OpenWatches()),

    readLog: (request, call = {}) =>
      resuming(policy, audit.readLog, copyOf(ReadLogRequestSchema, request), call, (next, last) => {
        next.cursor = last.cursor;
      }),

    async exportRecord(init, call = {}) {
      const request = copyOf(ExportRecordRequestSchema, init);
      const headers = routed(call.headers, request);
      const retries = new Retries(policy, call);
      return retries.run(async () => {
        const attempt = { ...call, headers, timeoutMs: retries.remainingMs };
        const parts: Uint8Array[] = [];
        for await (const { data } of audit.exportRecord(request, attempt)) parts.push(data);
        return joined(parts);
      });
    },

    close() {
      policy.closed = true;
      connection.abort(closed());
    },
  };
}

function retrying(policy: RetryPolicy, inner: Transport): Transport {
  return {
    stream: inner.stream.bind(inner),
    async unary(method, signal, timeoutMs, given, input, context) {
      const request = copyOf(method.input, input);
      giveIds(request);
      const headers = routed(given, request);
      const retries = new Retries(policy, { signal, timeoutMs });
      return retries.run(() => {
        const attemptMs = Math.ceil(Math.min(policy.timeoutMs, retries.remainingMs ?? Infinity));
        return inner.unary(method, signal, attemptMs, headers, request, context);
      });
    },
  };
}
