// Keeps the secrets of seats in a browser's IndexedDB, which all the tabs of a site share.

import type { SeatStore } from "./protocol.js";
import { upgraded } from "./seat.js";

const SEATS = "seats";

function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** A page without TLS has no WebCrypto, an old browser has no Ed25519, and storage can be switched off. */
export async function canSign(seatKeys: string): Promise<boolean> {
  try {
    await crypto.subtle.generateKey("Ed25519", false, ["sign"]);
    await browserStore(seatKeys).change("", async () => {});
    return true;
  } catch {
    return false;
  }
}

/** It needs a page from localhost or over TLS, as WebCrypto does. */
export function browserStore(name: string): SeatStore {
  // A browser may close a connection that is kept, as Safari does in a background tab. One that is
  // closed here lasts until its transaction has ended.
  const begin = async (mode: IDBTransactionMode) => {
    const request = indexedDB.open(name);
    request.onupgradeneeded = () => request.result.createObjectStore(SEATS);
    const database = await resultOf(request);
    const transaction = database.transaction(SEATS, mode, { durability: "strict" });
    database.close();
    return transaction;
  };
  const change = async <T>(key: string, work: (items: any[]) => Promise<T>): Promise<T> =>
    await navigator.locks.request(`${name}.${key}`, async () => {
      const before = (await resultOf((await begin("readonly")).objectStore(SEATS).get(key))) ?? "[]";
      const items = JSON.parse(before);
      const result = await work(items);
      if (JSON.stringify(items) === before) return result;
      const writing = await begin("readwrite");
      writing.objectStore(SEATS).put(JSON.stringify(items), key);
      await new Promise((resolve, reject) => {
        writing.oncomplete = resolve;
        writing.onabort = () => reject(writing.error);
      });
      return result;
    });
  return {
    change: (matchId, work) => change(matchId, (seats) => work(Object.assign(seats, seats.map(upgraded)))),
    pin: (server) => ({
      place: "the key that this browser first saw",
      read: () => change(`servers/${server}`, async (keys) => keys),
      write: (keys) => change(`servers/${server}`, async (kept) => void kept.splice(0, Infinity, ...keys)),
    }),
  };
}
