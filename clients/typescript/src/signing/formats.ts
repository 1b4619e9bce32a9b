// The bytes of signed play, as docs/reference/formats.md defines them, on WebCrypto.

export type Bytes = Uint8Array<ArrayBuffer>;

/** The version of signed play in which a device enrols. It still finishes matches of version 2. */
export const PROTOCOL = 3;

const PKCS8_PREFIX = "302e020100300506032b657004220420";

export const utf8 = (text: string): Bytes => new TextEncoder().encode(text);
export const toHex = (bytes: Uint8Array): string =>
  Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
export const fromHex = (hex: string): Bytes => Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));
export const toBase64 = (bytes: Uint8Array): string =>
  btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
/** It also takes the URL-safe alphabet. */
export const fromBase64 = (text: string): Bytes =>
  Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (letter) => letter.charCodeAt(0));
export const randomHex = (count: number): string => toHex(crypto.getRandomValues(new Uint8Array(count)));

export function joined(parts: Uint8Array[]): Bytes {
  const whole = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}

export async function sha256(bytes: Uint8Array): Promise<Bytes> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", bytes as Bytes));
}

function withLength(part: Uint8Array): Bytes {
  const length = new Uint8Array(4);
  new DataView(length.buffer).setUint32(0, part.length);
  return joined([length, part]);
}

/** Every link by its number. Number 0 is the commitment. */
export async function chainOf(
  matchId: string,
  publicKey: Uint8Array,
  lastLink: Bytes,
  links: number,
): Promise<Bytes[]> {
  const input = joined([utf8("turnlog link v1"), utf8(matchId), publicKey, lastLink].map(withLength));
  const chain = [lastLink];
  while (chain.length <= links) {
    input.set(chain[chain.length - 1], input.length - lastLink.length);
    chain.push(await sha256(input));
  }
  return chain.reverse();
}

export const lines = (...values: (string | number)[]): Bytes => utf8(values.map((value) => `${value}\n`).join(""));

/** What a seat signs. `hash` is in hex. */
export function statement(
  protocol: number,
  matchId: string,
  seat: number,
  [seq, hash]: [number, string],
  action: string,
  command: Uint8Array,
  link: Uint8Array,
): Bytes {
  const [label, covered] = protocol === PROTOCOL ? ["v3", [toHex(link)]] : ["v1", []];
  return joined([lines(`turnlog move ${label}`, matchId, seat, seq, hash, ...covered, action), command]);
}

export const keyId = async (publicKey: Uint8Array): Promise<string> => toHex(await sha256(publicKey)).slice(0, 16);

export function isSignedBy(publicKey: Bytes, signature: Uint8Array, text: Bytes): Promise<boolean> {
  return crypto.subtle
    .importKey("raw", publicKey, "Ed25519", false, ["verify"])
    .then((key) => crypto.subtle.verify("Ed25519", key, signature as Bytes, text))
    .catch(() => false);
}

function keyOf(privateKey: string) {
  return crypto.subtle.importKey("pkcs8", fromHex(PKCS8_PREFIX + privateKey), "Ed25519", true, ["sign"]);
}

export async function publicKeyOf(privateKey: string): Promise<Bytes> {
  const { x = "" } = await crypto.subtle.exportKey("jwk", await keyOf(privateKey));
  return fromBase64(x);
}

export async function signatureOf(privateKey: string, text: Bytes): Promise<Bytes> {
  return new Uint8Array(await crypto.subtle.sign("Ed25519", await keyOf(privateKey), text));
}
