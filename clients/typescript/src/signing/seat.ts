// What a device knows of one seat: its secrets, and the chain of headers that it has followed.

import * as formats from "./formats.js";
import { type Bytes, fromHex, toHex } from "./formats.js";
import { type Header, readHeader } from "./header.js";

const KEPT_HASHES = 32;
const KEPT_REQUESTS = 16;
const KEPT_CHAINS = 16;
const RESEATING = ["joined", "left", "reserved", "bot_seated"];

/** The server has contradicted what it showed before. Nothing was signed. Keep the receipts. */
export class BrokenHistory extends Error {
  override readonly name = "BrokenHistory";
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

/** A signature, the entry that it names, and the number of the link that may go with it. */
export interface Sent {
  seq: number;
  hash: string;
  signature: string;
  link: number;
}

/** Bytes are in hex, so that it is stored as it stands. */
export interface SeatState {
  matchId: string;
  /** Of the call that enrols it. */
  requestId: string;
  privateKey: string;
  publicKey: string;
  lastLink: string;
  links: number;
  /** 0 until a header shows this key in a seat, and after one shows that it has gone. */
  number: number;
  /** The entry that must enrol it by the server's receipt, and the one that took its seat away. */
  enrolledAt: number;
  lostAt: number;
  /** Whether it left by its own wish. */
  hasLeft?: boolean;
  hostSeat: number;
  /** The head, and the hashes of the latest entries up to it. */
  seq: number;
  hashes: string[];
  /** The hashes in receipts for entries beyond the head, by `seq`. */
  promised: Record<number, string>;
  inLobby: boolean;
  decisionId: number;
  /** The one `seats_closed` entry over which the first link is ever signed. */
  roster?: { seq: number; hash: string };
  /** How many links headers have shown, and how many have been sent. */
  used: number;
  released: number;
  /** The latest signed requests, so that a retry sends the same signature and the same link. */
  sent: (Sent & { what: string })[];
  /** The first signed receipt, and the latest. */
  receipts: KeptReceipt[];
  /** One that contradicts what the server showed before. */
  conflicting?: KeptReceipt;
}

const chains = new Map<string, Promise<Bytes[]>>();

export class Seat {
  constructor(readonly state: SeatState) {}

  static async create(matchId: string, links: number, requestId = ""): Promise<Seat> {
    const privateKey = formats.randomHex(32);
    const publicKey = toHex(await formats.publicKeyOf(privateKey));
    return new Seat({
      ...{ matchId, requestId, privateKey, publicKey, lastLink: formats.randomHex(32), links },
      ...{ number: 0, enrolledAt: 0, lostAt: 0, hostSeat: 0, seq: 0, hashes: [], promised: {} },
      ...{ inLobby: true, decisionId: 0, used: 0, released: 0, sent: [], receipts: [] },
    });
  }

  get head(): { seq: number; hash: string } {
    return { seq: this.state.seq, hash: this.state.hashes.at(-1) ?? "" };
  }

  async link(number: number): Promise<Bytes> {
    const { matchId, publicKey, lastLink, links } = this.state;
    if (!chains.has(publicKey)) {
      if (chains.size === KEPT_CHAINS) chains.delete([...chains.keys()][0]);
      chains.set(publicKey, formats.chainOf(matchId, fromHex(publicKey), fromHex(lastLink), links));
    }
    return (await chains.get(publicKey)!)[number];
  }

  release(number: number): Promise<Bytes> {
    this.state.released = Math.max(this.state.released, number);
    return this.link(number);
  }

  async sign(action: string, command: Uint8Array, { seq, hash } = this.head): Promise<Sent> {
    const { matchId, number, privateKey, used } = this.state;
    const text = formats.statement(matchId, number, seq, hash, action, command);
    return { seq, hash, signature: toHex(await formats.signatureOf(privateKey, text)), link: used + 1 };
  }

  remember(what: string, sent: Sent): void {
    this.state.sent = [...this.state.sent, { ...sent, what }].slice(-KEPT_REQUESTS);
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
    if (!receipt.signature || receipt.match_id !== this.state.matchId) {
      throw this.broken(`The server gave no signed receipt for entry ${receipt.seq}`);
    }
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
    if (header.matchId !== state.matchId || seq !== state.seq + 1 || header.previousHash !== this.head.hash) {
      throw this.broken(`Entry ${seq} does not follow the entry ${state.seq} seen here`);
    }
    await this.#noteSeat(header);
    if (seq === state.enrolledAt && !state.number) {
      throw this.broken(`Entry ${seq} should enrol this device's key, and does not`);
    }
    if (state.number && header.change === "seats_closed") state.roster ??= { seq, hash };
    if (header.link && state.number && header.actor === state.number) {
      if (state.used >= state.released || header.link !== toHex(await this.link(state.used + 1))) {
        throw this.broken(`Entry ${seq} holds a link that this seat did not send`);
      }
      state.used++;
    }
    state.inLobby = header.inLobby;
    state.decisionId = header.awaited.find(({ seat }) => seat === state.number)?.decisionId ?? 0;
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

  async #noteSeat(header: Header): Promise<void> {
    const { state } = this;
    const { change, actor } = header;
    const isOwnKey = header.publicKey === state.publicKey;
    if (change === "created") {
      state.hostSeat = header.hostSeat;
    } else if (change === "started") {
      state.number -= header.droppedSeats.filter((other) => other < state.number).length;
    } else if (change === "rekeyed" && isOwnKey && !state.number) {
      Object.assign(state, { number: actor, lostAt: 0 });
    } else if (isOwnKey && !state.number && !state.lostAt) {
      if (header.links !== state.links || header.commitment !== toHex(await this.link(0))) {
        throw this.broken(`Entry ${header.seq} enrols this key with another chain`);
      }
      state.number = actor;
    } else if (state.number && actor === state.number) {
      if (change === "rekeyed" || change === "enrolled" || (state.inLobby && RESEATING.includes(change))) {
        const hasLeft = change === "left" && state.sent.some(({ what }) => JSON.parse(what)[1] === "leave");
        Object.assign(state, { number: 0, lostAt: header.seq, hasLeft });
      }
    }
  }
}
