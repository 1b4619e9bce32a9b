// Keeps the secrets of seats in a folder, with a file for each match. Processes may share it.

import { mkdir, open, readFile, rename } from "node:fs/promises";
import { join, resolve } from "node:path";
import { lock } from "proper-lockfile";
import type { SeatStore } from "./signing/protocol.js";
import type { SeatState } from "./signing/seat.js";

// The wait outlasts the ten seconds after which a dead process's lock is taken over.
const LOCKING = { realpath: false, retries: { retries: 600, minTimeout: 5, maxTimeout: 50, randomize: true } };

/** The last piece of work on each file, for all the clients of this process. */
const queues = new Map<string, Promise<unknown>>();

export function folderStore(folder: string): SeatStore {
  return {
    async change(matchId, work) {
      // No match has such an id, so the server will refuse the call.
      if (!/^[\w-]{1,64}$/.test(matchId)) return work([]);
      const file = join(resolve(folder), `${matchId}.json`);
      const changing = (queues.get(file) ?? Promise.resolve()).then(async () => {
        await mkdir(folder, { recursive: true, mode: 0o700 });
        let lost: Error | undefined;
        const release = await lock(file, { ...LOCKING, onCompromised: (error) => (lost = error) });
        try {
          const before = await readFile(file, "utf8").catch((error) => {
            if (error.code === "ENOENT") return "[]";
            throw error;
          });
          const seats: SeatState[] = JSON.parse(before);
          const result = await work(seats);
          if (lost) throw lost;
          if (JSON.stringify(seats) !== before) await replace(folder, file, JSON.stringify(seats));
          return result;
        } finally {
          if (!lost) await release();
        }
      });
      const settled = changing.catch(() => {}).finally(() => queues.get(file) === settled && queues.delete(file));
      queues.set(file, settled);
      return changing;
    },
  };
}

async function replace(folder: string, file: string, text: string): Promise<void> {
  const draft = await open(`${file}.new`, "w", 0o600);
  await draft.writeFile(text).then(() => draft.sync()).finally(() => draft.close());
  await rename(`${file}.new`, file);
  if (process.platform === "win32") return;
  const entries = await open(folder);
  await entries.sync().finally(() => entries.close());
}
