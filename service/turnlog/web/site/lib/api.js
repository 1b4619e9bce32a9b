// Calls turnlog by the Connect protocol, in JSON.

import { fromBase64 } from "../signing/formats.js";
import { locale, say } from "./words.js";

const CALL_MILLIS = 15_000;
const RETRYABLE = ["unavailable", "deadline_exceeded", "resource_exhausted"];
const END_OF_STREAM = 2;
// A Date header has whole seconds, and the server renews it once a second.
const DATE_LAG_MILLIS = 2000;

export class ApiError extends Error {
  constructor({ code, message, details }) {
    super(details?.find(({ type }) => type === "google.rpc.LocalizedMessage")?.debug?.message ?? message);
    const info = details?.[0]?.debug ?? {};
    Object.assign(this, { code, reason: info.reason ?? "", metadata: info.metadata ?? {} });
  }

  // Whether the same request may work later. The outcome of a change is then unknown.
  get retryable() {
    return RETRYABLE.includes(this.code);
  }
}

const unreachable = () =>
  new ApiError({ code: "unavailable", message: say("The server cannot be reached.") });

export const sleep = (millis) => new Promise((resolve) => setTimeout(resolve, millis));
export const pauseAfter = (failures) =>
  sleep(Math.min(3000, 150 * 2 ** failures) * (0.5 + Math.random() / 2));

export class Api {
  // `server` is the URL of the HTTP port, if that is not where the page came from.
  constructor(token, server = "") {
    this.token = token;
    this.base = server ? `${server.replace(/\/$/, "")}/` : "";
    this.onTrouble = () => {};
    // How far this device's clock is ahead of the server's, in milliseconds.
    this.clockError = 0;
  }

  // Tries until there is an answer, so give a change a `requestId`.
  async call(rpc, request = {}) {
    for (let failures = 0; ; failures++) {
      try {
        const answer = await this.callOnce(rpc, request);
        if (failures) this.onTrouble(null);
        return answer;
      } catch (error) {
        this.onTrouble(error.retryable ? error : null);
        if (!error.retryable) throw error;
        await pauseAfter(failures);
      }
    }
  }

  async callOnce(rpc, request = {}) {
    let response, answer;
    try {
      const signal = AbortSignal.timeout(CALL_MILLIS);
      const sentAt = Date.now();
      response = await this.#post(rpc, "json", JSON.stringify(request), signal);
      const date = Date.parse(response.headers.get("date"));
      if (date) this.clockError = Math.min(Date.now() - date, Math.max(sentAt - date - DATE_LAG_MILLIS, this.clockError));
      answer = await response.json();
    } catch {
      throw unreachable();
    }
    if (!response.ok) throw answer.code ? new ApiError(answer) : unreachable();
    return answer;
  }

  // Yields a stream's messages. One that is silent for two heartbeats counts as broken.
  async *stream(rpc, request, signal) {
    const hangUp = new AbortController();
    const abort = () => hangUp.abort();
    let silence = setTimeout(abort, CALL_MILLIS);
    signal?.addEventListener("abort", abort);
    try {
      const response = await this.#post(rpc, "connect+json", framed(request), hangUp.signal);
      const patience = 2 * (response.headers.get("turnlog-heartbeat-ms") ?? CALL_MILLIS) + 5000;
      if (!response.ok) throw unreachable();
      for await (const [flag, message] of frames(response.body.getReader())) {
        clearTimeout(silence);
        if (flag === END_OF_STREAM) {
          if (message.error) throw new ApiError(message.error);
          return;
        }
        yield message;
        silence = setTimeout(abort, patience);
      }
      throw unreachable();
    } catch (error) {
      if (!signal?.aborted) throw error instanceof ApiError ? error : unreachable();
    } finally {
      clearTimeout(silence);
      signal?.removeEventListener("abort", abort);
      abort();
    }
  }

  // The file that a stream of `data` makes up.
  async file(rpc, request, type) {
    const parts = [];
    for await (const { data } of this.stream(rpc, request)) {
      parts.push(fromBase64(data ?? ""));
    }
    return new Blob(parts, { type });
  }

  #post(rpc, format, body, signal) {
    const headers = {
      "accept-language": locale,
      authorization: `Bearer ${this.token}`,
      "content-type": `application/${format}`,
    };
    const request = { method: "POST", headers, body, signal, credentials: "same-origin" };
    return fetch(this.base + (rpc.includes("/") ? `turnlog.v1.${rpc}` : rpc), request);
  }
}

function framed(message) {
  const text = new TextEncoder().encode(JSON.stringify(message));
  const frame = new Uint8Array(5 + text.length);
  new DataView(frame.buffer).setUint32(1, text.length);
  frame.set(text, 5);
  return frame;
}

async function* frames(reader) {
  let held = new Uint8Array();
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const joined = new Uint8Array(held.length + chunk.value.length);
    joined.set(held);
    joined.set(chunk.value, held.length);
    held = joined;
    while (held.length >= 5) {
      const end = 5 + new DataView(held.buffer, held.byteOffset).getUint32(1);
      if (held.length < end) break;
      yield [held[0], JSON.parse(new TextDecoder().decode(held.subarray(5, end)))];
      held = held.subarray(end);
    }
  }
}
