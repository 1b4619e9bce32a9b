// A seat as the files that every language's client keeps: seat.json, and its receipts.

import { answerFrom, answerInJson, Seat, type SeatState } from "./signing/seat.js";

export const SEAT_FILE = "seat.json";
export const FILES = ["first-receipt.json", "receipt.json", "conflicting-receipt.json", SEAT_FILE];

const renamed = (values: object, rename: (name: string) => string): any =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [rename(name), value]));
const inSnakeCase = (values: object) =>
  renamed(values, (name) => name.replace(/[A-Z]/g, (first) => `_${first.toLowerCase()}`));
const inCamelCase = (values: object) =>
  renamed(values, (name) => name.replace(/_(.)/g, (_, first) => first.toUpperCase()));
const each = (values: object, change: (value: object) => object) =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [key, change(value)]));

/** The content of each of FILES, or undefined where there is none. */
export function filesOf({ publicKey: _, receipts: [first, latest], conflicting, ...state }: SeatState): unknown[] {
  const parts = { sent: each(state.sent, inSnakeCase), unrecorded: state.unrecorded.map(answerInJson) };
  return [first, latest, conflicting, { ...inSnakeCase(state), ...parts, receipt_seq: latest?.seq ?? 0 }];
}

export async function seatFrom([first, latest, conflicting, stored]: any[]): Promise<SeatState> {
  const { receiptSeq: _, sent, unrecorded = [], ...state } = inCamelCase(stored);
  if (![state.privateKey, state.lastLink].every((secret) => /^[0-9a-f]{64}$/.test(secret))) throw new SyntaxError();
  const receipts = first ? [first, latest ?? first] : [];
  const parts = { sent: each(sent, inCamelCase), unrecorded: unrecorded.map(answerFrom), receipts, conflicting };
  return (await Seat.create(state.matchId, state.links, { protocol: 2, ...state, ...parts })).state;
}
