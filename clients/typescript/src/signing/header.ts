// Reads the fields of a Header that a seat needs, from its exact bytes, and reads and writes a
// Signed, with no protobuf library.
//
// It refuses what a server never writes and two readers could take differently: a single field that
// comes twice, two kinds of change, a field of the wrong type, and a number beyond 31 bits.

import { fromHex, joined, toHex } from "./formats.js";

const [LOBBY, ENDED, ABORTED] = [1, 4, 5];
const FIRST_CHANGE = 14;
const CHANGES = [
  ...["played", "created", "joined", "left", "reserved", "bot_seated", "started", "resigned"],
  ...["paused", "resumed", "credited", "aborted", "ruled", "proposed", "answered", "reclaimed"],
  ...["enrolled", "seats_closed", "revealed", "rekeyed", "reopened"],
];

/** Bytes are in hex. */
export interface Header {
  matchId: string;
  seq: number;
  previousHash: string;
  inLobby: boolean;
  isOver: boolean;
  actor: number;
  awaited: { seat: number; decisionId: number; mayDraw: boolean }[];
  link: string;
  /** Empty for a kind that this client does not know. */
  change: string;
  hostSeat: number;
  engineVersion: number;
  droppedSeats: number[];
  /** Of an enrolment, or the new key of a `rekeyed` entry. */
  publicKey: string;
  commitment: string;
  links: number;
  protocol: number;
}

export interface Signed {
  seq: number;
  hash: Uint8Array;
  signature: Uint8Array;
  /** Empty if the action has none. */
  command: Uint8Array;
  isJson: boolean;
}

class Reader {
  #at = 0;
  constructor(readonly bytes: Uint8Array) {}

  get isDone(): boolean {
    return this.#at === this.bytes.length;
  }

  take(count: number): Uint8Array {
    if (count > this.bytes.length - this.#at) throw new RangeError("It ends too soon.");
    return this.bytes.subarray(this.#at, (this.#at += count));
  }

  varint(): number {
    for (let value = 0, scale = 1; scale < 2 ** 70; scale *= 128) {
      const [byte] = this.take(1);
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    throw new RangeError("A number is too long.");
  }
}

function small(value: number | Uint8Array): number {
  if (typeof value !== "number" || value >= 2 ** 31) throw new RangeError("A number is wrong.");
  return value;
}

function asBytes(value: number | Uint8Array): Uint8Array {
  if (typeof value === "number") throw new RangeError("A field has the wrong type.");
  return value;
}

class Fields {
  readonly #values = new Map<number, (number | Uint8Array)[]>();

  constructor(bytes: Uint8Array) {
    for (const reader = new Reader(bytes); !reader.isDone; ) {
      const tag = small(reader.varint());
      const [field, type] = [tag >> 3, tag & 7];
      if (![0, 1, 2, 5].includes(type)) throw new RangeError("A field has an unknown type.");
      const value = type === 2 ? reader.take(reader.varint()) : type === 0 ? reader.varint() : Infinity;
      if (type === 1 || type === 5) reader.take(type === 1 ? 8 : 4);
      if (!this.#values.has(field)) this.#values.set(field, []);
      this.all(field).push(value);
    }
  }

  all(field: number): (number | Uint8Array)[] {
    return this.#values.get(field) ?? [];
  }

  number(field: number): number {
    return small(this.#one(field) ?? 0);
  }

  bytes(field: number): Uint8Array {
    return asBytes(this.#one(field) ?? new Uint8Array());
  }

  message(field: number): Fields {
    return new Fields(this.bytes(field));
  }

  packedNumbers(field: number): number[] {
    const numbers = [];
    for (const reader = new Reader(this.bytes(field)); !reader.isDone; ) {
      numbers.push(small(reader.varint()));
    }
    return numbers;
  }

  #one(field: number): number | Uint8Array | undefined {
    if (this.all(field).length > 1) throw new RangeError("A field comes twice.");
    return this.all(field)[0];
  }
}

/** Throws a RangeError if it cannot be read. */
export function readHeader(bytes: Uint8Array): Header {
  const header = new Fields(bytes);
  const changes = CHANGES.filter((_, index) => header.all(FIRST_CHANGE + index).length);
  if (changes.length > 1) throw new RangeError("It has two kinds of change.");
  const [change = ""] = changes;
  const inside = (kind: string) => header.message(FIRST_CHANGE + CHANGES.indexOf(kind));
  const enrolment = change === "joined" ? inside("joined").message(4) : inside("enrolled").message(2);
  return {
    matchId: new TextDecoder().decode(header.bytes(1)),
    seq: header.number(2),
    previousHash: toHex(header.bytes(10)),
    inLobby: header.number(5) === LOBBY,
    isOver: [ENDED, ABORTED].includes(header.number(5)),
    actor: header.message(4).number(2),
    awaited: header
      .all(6)
      .map((decision) => new Fields(asBytes(decision)))
      .map((decision) => ({
        seat: decision.number(1),
        decisionId: decision.number(2),
        mayDraw: decision.number(8) > 0,
      })),
    link: toHex(header.bytes(43)),
    change,
    hostSeat: inside("created").number(17),
    engineVersion: inside("created").number(3),
    droppedSeats: inside("started").packedNumbers(2),
    publicKey: toHex(change === "rekeyed" ? inside("rekeyed").bytes(2) : enrolment.bytes(1)),
    commitment: toHex(enrolment.bytes(2)),
    links: enrolment.number(3),
    protocol: enrolment.number(4),
  };
}

/** A Signed is stored as its protobuf bytes, in hex. */
export function readSigned(hex: string): Signed {
  const signed = new Fields(fromHex(hex));
  const isJson = signed.all(5).length > 0;
  return {
    seq: signed.number(1),
    hash: signed.bytes(2),
    signature: signed.bytes(3),
    command: signed.bytes(isJson ? 5 : 4),
    isJson,
  };
}

export function writeSigned({ seq, hash, signature, command, isJson }: Signed): string {
  const varint = (value: number): number[] => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >>> 7)]);
  const field = (number: number, bytes: Uint8Array) =>
    bytes.length ? [Uint8Array.of((number << 3) | 2, ...varint(bytes.length)), bytes] : [];
  return toHex(
    joined([
      Uint8Array.of(1 << 3, ...varint(seq)),
      ...field(2, hash),
      ...field(3, signature),
      ...field(isJson ? 5 : 4, command),
    ]),
  );
}
