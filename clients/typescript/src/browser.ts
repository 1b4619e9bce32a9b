import { createContextKey, createContextValues, type Interceptor } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { type Client, type CommonOptions, clientOver } from "./client.js";
import { errorFrom } from "./errors.js";
import { requireSafeForTokens } from "./plaintext.js";
import { browserStore } from "./signing/browser_store.js";
import { Socket } from "./socket.js";
import { withSocket } from "./socket_transport.js";

export * from "./common.js";
export { canSign } from "./signing/browser_store.js";

/** A route that takes the place of the RPC's own. */
const ROUTE = createContextKey("");

export interface BrowserClient extends Client {
  /** The viewer's page for the record that `exportRecord` gives. With a `seat`, it holds that seat's view alone. */
  replayPage: Client["exportRecord"];
}

export interface ClientOptions extends CommonOptions {
  /** The server's HTTP port, such as "https://turnlog.example.org". */
  url: string;
  /** Sends `submit` and `watch` over the socket too, so that a page plays on one connection. */
  socket?: boolean;
  /** The language of refusals, such as "zh-Hans". The default is the browser's own. */
  language?: string;
}

/** Makes a client of the HTTP port. `play` and `watchMany` go over its WebSocket. */
export function createClient(options: ClientOptions): BrowserClient {
  const { url, language = "" } = options;
  if (!/^https?:\/\/[^/?#]+[^?#]*$/.test(url)) {
    throw new TypeError(`Give the HTTP port as a URL, not as ${JSON.stringify(url)}.`);
  }
  if (!options.allowPlaintext) requireSafeForTokens(url, "Use https, or give allowPlaintext");
  const client = clientOver(options, url, browserStore, (admit) => {
    const closing = new AbortController();
    const prepare: Interceptor = (next) => (request) => {
      if (language) request.header.set("accept-language", language);
      const route = request.contextValues.get(ROUTE);
      const to = route ? url.replace(/\/?$/, route) : request.url;
      return next({ ...request, url: to, signal: AbortSignal.any([request.signal, closing.signal]) });
    };
    const http = createConnectTransport({ baseUrl: url, useBinaryFormat: true, interceptors: [admit, prepare] });
    let socket: Socket | undefined;
    const open = (matchId = "") => {
      closing.signal.throwIfAborted();
      if (socket && !socket.isClosed) return socket;
      const address = `${url.replace(/^http/, "ws").replace(/\/$/, "")}/socket?match=${encodeURIComponent(matchId.slice(0, 64))}`;
      return (socket = new Socket(address, { token: options.token.trim(), acceptLanguage: language }));
    };
    return {
      transport: withSocket(http, open, Boolean(options.socket)),
      abort(reason) {
        closing.abort(reason);
        socket?.close(errorFrom(reason));
      },
    };
  });
  const contextValues = createContextValues().set(ROUTE, "/replay");
  return { ...client, replayPage: (request, call) => client.exportRecord(request, { ...call, contextValues }) };
}
