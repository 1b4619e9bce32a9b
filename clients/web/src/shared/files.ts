// A match's record, and the pages that replay and check it.

import type { Match } from "@turnlog/client/browser";
import type { Given } from "../check/given";
import type { Connection } from "./connection";
import { fragment, pathTo } from "./storage";

export function download(name: string, content: Blob | string | Uint8Array): void {
  const href = URL.createObjectURL(new Blob([content as BlobPart]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const stemOf = ({ game, matchId }: Match) => `${game}-${matchId.slice(0, 8)}`;

export async function saveRecord({ client }: Connection, match: Match): Promise<void> {
  download(`${stemOf(match)}.jsonl`, await client.exportRecord({ matchId: match.matchId }));
}

/** The text of the server's public.key. */
export async function publicKeys({ client }: Connection): Promise<string> {
  return (await client.getPublicKeys({})).keys.map(({ pem }) => pem).join("");
}

export function openViewer({ token, server }: Connection, { matchId }: Match, seq = 0, referee = false): void {
  window.open(
    `${pathTo("viewer")}${fragment({ match: matchId, referee: referee && 1, seq, token, server })}`,
    "_blank",
    "noopener",
  );
}

/** The checking page may make no request, so it says when it is ready, and is handed the files. */
export async function openCheck(connection: Connection, match: Match, receipts: File[]): Promise<void> {
  const tab = window.open(pathTo("check"));
  const ready = new Promise<void>((resolve) => {
    addEventListener("message", ({ source }) => source === tab && resolve());
  });
  const [record, keys] = await Promise.all([
    connection.client.exportRecord({ matchId: match.matchId }),
    publicKeys(connection),
    ready,
  ]);
  const given: Given = {
    record: [new File([record as BlobPart], `${stemOf(match)}.jsonl`)],
    keys: [new File([keys], "public.key")],
    receipts,
  };
  tab?.postMessage(given, location.origin);
}
