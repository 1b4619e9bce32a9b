// The keys with which a server's receipts are checked: those given, or else those first seen.

import { type Bytes, fromBase64, fromHex, isSignedBy, keyId, lines, toHex } from "./formats.js";
import { BrokenHistory, type KeptReceipt } from "./seat.js";

const PEM = /-----BEGIN PUBLIC KEY-----([\w+/=\s]*)-----END PUBLIC KEY-----/g;
const ED25519_INFO = /^302a300506032b6570032100(.{64})$/;

/** Where one server's keys are pinned, in hex. */
export interface Pin {
  /** For messages. */
  place: string;
  read(): Promise<string[]>;
  write(keys: string[]): Promise<void>;
}

export type OfferedKeys = () => Promise<{ value: Uint8Array; succession: Uint8Array }[]>;

/** Stands in for a pin, with the text of a public.key. */
export function givenKeys(pem: string): Pin {
  const keys = [...pem.matchAll(PEM)].flatMap(([, block]) => ED25519_INFO.exec(toHex(fromBase64(block)))?.[1] ?? []);
  if (!keys.length)
    throw new TypeError("serverKey holds no Ed25519 public key. Give the text of the server's public.key.");
  return { place: "serverKey", read: async () => keys, write: async () => {} };
}

export class ServerKeys {
  #keys: string[] = [];

  constructor(
    readonly pin: Pin,
    readonly offered: OfferedKeys,
  ) {}

  async check({ match_id, seq, hash, time, key_id, signature }: KeptReceipt, matchId: string): Promise<void> {
    const key = key_id && ((await this.#find(key_id)) ?? (await this.#learn(key_id)));
    if (key_id && !key)
      throw new BrokenHistory(`The server signs with a key that does not follow from ${this.pin.place}.`);
    const text = lines("turnlog receipt v1", matchId, seq, hash, time, key_id);
    if (!key || match_id !== matchId || !(await isSignedBy(key, fromBase64(signature), text))) {
      throw new BrokenHistory(
        `The server's receipt for entry ${seq} of match ${matchId} has no valid signature, so it would prove nothing. ` +
          "Keep your earlier receipts.",
      );
    }
  }

  async #find(id: string): Promise<Bytes | undefined> {
    for (const key of this.#keys.map(fromHex)) if ((await keyId(key)) === id) return key;
  }

  /** Trust passes from each key to the one that it has named as its successor. */
  async #learn(id: string): Promise<Bytes | undefined> {
    this.#keys = await this.pin.read();
    if (await this.#find(id)) return this.#find(id);
    const offered = await this.offered();
    const keys = this.#keys.length ? [...this.#keys] : offered.map(({ value }) => toHex(value));
    for (const { succession } of offered) {
      const [earlier, later] = [toHex(succession.slice(0, 32)), toHex(succession.slice(32, 64))];
      if (!keys.includes(earlier) || keys.includes(later)) continue;
      if (await isSignedBy(fromHex(earlier), succession.slice(64), lines("turnlog succession v1", earlier, later)))
        keys.push(later);
    }
    await this.pin.write((this.#keys = keys));
    return this.#find(id);
  }
}
