export const randomBytes = (count: number) => crypto.getRandomValues(new Uint8Array(count));
export const toHex = (bytes: Uint8Array) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
export const fromHex = (hex: string) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));

/** crypto.randomUUID is missing from pages that are served without TLS. */
export const randomId = () => toHex(randomBytes(16));
