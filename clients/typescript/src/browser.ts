import type { Interceptor } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { type Client, type CommonOptions, clientOver } from "./client.js";
import { requireSafeForTokens } from "./plaintext.js";
import { browserStore } from "./signing/browser_store.js";

export * from "./common.js";

export interface ClientOptions extends CommonOptions {
  /** The server's HTTP port, such as "https://turnlog.example.org". */
  url: string;
}

/** Makes a client of the HTTP port. It lacks `play` and `watchMany`, which a browser cannot carry. */
export function createClient(options: ClientOptions): Omit<Client, "play" | "watchMany"> {
  if (!/^https?:\/\/[^/?#]+[^?#]*$/.test(options.url)) {
    throw new TypeError(`Give the HTTP port as a URL, not as ${JSON.stringify(options.url)}.`);
  }
  if (!options.allowPlaintext) requireSafeForTokens(options.url, "Use https, or give allowPlaintext");
  const { play: _, watchMany: __, ...client } = clientOver(options, options.url, browserStore, (admit) => {
    const closing = new AbortController();
    const endOnClose: Interceptor = (next) => (request) =>
      next({ ...request, signal: AbortSignal.any([request.signal, closing.signal]) });
    const transport = createConnectTransport({
      baseUrl: options.url,
      useBinaryFormat: true,
      interceptors: [admit, endOnClose],
    });
    return { transport, abort: (reason) => closing.abort(reason) };
  });
  return client;
}
