import type { SecureClientSessionOptions } from "node:http2";
import { Code, ConnectError, type Interceptor } from "@connectrpc/connect";
import { createGrpcTransport, Http2SessionManager } from "@connectrpc/connect-node";
import { type Client, type CommonOptions, clientOver } from "./client.js";
import { MAX_REPLY_BYTES } from "./commands.js";
import { folderStore } from "./folder_store.js";
import { requireSafeForTokens } from "./plaintext.js";

const CONNECT_TIMEOUT_MS = 20_000;

export interface ClientOptions extends CommonOptions {
  /** The server, as "host:port". */
  server: string;
  /** Secures the connection. `{}` trusts Node's own authorities. Without it, only this machine is called. */
  tls?: SecureClientSessionOptions;
}

/** Makes a client of the gRPC port, which connects at its first call. */
export function createClient(options: ClientOptions): Client {
  const { server, tls } = options;
  const baseUrl = `${tls ? "https" : "http"}://${server}`;
  if (!/^[^/]+:\d+$/.test(server) || !URL.canParse(baseUrl)) {
    throw new TypeError(`Give the server as host:port, not as ${JSON.stringify(server)}.`);
  }
  if (!options.allowPlaintext && !/^\s*(1|true|yes|on)\s*$/i.test(process.env.TURNLOG_ALLOW_PLAINTEXT ?? "")) {
    requireSafeForTokens(baseUrl, "Give tls, or allowPlaintext or TURNLOG_ALLOW_PLAINTEXT=true");
  }
  const client = clientOver(options, options.server, folderStore, (admit) => {
    const pings = { pingIntervalMs: 20_000, pingTimeoutMs: 10_000 };
    const sessionManager = new GuardedSessionManager(baseUrl, pings, tls);
    const startTimeout = connectTimeout(sessionManager);
    const limitConnecting: Interceptor = (next) => (request) => {
      startTimeout();
      return next(request);
    };
    const transport = createGrpcTransport({
      baseUrl,
      sessionManager,
      readMaxBytes: MAX_REPLY_BYTES,
      interceptors: [admit, limitConnecting],
    });
    return { transport, abort: (reason) => sessionManager.abort(reason) };
  });
  return {
    ...client,
    // A Buffer, since callers may use its methods.
    exportRecord: async (...call) => Buffer.from(await client.exportRecord(...call)),
  };
}

/**
 * When a server closes an idle connection, Node raises the session's error a little later. If a call
 * has opened a new connection by then, the library no longer listens, and the error would end the
 * process (connect-es, issue 1768). Calls still get their errors, from their own streams.
 */
class GuardedSessionManager extends Http2SessionManager {
  override async request(...call: Parameters<Http2SessionManager["request"]>) {
    const stream = await super.request(...call);
    stream.session?.off("error", ignore).on("error", ignore);
    return stream;
  }
}

function ignore(): void {}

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
