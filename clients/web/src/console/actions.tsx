// Whatever the token's role may do to a match.

import { type Match, MatchStatus, SeatStatus } from "@turnlog/client/browser";
import { downloadZip } from "client-zip";
import type { ComponentChild } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Connection } from "../shared/connection";
import { Button } from "../shared/dialogs";
import { download, openViewer, publicKeys, saveRecord, stemOf } from "../shared/files";
import { say } from "../shared/words";
import { ForkForm, KeyForm, NoteForm, RulingForm, TimeForm } from "./changes";
import { linksTo } from "./links";
import type { Session } from "./main";
import { ErrorLine } from "./widgets";

/** The seat's own page, with its refusals, and what it takes to check the match. They hold nobody else's secrets. */
async function saveForPlayer(connection: Connection, match: Match, seat: number): Promise<void> {
  const request = { matchId: match.matchId, seat };
  const { client } = connection;
  const [page, record, keys] = await Promise.all([
    client.replayPage(request),
    client.exportRecord(request),
    publicKeys(connection),
  ]);
  const files = { [`${stemOf(match)}.html`]: page, [`${stemOf(match)}.jsonl`]: record, "public.key": keys };
  const archive = downloadZip(Object.entries(files).map(([name, input]) => ({ name, input })));
  download(`${stemOf(match)}-seat-${seat}.zip`, await archive.blob());
}

interface Props {
  session: Session;
  match: Match;
  /** The entry that the address names, or 0. */
  seq: number;
  onChanged: (match: Match) => void;
}

/** The RPC that it needs, whether it applies, its label, and what it does. That may give a panel to show. */
type Action = [string, unknown, string, () => unknown];

export function Actions({ session: { connection, caller }, match, seq, onChanged }: Props) {
  const [{ panel, error, count = 0 }, setShown] = useState<{ panel?: ComponentChild; error?: unknown; count?: number }>(
    {},
  );
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => holder.current?.querySelector<HTMLElement>("input, a")?.focus(), [panel]);
  const [{ client }, { matchId, status, seats, result }] = [connection, match];
  const change = async (call: Promise<{ match?: Match }>) => onChanged((await call).match ?? match);
  const form = { client, match, change };
  const [inLobby, isRunning, isPaused] = [MatchStatus.LOBBY, MatchStatus.RUNNING, MatchStatus.PAUSED].map(
    (each) => status === each,
  );
  const seesAll = caller.rpcs.includes("ListRefusals");
  const decidesRestore = match.restorePause && seesAll;
  const dropOpenSeats = seats.some(
    (seat) => seat.missedStart || [SeatStatus.OPEN, SeatStatus.RESERVED].includes(seat.status),
  );
  const hasKeys = seats.some(({ publicKey }) => publicKey.length);
  const forPlayers = seats
    .filter(({ playerSeq }) => playerSeq)
    .map(
      ({ seat }): Action => [
        "ListRefusals",
        !inLobby,
        say("Page and record for seat {seat}", { seat }),
        () => saveForPlayer(connection, match, seat),
      ],
    );
  const actions: Action[] = [
    [
      "ExportRecord",
      true,
      seq ? say("Open entry {seq} in the viewer", { seq }) : say("Open in the viewer"),
      () => openViewer(connection, match, seq),
    ],
    [
      "ListRefusals",
      isRunning || isPaused,
      say("View with every secret"),
      () => openViewer(connection, match, seq, true),
    ],
    ["ExportRecord", true, say("Export the record"), () => saveRecord(connection, match)],
    ...forPlayers,
    ["CreateToken", true, say("Links to the table"), () => linksTo(client, match)],
    ["StartMatch", inLobby, say("Start"), () => change(client.startMatch({ matchId, dropOpenSeats }))],
    ["PauseMatch", isRunning, say("Pause…"), () => <NoteForm {...form} label={say("Pause")} rpc="pauseMatch" />],
    ["ResumeMatch", isPaused && !match.restorePause, say("Resume"), () => change(client.resumeMatch({ matchId }))],
    [
      "ResumeMatch",
      decidesRestore,
      say("Play on with fresh dice"),
      () => change(client.forkMatch({ matchId, afterRestore: true })),
    ],
    ["ResumeMatch", decidesRestore, say("Resume with the old dice"), () => change(client.resumeMatch({ matchId }))],
    ["GiveTime", match.terms?.clock && (isRunning || isPaused), say("Give time…"), () => <TimeForm {...form} />],
    [
      "AbortMatch",
      !result,
      say("Call off…"),
      () => <NoteForm {...form} label={say("Call the match off")} rpc="abortMatch" />,
    ],
    ["ReplaceKey", hasKeys && !inLobby && !result, say("Replace a key…"), () => <KeyForm {...form} />],
    ["RecordRuling", result, say("Rule…"), () => <RulingForm {...form} />],
    ["ResumeMatch", result, say("Play on from an entry…"), () => <ForkForm {...form} seq={seq} samePlayers />],
    ["ForkMatch", result, say("Fork…"), () => <ForkForm {...form} seq={seq} />],
  ];
  const run = async ({ detail }: MouseEvent, work: Action[3]) => {
    if (detail > 1) return;
    try {
      setShown({ panel: (await work()) as ComponentChild, count: count + 1 });
    } catch (error) {
      setShown({ error });
    }
  };
  return (
    <>
      <div class="row">
        {actions
          .filter(([rpc, applies]) => applies && caller.rpcs.includes(rpc))
          .map(([, , label, work]) => (
            <Button key={label} onClick={(event) => run(event, work)}>
              {label}
            </Button>
          ))}
      </div>
      <ErrorLine error={error} />
      <div key={count} ref={holder} class="stack">
        {panel}
      </div>
    </>
  );
}
