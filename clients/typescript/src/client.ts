import type { SecureClientSessionOptions } from "node:http2";
import type { MessageInitShape } from "@bufbuild/protobuf";
import {
  type CallOptions,
  Code,
  ConnectError,
  type Client as Stub,
  type Transport,
  createClient as createStub,
} from "@connectrpc/connect";
import { Http2SessionManager, createGrpcTransport } from "@connectrpc/connect-node";
import { AdminService } from "./gen/turnlog/v1/admin_service_pb.js";
import {
  AuditService,
  ExportRecordRequestSchema,
  ReadLogRequestSchema,
} from "./gen/turnlog/v1/audit_service_pb.js";
import { CatalogService } from "./gen/turnlog/v1/catalog_service_pb.js";
import { MatchService, WatchRequestSchema } from "./gen/turnlog/v1/match_service_pb.js";
import { copyOf, fitsHeader, giveIds, routed } from "./requests.js";
import { Retries, type RetryPolicy } from "./retries.js";
import { resuming } from "./streams.js";

const CONNECT_TIMEOUT_MS = 20_000;

export interface ClientOptions {
  /** The server, as "host:port". */
  server: string;
  token: string;
  /** Secures the connection. `{}` trusts Node's own authorities. The default is plain text. */
  tls?: SecureClientSessionOptions;
  /** Bounds one attempt at a call that is not a stream. The default is 30,000. */
  timeoutMs?: number;
  /** Bounds the time spent on further attempts. The default is 30,000, and 0 means none. */
  retryForMs?: number;
}

/**
 * One method for each RPC. Each call carries the token, gets a request id if it has none, and is
 * retried while that is safe and may help. It fails with a `TurnlogError`.
 *
 * `watch` and `readLog` resume when the connection breaks or the heartbeats stop. `play` is the
 * bare stream: it carries the token, no more.
 */
export interface Client
  extends Stub<typeof CatalogService>,
    Stub<typeof MatchService>,
    Omit<Stub<typeof AuditService>, "exportRecord">,
    Stub<typeof AdminService> {
  /** A match's whole record. */
  exportRecord(
    request: MessageInitShape<typeof ExportRecordRequestSchema>,
    options?: CallOptions,
  ): Promise<Uint8Array>;
  /** Ends the connection, and every call that is under way. */
  close(): void;
}

/** Makes a client, which connects at its first call. */
export function createClient(options: ClientOptions): Client {
  const { server, tls, timeoutMs = 30_000, retryForMs = 30_000 } = options;
  const token = options.token?.trim();
  const baseUrl = `${tls ? "https" : "http"}://${server}`;
  if (!/^[^/]+:\d+$/.test(server) || !URL.canParse(baseUrl)) {
    throw new TypeError(`Give the server as host:port, not as ${JSON.stringify(server)}.`);
  }
  if (!fitsHeader(token)) throw new TypeError("The token is empty, or is not printable ASCII.");
  if (!(timeoutMs > 0 && timeoutMs < 2 ** 31 && retryForMs >= 0)) {
    throw new RangeError("timeoutMs must be from 1 to 2^31 - 1, and retryForMs not negative.");
  }

  const policy: RetryPolicy = { timeoutMs, retryForMs, closed: false };
  const pings = { pingIntervalMs: 20_000, pingTimeoutMs: 10_000 };
  const sessionManager = new Http2SessionManager(baseUrl, pings, tls);
  const closed = () => new ConnectError("The client is closed.", Code.Canceled);
  const limitConnecting = connectTimeout(sessionManager);
  const transport = retrying(
    policy,
    createGrpcTransport({
      baseUrl,
      sessionManager,
      readMaxBytes: 64 * 1024 * 1024,
      interceptors: [
        (next) => async (request) => {
          if (policy.closed) throw closed();
          request.header.set("authorization", `Bearer ${token}`);
          limitConnecting();
          return next(request);
        },
      ],
    }),
  );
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
        return Buffer.concat(parts);
      });
    },

    close() {
      policy.closed = true;
      sessionManager.abort(closed());
    },
  };
}

/**
 * Node gives a connection all the time that it takes, so one handshake that is never answered would
 * hold up every later call. Call the result before each request.
 */
function connectTimeout(session: Http2SessionManager): () => void {
  let timer: NodeJS.Timeout | undefined;
  return () => {
    if (timer && session.state() === "connecting") return;
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (session.state() !== "connecting") return;
      session.abort(new ConnectError("The server took too long to connect.", Code.Unavailable));
    }, CONNECT_TIMEOUT_MS).unref();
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
