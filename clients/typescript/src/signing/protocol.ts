// The client's protocol of docs/guides/signed-play.md, for any way of calling the server.

import { type Bytes, fromHex, toHex } from "./formats.js";
import { type KeptReceipt, Seat, type SeatState, type Sent } from "./seat.js";

const LINKS = 10_000;
const LINK_NEEDED = "GEN-35";
const NEVER_ENROLLED = ["RULE_REFUSED", "INVALID_ARGUMENT", "MATCH_NOT_FOUND", "FORBIDDEN"];

/** Where a device keeps the secrets of its seats. */
export interface SeatStore {
  /** Lets one `work` at a time change a match's seats. What it changed is stored before this
   * resolves, and is dropped if it throws. */
  change<T>(matchId: string, work: (seats: SeatState[]) => Promise<T>): Promise<T>;
}

export interface Signed {
  seq: number;
  hash: Bytes;
  signature: Bytes;
}

export interface Enrolment {
  publicKey: Bytes;
  commitment: Bytes;
  links: number;
}

/** The calls that the protocol makes by itself. They fail with errors that have a `reason`. */
export interface Server {
  /** One page of headers. */
  headers(matchId: string, afterSeq: number): Promise<{ headers: Uint8Array[]; hasMore: boolean }>;
  reveal(request: { matchId: string; seat: number; requestId: string }, signed: Signed, link: Bytes): Promise<KeptReceipt>;
  /** The error for what the client itself must refuse, in the form of the server's own. */
  refusal(message: string, reason: string, metadata: Record<string, string>): Error;
}

/** What a player wants to do. No signature covers the conditions, so the client checks them. */
export interface Intent {
  matchId: string;
  requestId: string;
  /** 0 means the one seat whose key this device has. */
  seat: number;
  action: string;
  command?: Uint8Array;
  decisionId?: number;
  expectedSeq?: number;
  onlyInLobby?: boolean;
}

export interface Options {
  /** A link was sent and not used, so the operator can foresee the seat's next roll. */
  onLinkExposed: (message: string) => void;
  links?: number;
}

const reasonOf = (error: unknown) => (error as { reason?: string }).reason ?? "";
const ruleOf = (error: unknown) => (error as { metadata?: { rule?: string } }).metadata?.rule;
const signedOf = ({ seq, hash, signature }: Sent): Signed => ({
  seq,
  hash: fromHex(hash),
  signature: fromHex(signature),
});

export class SignedPlay {
  constructor(
    readonly store: SeatStore,
    readonly server: Server,
    readonly options: Options,
  ) {}

  /** The seats of a match whose keys this device has made. */
  seats(matchId: string): Promise<SeatState[]> {
    return this.store.change(matchId, async (seats) => structuredClone(seats));
  }

  /** A key with no chain, for ReplaceKey. One that is still waiting for its seat is given again. */
  newKey(matchId: string): Promise<Bytes> {
    return this.store.change(matchId, async (seats) => {
      let waiting = seats.find(({ links, number, lostAt }) => !links && !number && !lostAt);
      if (!waiting) seats.push((waiting = (await Seat.create(matchId, 0)).state));
      return fromHex(waiting.publicKey);
    });
  }

  /** `send` makes the call to JoinMatch or EnrolKey. */
  async enrol(matchId: string, requestId: string, send: (enrolment: Enrolment) => Promise<KeptReceipt>): Promise<void> {
    const [seat, isNew] = await this.store.change(matchId, async (seats) => {
      const earlier = seats.find((state) => state.requestId === requestId);
      if (earlier) return [new Seat(earlier), false] as const;
      const made = await Seat.create(matchId, this.options.links ?? LINKS, requestId);
      seats.push(made.state);
      return [made, true] as const;
    });
    const { publicKey, links } = seat.state;
    const enrolment = { publicKey: fromHex(publicKey), commitment: await seat.link(0), links };
    const receipt = await send(enrolment).catch(async (error) => {
      if (isNew && NEVER_ENROLLED.includes(reasonOf(error))) {
        const isIt = (state: SeatState) => state.publicKey === publicKey;
        await this.store.change(matchId, async (seats) => seats.splice(seats.findIndex(isIt), 1));
      }
      throw error;
    });
    await this.#keep(seat.state, receipt);
    await this.#change(seat.state, async (own) => {
      const { seq, number, lostAt } = Object.assign(own.state, { enrolledAt: receipt.seq });
      if (seq >= receipt.seq && !number && !lostAt) {
        throw own.broken(`Entry ${receipt.seq} does not enrol this device's key`);
      }
    });
  }

  /** Follows the chain as far as an entry that the server has named, and reveals a link that is due. */
  async saw(matchId: string, seq: number, hash: Uint8Array, header?: Uint8Array): Promise<void> {
    if (!seq) return;
    const seats = await this.store.change(matchId, async (states) => {
      for (const seat of states.map((state) => new Seat(state))) {
        seat.expect(seq, toHex(hash));
        if (header?.length && seq === seat.state.seq + 1) await seat.follow(header);
      }
      return structuredClone(states);
    });
    for (const known of seats) {
      try {
        await this.#revealIfDue(seq > known.seq ? await this.#catchUp(known) : known);
      } catch (error) {
        if (reasonOf(error) !== "FORBIDDEN") throw error; // The token may be another seat's.
      }
    }
  }

  /** `send` makes the call. It gets no signature if this device has no key for the seat. */
  async act(intent: Intent, send: (signed?: Signed, link?: Bytes) => Promise<KeptReceipt>): Promise<void> {
    const known = await this.#signerOf(intent);
    if (!known) return void (await send());
    const sent = await this.#change(known, (seat) => this.#sign(seat, intent));
    const deliver = async (link?: Bytes) => this.#keep(known, await send(signedOf(sent), link));
    try {
      await deliver();
    } catch (refusal) {
      // The first link goes out only over the final seats, whatever the server asks.
      if (ruleOf(refusal) !== LINK_NEEDED || sent.link < 2 || sent.link > known.links) throw refusal;
      const link = await this.#change(known, (seat) => seat.release(sent.link));
      await deliver(link).finally(() => this.#tellIfExposed(known, sent.link));
    }
  }

  /** A seat whose enrolment has been refused meanwhile is no longer stored, and stays so. */
  #change<T>(known: SeatState, work: (seat: Seat) => Promise<T>): Promise<T> {
    const isIt = (state: SeatState) => state.publicKey === known.publicKey;
    return this.store.change(known.matchId, (seats) => work(new Seat(seats.find(isIt) ?? known)));
  }

  async #keep(known: SeatState, receipt: KeptReceipt): Promise<void> {
    await this.#change(known, async (seat) => seat.keep(receipt)).catch(async (error) => {
      if (receipt.signature) await this.#change(known, async ({ state }) => (state.conflicting = receipt));
      throw error;
    });
  }

  /** It asks for its own head again, so that a history which has lost it cannot pass. */
  async #catchUp(known: SeatState): Promise<SeatState> {
    const afterSeq = Math.max(known.seq - 1, 0);
    const { headers, hasMore } = await this.server.headers(known.matchId, afterSeq);
    const now = await this.#change(known, async (seat) => {
      for (const header of headers) await seat.follow(header);
      return structuredClone(seat.state);
    });
    const reached = afterSeq + headers.length;
    if (hasMore && reached > known.seq) return this.#catchUp(now);
    const promised = Math.max(known.seq, ...Object.keys(known.promised).map(Number));
    if (reached < promised) throw new Seat(now).broken(`The server no longer has entry ${promised}`);
    return now;
  }

  async #revealIfDue(known: SeatState): Promise<void> {
    const { matchId, publicKey, roster, number, inLobby, used } = known;
    if (!roster || !number || !inLobby || used) return;
    const [sent, link] = await this.#change(known, async (seat) => {
      return [await seat.sign("reveal", new Uint8Array(), roster), await seat.release(1)] as const;
    });
    const request = { matchId, seat: number, requestId: `reveal-${publicKey.slice(0, 16)}` };
    try {
      await this.#keep(known, await this.server.reveal(request, signedOf(sent), link));
    } catch (error) {
      if (reasonOf(error) !== "RULE_REFUSED") throw error; // It has just been called off.
    }
  }

  async #signerOf({ matchId, seat, action }: Intent): Promise<SeatState | undefined> {
    const seats = await Promise.all((await this.seats(matchId)).map((known) => this.#catchUp(known)));
    if (action === "start") return seats.find(({ number, hostSeat }) => number && number === hostSeat);
    const held = seats.filter(({ number }) => number && (!seat || number === seat));
    const lost = seats.find(({ lostAt, hasLeft }) => lostAt && !hasLeft);
    if (lost && !held.length) {
      const message = `Entry ${lost.lostAt} took the seat from this device's key, so nothing was sent.`;
      throw this.server.refusal(message, "RULE_REFUSED", { rule: "GEN-32" });
    }
    if (held.length > 1) {
      const message = "seat: is required, since this client has the keys of several seats.";
      throw this.server.refusal(message, "INVALID_ARGUMENT", { field: "seat" });
    }
    return held[0];
  }

  async #sign(seat: Seat, intent: Intent): Promise<Sent> {
    const { requestId, action, command = new Uint8Array() } = intent;
    const what = JSON.stringify([requestId, action, toHex(command)]);
    const earlier = seat.state.sent.find((sent) => sent.what === what);
    if (earlier) return earlier;
    this.#requireConditions(seat.state, intent);
    const sent = await seat.sign(action, command);
    seat.remember(what, sent);
    return sent;
  }

  #requireConditions({ inLobby, seq, decisionId }: SeatState, intent: Intent): void {
    const { refusal } = this.server;
    if (intent.onlyInLobby && !inLobby) {
      throw refusal("The match has started, so you are still in it. To leave, set during_play.", "RULE_REFUSED", { rule: "GEN-10" });
    }
    if ((intent.expectedSeq ?? seq) !== seq) {
      const message = `The match is at entry ${seq}, not ${intent.expectedSeq}. Look again.`;
      throw refusal(message, "STALE_SEQ", { seq: String(seq) });
    }
    if ((intent.decisionId || decisionId) !== decisionId) {
      throw refusal("Too late: that decision is no longer open.", "RULE_REFUSED", { rule: "GEN-3" });
    }
  }

  async #tellIfExposed(known: SeatState, link: number): Promise<void> {
    let seen = await this.#change(known, async (seat) => structuredClone(seat.state));
    try {
      if (seen.used < link) seen = await this.#catchUp(seen);
    } catch (error) {
      if (!(error as { retryable?: boolean }).retryable) throw error;
    } finally {
      if (seen.used < link) {
        this.options.onLinkExposed(
          `Seat ${seen.number} of match ${seen.matchId} sent link ${link}, and no entry up to ` +
            `${seen.seq} has used it. The operator can foresee this seat's next roll.`,
        );
      }
    }
  }
}
