// The codes with which a player moves a seat to another device, or gets it back. The server never sees them.

import { fromBase64, toBase64, utf8 } from "./formats.js";
import { answerFrom, answerInJson, Seat, type SeatState } from "./seat.js";

const PREFIX = "seat1.";
const MAX_LINKS = 1_000_000;
const RECOVERY = /^key1\.([0-9a-f-]{36})\.([0-9a-f]{64})\.([0-9a-f]{64})\.(\d{1,7})\.(\d)$/;

export function codeFor({
  matchId,
  privateKey,
  lastLink,
  links,
  protocol,
  released,
  seq,
  hashes,
  unrecorded,
}: SeatState): string {
  const content = {
    ...{
      match_id: matchId,
      private_key: privateKey,
      last_link: lastLink,
      links,
      protocol,
      released,
      seq,
      hash: hashes.at(-1),
    },
    unrecorded: unrecorded.map((answer) => answerInJson({ ...answer, afterSeq: seq })),
  };
  return (
    PREFIX +
    toBase64(utf8(JSON.stringify(content)))
      .replaceAll("+", "-")
      .replaceAll("/", "_")
      .replaceAll("=", "")
  );
}

/** It has yet to follow the match, which must lead to the old device's head. Undefined for a bad code. */
export async function seatIn(code: string): Promise<SeatState | undefined> {
  try {
    const [, encoded] = code.replace(/\s/g, "").split(PREFIX);
    const content = JSON.parse(new TextDecoder().decode(fromBase64(encoded)));
    const {
      match_id: matchId,
      private_key: privateKey,
      last_link: lastLink,
      links,
      protocol,
      released,
      seq,
      hash,
    } = content;
    const isWhole =
      /^[0-9a-f-]{36}$/.test(matchId) &&
      [privateKey, lastLink, hash].every((bytes) => /^[0-9a-f]{64}$/.test(bytes)) &&
      [links, protocol, released, seq].every((number) => Number.isInteger(number) && number >= 0);
    if (!isWhole || links > MAX_LINKS) return undefined;
    const unrecorded = content.unrecorded.map(answerFrom);
    return (
      await Seat.create(matchId, links, {
        privateKey,
        lastLink,
        protocol,
        released,
        promised: { [seq]: hash },
        unrecorded,
      })
    ).state;
  } catch {
    return undefined;
  }
}

/** It has the secrets alone, so it stays the same for as long as the key does. */
export const recoveryCodeFor = ({ matchId, privateKey, lastLink, links, protocol }: SeatState): string =>
  ["key1", matchId, privateKey, lastLink, links, protocol].join(".");

/** Undefined for a bad code. */
export async function recoveredSeat(code: string): Promise<SeatState | undefined> {
  const [, matchId, privateKey, lastLink, links, protocol] = RECOVERY.exec(code.trim()) ?? [];
  if (!matchId || Number(links) > MAX_LINKS) return undefined;
  return (await Seat.create(matchId, Number(links), { privateKey, lastLink, protocol: Number(protocol) })).state;
}
