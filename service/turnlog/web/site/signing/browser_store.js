// `make clients` compiles this from clients/typescript/src/signing. Do not edit it.
// Keeps the secrets of seats in a browser's IndexedDB, which all the tabs of a site share.
const SEATS = "seats";
function resultOf(request) {
    return new Promise((resolve, reject) => {
        request.onsuccess = () => resolve(request.result);
        request.onerror = () => reject(request.error);
    });
}
/** It needs a page from localhost or over TLS, as WebCrypto does. */
export function browserStore(name) {
    let opened;
    const open = () => {
        const request = indexedDB.open(name);
        request.onupgradeneeded = () => request.result.createObjectStore(SEATS);
        return resultOf(request);
    };
    return {
        change: async (matchId, work) => await navigator.locks.request(`${name}.${matchId}`, async () => {
            const database = await (opened ??= open());
            const before = (await resultOf(database.transaction(SEATS).objectStore(SEATS).get(matchId))) ?? "[]";
            const seats = JSON.parse(before);
            const result = await work(seats);
            if (JSON.stringify(seats) === before)
                return result;
            const writing = database.transaction(SEATS, "readwrite", { durability: "strict" });
            writing.objectStore(SEATS).put(JSON.stringify(seats), matchId);
            await new Promise((resolve, reject) => {
                writing.oncomplete = resolve;
                writing.onabort = () => reject(writing.error);
            });
            return result;
        }),
    };
}
