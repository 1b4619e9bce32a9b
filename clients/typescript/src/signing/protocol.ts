// The client's protocol of docs/guides/signed-play.md, for any way of calling the server.

import { type Bytes, fromHex, PROTOCOL, toHex } from "./formats.js";
import { codeFor, recoveredSeat, seatIn } from "./handover.js";
import { readSigned, type Signed } from "./header.js";
import { type KeptReceipt, Seat, type SeatState, type Sent } from "./seat.js";
import { givenKeys, type OfferedKeys, type Pin, ServerKeys } from "./server_keys.js";

const LINKS = 10_000;
const [LINK_NEEDED, LINK_UNWANTED] = ["GEN-35", "GEN-36"];
const NEVER_ENROLLED = ["RULE_REFUSED", "INVALID_ARGUMENT", "MATCH_NOT_FOUND", "FORBIDDEN"];

/** Where a device keeps the secrets of its seats. */
export interface SeatStore {
  /** Lets one `work` at a time change a match's seats. What it changed is stored before this
   * resolves, and is dropped if it throws. */
  change<T>(matchId: string, work: (seats: SeatState[]) => Promise<T>): Promise<T>;
  pin(server: string): Pin;
}

export interface Enrolment {
  publicKey: Bytes;
  commitment: Bytes;
  links: number;
  protocol: number;
}

/** The calls that the protocol makes by itself. They fail with errors that have a `reason`. */
export interface Server {
  /** One page of headers. */
  headers(matchId: string, afterSeq: number): Promise<{ headers: Uint8Array[]; hasMore: boolean }>;
  reveal(
    request: { matchId: string; seat: number; requestId: string },
    signed: Signed,
    link: Bytes,
  ): Promise<KeptReceipt>;
  receipt(matchId: string, seq: number): Promise<KeptReceipt>;
  publicKeys: OfferedKeys;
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
  /** The command without its `offered_for`, which may differ in a retry, and what that says. */
  unmarked?: Uint8Array;
  offeredFor?: { seq: number; decisionId: number };
  decisionId?: number;
  expectedSeq?: number;
  onlyInLobby?: boolean;
}

/** A call's receipt, and the headers that came with it. */
export interface Reply {
  receipt: KeptReceipt;
  headers?: Uint8Array[];
}

export interface Options {
  /** A move that was sent with a link is not in the record, and the server could see its dice. */
  onLinkExposed: (message: string) => void;
  /** The text of the server's public.key. Without it, the keys first seen are pinned under `serverName`. */
  serverKey?: string;
  serverName: string;
  links?: number;
}

const reasonOf = (error: unknown) => (error as { reason?: string }).reason ?? "";
const ruleOf = (error: unknown) => (error as { metadata?: { rule?: string } }).metadata?.rule;

/** The token may be an invitation's or another seat's, or its player may just have left. */
function unlessShutOut(error: unknown): void {
  if (!["FORBIDDEN", "TOKEN_INVALID"].includes(reasonOf(error))) throw error;
}

/** Whether the seat was taken from this key, so that playing on unsigned would hide that. */
export const isTakenAway = ({ lostAt, hasLeft, wasReopened, inLobby }: SeatState): boolean =>
  lostAt > 0 && !hasLeft && !(wasReopened && inLobby);

export class SignedPlay {
  readonly #serverKeys: ServerKeys;

  constructor(
    readonly store: SeatStore,
    readonly server: Server,
    readonly options: Options,
  ) {
    const pin = options.serverKey === undefined ? store.pin(options.serverName) : givenKeys(options.serverKey);
    this.#serverKeys = new ServerKeys(pin, server.publicKeys);
  }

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

  /** Stops this device from signing for a seat, and gives the code with which another goes on. */
  handOver(matchId: string, number = 0): Promise<string> {
    return this.store.change(matchId, async (seats) => {
      const held = this.#holderOf(seats, number);
      if (!held) throw this.#invalid("This device has no key for that seat. Call getView first if it should.");
      if (held.inLobby) throw this.#invalid("This device has not seen the match start. Call getView once it has.");
      held.isHandedOver = true;
      return codeFor(held);
    });
  }

  /** Gives the id of the seat's match. */
  async takeOver(code: string): Promise<string> {
    const seat = await seatIn(code);
    if (!seat) throw this.#invalid("That is not a whole code from handOver. Copy all of it again.");
    await this.store.change(seat.matchId, async (seats) => {
      const known = seats.find(({ publicKey }) => publicKey === seat.publicKey);
      if (!known) return seats.push(seat);
      if (known.seq > Number(Object.keys(seat.promised)) || known.released > seat.released) {
        throw this.#invalid("That code is older than what this device knows of the seat.");
      }
      seats[seats.indexOf(known)] = { ...seat, receipts: known.receipts, conflicting: known.conflicting };
    });
    return seat.matchId;
  }

  /** It follows the match from where this device knows it, and takes the seat's links there as sent. */
  async recover(code: string): Promise<void> {
    const given = await recoveredSeat(code);
    if (!given) throw this.#invalid("That is not a whole recovery code. Copy all of it again.");
    await this.store.change(given.matchId, async (seats) => {
      const state = seats.find(({ publicKey }) => publicKey === given.publicKey) ?? seats[seats.push(given) - 1];
      const seat = new Seat(Object.assign(state, { isHandedOver: false }), true);
      for (let hasMore = true; hasMore; ) {
        const page = await this.server.headers(state.matchId, state.seq);
        for (const header of page.headers) await seat.follow(header);
        hasMore = page.hasMore && page.headers.length > 0;
      }
    });
  }

  /** `send` makes the call to JoinMatch or EnrolKey. */
  async enrol(matchId: string, requestId: string, send: (enrolment: Enrolment) => Promise<KeptReceipt>): Promise<void> {
    const [seat, isNew] = await this.store.change(matchId, async (seats) => {
      const earlier = seats.find((state) => state.requestId === requestId);
      if (earlier) return [new Seat(earlier), false] as const;
      const made = await Seat.create(matchId, this.options.links ?? LINKS, { requestId });
      seats.push(made.state);
      return [made, true] as const;
    });
    const { publicKey, links, protocol } = seat.state;
    const enrolment = {
      publicKey: fromHex(publicKey),
      commitment: await seat.link(0),
      links,
      protocol: protocol === PROTOCOL ? protocol : 0,
    };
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

  /** Follows the chain as far as an entry that the server has named, by `headers` if they reach it. */
  async saw(matchId: string, seq: number, hash: string, headers: Uint8Array[] = []): Promise<void> {
    if (!seq) return;
    const seats = await this.store.change(matchId, async (states) => {
      const followed = states.filter(({ isHandedOver }) => !isHandedOver);
      for (const seat of followed.map((state) => new Seat(state))) {
        seat.expect(seq, hash);
        if (seq - headers.length <= seat.state.seq) for (const header of headers) await seat.follow(header);
      }
      return structuredClone(followed);
    });
    for (let known of seats) {
      try {
        if (seq > known.seq) known = await this.#catchUp(known);
        await this.#revealIfDue(known);
        if (known.isOver && (known.receipts[1]?.seq ?? 0) < known.seq) {
          await this.#keep(known, await this.server.receipt(matchId, known.seq));
        }
      } catch (error) {
        unlessShutOut(error);
      }
      if (known.unrecorded.some(({ isTold }) => !isTold)) await this.#tellOfUnrecorded(known);
    }
  }

  /** `send` makes the call. It gets no signature if this device has no key for the seat. */
  async act(intent: Intent, send: (signed?: Signed, link?: Bytes) => Promise<Reply>): Promise<void> {
    const { matchId, offeredFor } = intent;
    // A command from a view needs no call beforehand, if the device has followed that far.
    const isCurrent = ({ isHandedOver, seq }: SeatState) => isHandedOver || (offeredFor?.seq || Infinity) <= seq;
    const seats = await Promise.all(
      (await this.seats(matchId)).map((each) => (isCurrent(each) ? each : this.#catchUp(each))),
    );
    const known = this.#signerOf(seats, intent);
    if (!known) return void (await send());
    let sent = await this.#change(known, (seat) => this.#sign(seat, intent));
    const deliver = async () =>
      send(readSigned(sent.signed), sent.hasLink ? await new Seat(known).link(sent.link) : undefined);
    // Only the server can say whether a command that was built by hand answers the decision.
    const deliverTheOtherWay = async (refusal: unknown) => {
      const rule = ruleOf(refusal) ?? "";
      if (![LINK_NEEDED, LINK_UNWANTED].includes(rule)) throw refusal;
      const again = await this.#change(known, (seat) => this.#signAgain(seat, intent.requestId, rule === LINK_NEEDED));
      if (!again) throw refusal;
      sent = again;
      return deliver();
    };
    let reply: Reply;
    try {
      reply = await deliver().catch(deliverTheOtherWay);
    } catch (error) {
      try {
        if (!(error as { retryable?: boolean }).retryable) await this.#catchUp(known).catch(unlessShutOut);
      } finally {
        await this.#tellOfUnrecorded(known, sent.signed);
      }
      this.#signerOf(await this.seats(matchId), intent); // It says so if the key has lost its seat.
      throw error;
    }
    try {
      await this.#keep(known, reply.receipt);
      await this.saw(matchId, reply.receipt.seq, reply.receipt.hash, reply.headers);
    } finally {
      if (sent.link) await this.#tellOfUnrecorded(known, sent.signed);
    }
  }

  /** A seat whose enrolment has been refused meanwhile is no longer stored, and stays so. */
  #change<T>(known: SeatState, work: (seat: Seat) => Promise<T>): Promise<T> {
    const isIt = (state: SeatState) => state.publicKey === known.publicKey;
    return this.store.change(known.matchId, (seats) => work(new Seat(seats.find(isIt) ?? known)));
  }

  async #keep(known: SeatState, receipt: KeptReceipt): Promise<void> {
    await this.#serverKeys.check(receipt, known.matchId);
    await this.#change(known, async (seat) => seat.keep(receipt)).catch(async (error) => {
      await this.#change(known, async ({ state }) => (state.conflicting = receipt));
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
    const link = await this.#change(known, (seat) => seat.release(1));
    const signed = readSigned(await new Seat(known).sign("reveal", undefined, roster, link));
    const request = { matchId, seat: number, requestId: `reveal-${publicKey.slice(0, 16)}` };
    try {
      await this.#keep(known, await this.server.reveal(request, signed, link));
    } catch (error) {
      if (reasonOf(error) !== "RULE_REFUSED") throw error; // The start has just been given up.
    }
  }

  #invalid(message: string): Error {
    return this.server.refusal(message, "INVALID_ARGUMENT", {});
  }

  /** Of the seat with that number, or of the only one if it is 0. Undefined if it never had a key. */
  #holderOf(seats: SeatState[], seat: number): SeatState | undefined {
    const held = seats.filter(({ number }) => number && (!seat || number === seat));
    const lostAt = Math.max(0, ...seats.filter(isTakenAway).map((each) => each.lostAt));
    if (lostAt && !held.length) {
      throw this.server.refusal(`Entry ${lostAt} took the seat from this device's key.`, "RULE_REFUSED", {
        rule: "GEN-32",
      });
    }
    if (held.length > 1) {
      const message = "seat: is required, since this client has the keys of several seats.";
      throw this.server.refusal(message, "INVALID_ARGUMENT", { field: "seat" });
    }
    return held[0];
  }

  #signerOf(seats: SeatState[], { seat, action }: Intent): SeatState | undefined {
    if (action === "start") return seats.find(({ number, hostSeat }) => number && number === hostSeat);
    const held = this.#holderOf(seats, seat);
    if (held?.isHandedOver) {
      throw this.server.refusal("This seat was handed to another device. Play on there.", "RULE_REFUSED", {
        rule: "GEN-32",
      });
    }
    return held;
  }

  /** A retry gets the signature and the link of the first attempt. */
  async #sign(seat: Seat, intent: Intent): Promise<Sent> {
    const { requestId, action, command = new Uint8Array(), unmarked = command, offeredFor } = intent;
    const what: Sent["what"] = [action, toHex(unmarked)];
    const earlier = seat.sentAs(requestId);
    if (earlier && String(earlier.what) === String(what)) return earlier;
    this.#requireConditions(seat.state, intent);
    const sent = { what, signed: await seat.sign(action, command), link: action.startsWith("play") ? seat.dueLink : 0 };
    seat.remember(requestId, sent);
    if (offeredFor?.decisionId && seat.state.protocol === PROTOCOL) await this.#signAgain(seat, requestId, true);
    return sent;
  }

  /** The same move after the same entry. Undefined if there is nothing else to send. */
  async #signAgain(seat: Seat, requestId: string, withLink: boolean): Promise<Sent | undefined> {
    const [{ state }, sent] = [seat, seat.sentAs(requestId)];
    if (!sent || sent.link < 2 || sent.link > state.links || Boolean(sent.hasLink) === withLink) return undefined;
    const { seq, hash, command } = readSigned(sent.signed);
    sent.signed = await seat.sign(
      sent.what[0],
      command,
      [seq, toHex(hash)],
      withLink ? await seat.release(sent.link) : undefined,
    );
    sent.hasLink = withLink;
    if (withLink && sent.link > state.used) {
      state.unrecorded.push({
        link: sent.link,
        decisionId: state.decisionId,
        signed: sent.signed,
        afterSeq: seq,
        isTold: false,
      });
    }
    return sent;
  }

  #requireConditions({ inLobby, seq, decisionId }: SeatState, intent: Intent): void {
    const { refusal } = this.server;
    if (intent.onlyInLobby && !inLobby) {
      throw refusal("The match has started, so you are still in it. To leave, set during_play.", "RULE_REFUSED", {
        rule: "GEN-10",
      });
    }
    if ((intent.expectedSeq ?? seq) !== seq) {
      const message = `The match is at entry ${seq}, not ${intent.expectedSeq}. Look again.`;
      throw refusal(message, "STALE_SEQ", { seq: String(seq) });
    }
    if ([intent.decisionId, intent.offeredFor?.decisionId].some((meant) => meant && meant !== decisionId)) {
      throw refusal("Too late: that decision is no longer open.", "RULE_REFUSED", { rule: "GEN-3" });
    }
  }

  /** Once for each answer: when its call has ended, or else when its decision has closed. */
  async #tellOfUnrecorded(known: SeatState, justSent = ""): Promise<void> {
    // The call may have gone on to sign the same move without its link.
    const moveIn = (signed: string) => String([readSigned(signed).seq, readSigned(signed).command]);
    const messages = await this.#change(known, async ({ state: { unrecorded, decisionId, number, matchId, seq } }) =>
      unrecorded
        .filter(
          (answer) =>
            !answer.isTold && (moveIn(answer.signed) === moveIn(justSent) || answer.decisionId !== decisionId),
        )
        .map((answer) => {
          answer.isTold = true;
          return `A move that seat ${number} sent in match ${matchId} is not in the record up to entry ${seq}. The server could see its dice. It is kept with the seat's key.`;
        }),
    );
    for (const message of messages) this.options.onLinkExposed(message);
  }
}
