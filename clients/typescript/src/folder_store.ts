// Keeps the secrets of seats in a folder: `<match id>/<key id>/` for each. Processes may share it.

import { createHash } from "node:crypto";
import { mkdir, open, readdir, readFile, rename, rm } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { lock } from "proper-lockfile";
import { FILES, filesOf, SEAT_FILE, seatFrom } from "./seat_files.js";
import type { SeatStore } from "./signing/protocol.js";
import { type SeatState, upgraded } from "./signing/seat.js";

// The wait outlasts the ten seconds after which a dead process's lock is taken over.
const LOCKING = { realpath: false, retries: { retries: 600, minTimeout: 5, maxTimeout: 50, randomize: true } };

/** The last piece of work under each lock, for all the clients of this process. */
const queues = new Map<string, Promise<unknown>>();

const idOf = (data: string | Buffer) => createHash("sha256").update(data).digest("hex").slice(0, 16);

export function folderStore(given: string): SeatStore {
  const root = resolve(given);
  return {
    async change(matchId, work) {
      // No match has such an id, so the server will refuse the call.
      if (!/^[\w-]{1,64}$/.test(matchId)) return work([]);
      const [match, olderFile] = [join(root, matchId), join(root, `${matchId}.json`)];
      return locked(olderFile, async (requireLock) => {
        const stored = await seatsIn(match);
        const before = new Map(
          [...stored].map(([folder, seat]) => [folder, filesOf(seat).map((file) => JSON.stringify(file))]),
        );
        // Version 1.1 of this client kept all of a match's seats in one file.
        const older: SeatState[] | undefined = await read(olderFile);
        const folderOf = ({ publicKey }: SeatState) => join(match, idOf(Buffer.from(publicKey, "hex")));
        const seats = [
          ...stored.values(),
          ...(older ?? []).map(upgraded).filter((seat) => !stored.has(folderOf(seat))),
        ];
        const result = await work(seats);
        requireLock();
        for (const seat of seats) {
          const folder = folderOf(seat);
          for (const [index, file] of filesOf(seat).entries()) {
            if (file && JSON.stringify(file) !== before.get(folder)?.[index])
              await replace(join(folder, FILES[index]), file);
          }
          if (!before.delete(folder)) await Promise.all([sync(match), sync(root)]);
        }
        for (const gone of [...before.keys(), ...(older ? [olderFile] : [])]) await rm(gone, { recursive: true });
        return result;
      });
    },
    pin(server) {
      const place = join(root, "servers", `${idOf(server)}.json`);
      return {
        place: `the key that is pinned in ${place}`,
        read: async () => (await read(place)) ?? [],
        write: (keys) => locked(place, () => replace(place, keys)),
      };
    },
  };
}

async function seatsIn(match: string): Promise<Map<string, SeatState>> {
  const seats = new Map<string, SeatState>();
  for (const name of ((await readdir(match).catch(ifMissing)) ?? []).sort()) {
    const files = await Promise.all(FILES.map((file) => read(join(match, name, file))));
    if (!files.at(-1)) continue;
    seats.set(
      join(match, name),
      await seatFrom(files).catch(() => Promise.reject(damaged(join(match, name, SEAT_FILE)))),
    );
  }
  return seats;
}

function locked<T>(name: string, work: (requireLock: () => void) => Promise<T>): Promise<T> {
  const working = (queues.get(name) ?? Promise.resolve()).then(async () => {
    await mkdir(dirname(name), { recursive: true, mode: 0o700 });
    let lost: Error | undefined;
    const release = await lock(name, { ...LOCKING, onCompromised: (error) => (lost = error) });
    try {
      return await work(() => {
        if (lost) throw lost;
      });
    } finally {
      if (!lost) await release();
    }
  });
  const settled = working.catch(() => {}).finally(() => queues.get(name) === settled && queues.delete(name));
  queues.set(name, settled);
  return working;
}

function ifMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT" && error.code !== "ENOTDIR") throw error;
}

const damaged = (file: string) =>
  new Error(
    `${file} is damaged. ${basename(file) === SEAT_FILE ? "Remove its folder, and ask for a new key." : "Remove it."}`,
  );

async function read(file: string): Promise<any> {
  const text = await readFile(file, "utf8").catch(ifMissing);
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    throw damaged(file);
  }
}

async function replace(file: string, content: unknown): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  const draft = await open(`${file}.new`, "w", 0o600);
  await draft
    .writeFile(`${JSON.stringify(content)}\n`)
    .then(() => draft.sync())
    .finally(() => draft.close());
  await rename(`${file}.new`, file);
  await sync(dirname(file));
}

async function sync(folder: string): Promise<void> {
  if (process.platform === "win32") return;
  const entries = await open(folder);
  await entries.sync().finally(() => entries.close());
}
