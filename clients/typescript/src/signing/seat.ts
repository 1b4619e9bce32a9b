// What a device knows of one seat: its secrets, and the chain of headers that it has followed.

import * as formats from "./formats.js";
import { type Bytes, fromHex, PROTOCOL, toHex } from "./formats.js";
import { type Header, readHeader, writeSigned } from "./header.js";

const KEPT_HASHES = 32;
const KEPT_REQUESTS = 16;
const KEPT_CHAINS = 16;
const NOTHING: Uint8Array = new Uint8Array();
const RESEATING = ["joined", "left", "reserved", "bot_seated"];

/** The server has contradicted what it showed before. Nothing was signed. Keep the receipts. */
export class BrokenHistory extends Error {
  override readonly name = "BrokenHistory";
  /** True if it showed a link that only another device with the seat's secrets can have sent. */
  isPlayedElsewhere = false;
}

/** A signed receipt, as `turnlog verify --receipt` takes it in JSON. */
export interface KeptReceipt {
  match_id: string;
  seq: number;
  hash: string;
  time: number;
  key_id: string;
  signature: string;
}

/** A signed request, so that a retry sends the same signature and the same link. */
export interface Sent {
  /** The action, and the command without its mark. */
  what: [string, string];
  signed: string;
  /** The number of the link that was due when it was signed, or 0. */
  link: number;
  hasLink?: boolean;
}

/** A move that was sent with a link, and that no header has shown in the record. */
export interface Answer {
  link: number;
  decisionId: number;
  signed: string;
  /** Only a later entry can hold it. */
  afterSeq: number;
  isTold: boolean;
}

export const answerInJson = ({ link, decisionId, signed, afterSeq, isTold }: Answer) => ({
  link,
  decision_id: decisionId,
  signed,
  after_seq: afterSeq,
  is_told: isTold,
});
export const answerFrom = ({
  link,
  decision_id,
  signed,
  after_seq,
  is_told,
}: ReturnType<typeof answerInJson>): Answer => ({
  link,
  decisionId: decision_id,
  signed,
  afterSeq: after_seq,
  isTold: is_told,
});

/** Bytes are in hex, so that it is stored as it stands. */
export interface SeatState {
  matchId: string;
  /** Of the call that enrols it. */
  requestId: string;
  privateKey: string;
  publicKey: string;
  lastLink: string;
  links: number;
  protocol: number;
  /** 0 until a header shows this key in a seat, and after one shows that it has gone. */
  number: number;
  /** The entry that must enrol it by the server's receipt, and the one that took its seat away. */
  enrolledAt: number;
  lostAt: number;
  /** Whether it left by its own wish, or went because the lobby reopened. */
  hasLeft?: boolean;
  wasReopened?: boolean;
  isHandedOver?: boolean;
  hostSeat: number;
  /** The head, and the hashes of the latest entries up to it. */
  seq: number;
  hashes: string[];
  /** The hashes in receipts for entries beyond the head, by `seq`. */
  promised: Record<number, string>;
  inLobby: boolean;
  isOver?: boolean;
  decisionId: number;
  mayDraw?: boolean;
  /** The one `seats_closed` entry over which the first link is ever signed. */
  roster?: [number, string];
  /** How many links are spent, and the number of the last that was sent. */
  used: number;
  released: number;
  /** The latest signed requests, by their ids. */
  sent: Record<string, Sent>;
  unrecorded: Answer[];
  /** The first signed receipt, and the latest. */
  receipts: KeptReceipt[];
  /** One that contradicts what the server showed before. */
  conflicting?: KeptReceipt;
}

/** Gives today's form of a seat that version 1.1 of this client stored. Any other is left as it is. */
export function upgraded(stored: any): SeatState {
  if (stored.protocol) return stored;
  const sent = stored.sent.map(({ what, seq, hash, signature, link }: any) => {
    const [requestId, action, command] = JSON.parse(what);
    const signed = {
      seq,
      hash: fromHex(hash),
      signature: fromHex(signature),
      command: fromHex(command),
      isJson: action === "play json",
    };
    return [requestId, { what: [action, command], signed: writeSigned(signed), link }];
  });
  const roster = stored.roster && [stored.roster.seq, stored.roster.hash];
  return { ...stored, protocol: 2, roster, sent: Object.fromEntries(sent), unrecorded: [] };
}

const chains = new Map<string, Promise<Bytes[]>>();

export class Seat {
  /** One that `isRecovering` does not know which links its player has sent. */
  constructor(
    readonly state: SeatState,
    readonly isRecovering = false,
  ) {}

  static async create(matchId: string, links: number, known: Partial<SeatState> = {}): Promise<Seat> {
    const { privateKey = formats.randomHex(32), lastLink = formats.randomHex(32) } = known;
    const publicKey = toHex(await formats.publicKeyOf(privateKey));
    return new Seat({
      ...{ matchId, requestId: "", privateKey, publicKey, lastLink, links, protocol: PROTOCOL },
      ...{ number: 0, enrolledAt: 0, lostAt: 0, hostSeat: 0, seq: 0, hashes: [], promised: {} },
      ...{ inLobby: true, decisionId: 0, used: 0, released: 0, sent: {}, unrecorded: [], receipts: [] },
      ...known,
    });
  }

  get head(): [number, string] {
    return [this.state.seq, this.state.hashes.at(-1) ?? ""];
  }

  /** The number of the link that an answer may bring now, or 0. It is never the first. */
  get dueLink(): number {
    const { mayDraw, protocol, used, links } = this.state;
    return (mayDraw || protocol !== PROTOCOL) && used > 0 && used < links ? used + 1 : 0;
  }

  async link(number: number): Promise<Bytes> {
    const { matchId, publicKey, lastLink, links } = this.state;
    const name = [matchId, publicKey, lastLink, links].join();
    let chain = chains.get(name);
    if (!chain) {
      if (chains.size === KEPT_CHAINS) chains.delete([...chains.keys()][0]);
      chain = formats.chainOf(matchId, fromHex(publicKey), fromHex(lastLink), links);
      chains.set(name, chain);
    }
    return (await chain)[number];
  }

  release(number: number): Promise<Bytes> {
    this.state.released = Math.max(this.state.released, number);
    return this.link(number);
  }

  async sign(action: string, command = NOTHING, named = this.head, link = NOTHING): Promise<string> {
    const { protocol, matchId, number, privateKey } = this.state;
    const signature = await formats.signatureOf(
      privateKey,
      formats.statement(protocol, matchId, number, named, action, command, link),
    );
    return writeSigned({ seq: named[0], hash: fromHex(named[1]), signature, command, isJson: action === "play json" });
  }

  sentAs(requestId: string): Sent | undefined {
    return Object.hasOwn(this.state.sent, requestId) ? this.state.sent[requestId] : undefined;
  }

  remember(requestId: string, sent: Sent): void {
    this.state.sent = Object.fromEntries([
      ...Object.entries(this.state.sent).slice(1 - KEPT_REQUESTS),
      [requestId, sent],
    ]);
  }

  /** Holds the server to a hash that it has given for an entry. */
  expect(seq: number, hash: string): void {
    const { state } = this;
    const known = seq > state.seq ? (state.promised[seq] ??= hash) : state.hashes.at(seq - state.seq - 1);
    if (known !== undefined && known !== hash) {
      throw this.broken(`The server has shown two versions of entry ${seq}`);
    }
  }

  keep(receipt: KeptReceipt): void {
    this.expect(receipt.seq, receipt.hash);
    const [first = receipt, latest = receipt] = this.state.receipts;
    this.state.receipts = [first, receipt.seq > latest.seq ? receipt : latest];
  }

  /** Moves the head on to this header, unless it is already past it. */
  async follow(bytes: Uint8Array): Promise<void> {
    const { state } = this;
    const [header, hash] = [this.#read(bytes), toHex(await formats.sha256(bytes))];
    const { seq } = header;
    this.expect(seq, hash);
    if (seq <= state.seq) return;
    if (header.matchId !== state.matchId || seq !== state.seq + 1 || header.previousHash !== this.head[1]) {
      throw this.broken(`Entry ${seq} does not follow the entry ${state.seq} seen here`);
    }
    await this.#noteSeat(header);
    if (seq === state.enrolledAt && !state.number) {
      throw this.broken(`Entry ${seq} should enrol this device's key, and does not`);
    }
    if (state.number && header.change === "seats_closed") state.roster ??= [seq, hash];
    const { decisionId = 0, mayDraw = false } = header.awaited.find(({ seat }) => seat === state.number) ?? {};
    if (state.number && header.actor === state.number) {
      await this.#noteLink(
        header,
        header.change === "played" && state.mayDraw === true && decisionId !== state.decisionId,
      );
    }
    Object.assign(state, { inLobby: header.inLobby, isOver: header.isOver, decisionId, mayDraw });
    state.seq = seq;
    state.hashes = [...state.hashes, hash].slice(-KEPT_HASHES);
    delete state.promised[seq];
  }

  broken(what: string): BrokenHistory {
    return new BrokenHistory(`${what}, in match ${this.state.matchId}. Keep your receipts.`);
  }

  #read(bytes: Uint8Array): Header {
    try {
      return readHeader(bytes);
    } catch {
      throw this.broken("The server sent a header that cannot be read");
    }
  }

  async #noteLink({ link, seq }: Header, isSpent: boolean): Promise<void> {
    const { state } = this;
    if (link) {
      const isNext = state.used < state.links && link === toHex(await this.link(state.used + 1));
      if (isNext && this.isRecovering) state.released = Math.max(state.released, state.used + 1);
      if (!isNext || state.used >= state.released) {
        const error = this.broken(`Entry ${seq} holds a link that this seat did not send`);
        throw Object.assign(error, { isPlayedElsewhere: isNext });
      }
      const recorded = state.unrecorded.findLast((answer) => answer.link > state.used && answer.afterSeq < seq);
      state.unrecorded = state.unrecorded.filter((answer) => answer !== recorded);
    }
    if (link || (isSpent && state.used < state.links)) state.used++;
  }

  async #noteSeat(header: Header): Promise<void> {
    const { state } = this;
    const { change, actor } = header;
    if (change === "created") {
      const protocol = header.engineVersion >= PROTOCOL ? PROTOCOL : 2;
      if (state.links && protocol !== state.protocol) {
        throw this.broken(`The server took this key for version ${protocol} of signed play`);
      }
      Object.assign(state, { hostSeat: header.hostSeat, protocol });
    } else if (change === "started") {
      state.number -= header.droppedSeats.filter((other) => other < state.number).length;
    } else if (state.number) {
      const reseats = change === "rekeyed" || change === "enrolled" || (state.inLobby && RESEATING.includes(change));
      const isTaken = reseats && actor === state.number;
      if (!isTaken && change !== "reopened") return;
      const hasLeft = change === "left" && Object.values(state.sent).some(({ what }) => what[0] === "leave");
      Object.assign(state, { number: 0, lostAt: header.seq, hasLeft, wasReopened: !isTaken });
    } else if (header.publicKey === state.publicKey && !state.lostAt) {
      // Whoever held the seat meanwhile may have moved, so a key that was lost never returns.
      const isSameChain = async () =>
        header.links === state.links &&
        header.protocol === (state.protocol === PROTOCOL ? PROTOCOL : 0) &&
        header.commitment === toHex(await this.link(0));
      if (change !== "rekeyed" && !(await isSameChain())) {
        throw this.broken(`Entry ${header.seq} enrols this key with another chain`);
      }
      state.number = actor;
    }
  }
}
