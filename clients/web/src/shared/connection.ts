// One token's calls to the server. They are tried until there is an answer.

import { type BrowserClient, createClient, type GetCallerResponse, TurnlogError } from "@turnlog/client/browser";
import { Model } from "./model";
import { locale } from "./words";

/** The database in which this browser keeps the keys of its seats. */
export const SEAT_KEYS = "turnlog";
const CALL_MILLIS = 15_000;
/** A Date header has whole seconds, and the server renews it once a second. */
const DATE_LAG_MILLIS = 2000;

export class Connection extends Model {
  readonly client: BrowserClient;
  isDown = false;
  /** How far this device's clock is ahead of the server's. */
  clockError = 0;

  /** With `signsIn`, a match's id, the client signs for the seats whose keys this browser keeps. */
  constructor(
    readonly token: string,
    readonly server = "",
    signsIn = "",
  ) {
    super();
    this.client = createClient({
      url: new URL(server || ".", location.href).href.replace(/\/$/, ""),
      token,
      socket: true,
      language: locale,
      // Whoever could read the token on its way could as well have altered such a page.
      allowPlaintext: location.protocol === "http:",
      timeoutMs: CALL_MILLIS,
      retryForMs: Number.POSITIVE_INFINITY,
      onTrouble: (error) => {
        this.isDown = Boolean(error);
        this.changed();
      },
      seatKeys: signsIn ? SEAT_KEYS : undefined,
      // A player could not unpin the key of a server that was set up anew, so each match has its own pin.
      pinAs: this.base + signsIn,
      // The table tells of these from what is stored, so that the warning outlasts a reload.
      onLinkExposed: () => {},
    });
  }

  /** Tells apart what is kept for different servers. */
  get base(): string {
    return this.server && `${this.server.replace(/\/$/, "")}/`;
  }

  now(): number {
    return Date.now() - this.clockError;
  }

  /** Asks what the token is for, and sets the clock by the answer. */
  getCaller(): Promise<GetCallerResponse> {
    const sentAt = Date.now();
    const onHeader = (headers: Headers) => {
      const date = Date.parse(headers.get("date") ?? "");
      if (date) this.clockError = Math.min(Date.now() - date, Math.max(sentAt - date - DATE_LAG_MILLIS, 0));
    };
    return this.client.getCaller({}, { onHeader });
  }
}

export const isToken = (text: string) => /^[!-~]+$/.test(text);

export function messageOf(error: unknown): string {
  if (error instanceof TurnlogError) return error.localized;
  return error instanceof Error ? error.message : String(error);
}

export const reasonOf = (error: unknown) => (error instanceof TurnlogError ? error.reason : undefined);
export const ruleOf = (error: unknown) => (error instanceof TurnlogError ? error.rule : undefined);
