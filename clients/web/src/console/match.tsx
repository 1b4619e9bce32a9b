// The match that the address names, as `#match=ID` or `#match=ID&seq=ENTRY`.

import type { Game, Match } from "@turnlog/client/browser";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "../shared/dialogs";
import { address, fragment } from "../shared/storage";
import { clockOf, optionsOf } from "../shared/terms";
import { millis, when } from "../shared/time";
import { listing, locale, say } from "../shared/words";
import { Actions } from "./actions";
import type { Session } from "./main";
import { ErrorLine } from "./widgets";
import { labelsOf, numbered, standing, statuses } from "./words";

function named() {
  const seq = Number(address().get("seq"));
  return {
    matchId: (!address().has("token") && address().get("match")) || "",
    seq: Number.isInteger(seq) && seq > 0 ? seq : 0,
  };
}

export function MatchDialog({ session, onChange }: { session: Session; onChange: () => void }) {
  const [{ matchId, seq }, setNamed] = useState(named);
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => addEventListener("hashchange", () => setNamed(named())), []);
  useLayoutEffect(() => {
    if (matchId) dialog.current?.showModal();
  }, [matchId]);
  const close = () => {
    history.replaceState(null, "", location.pathname);
    setNamed(named());
  };
  // Each match has a dialog of its own, so a slow answer about another has nowhere to show.
  return (
    matchId && (
      <dialog key={matchId} ref={dialog} class="match" aria-label={say("Match")} onCancel={close}>
        <Details session={session} matchId={matchId} seq={seq} onChange={onChange} onClose={close} />
      </dialog>
    )
  );
}

interface Props {
  session: Session;
  matchId: string;
  seq: number;
  onChange: () => void;
  onClose: () => void;
}

function Details({ session, matchId, seq, onChange, onClose }: Props) {
  const { client } = session.connection;
  const [{ match, game, error }, setKnown] = useState<{ match?: Match; game?: Game; error?: unknown }>({});
  useLayoutEffect(() => {
    const load = async () => {
      const { match } = await client.getMatch({ matchId });
      // A match outlasts its plug-in.
      const { game } = await client.getGame({ game: match?.game, locale }).catch(() => ({ game: undefined }));
      return { match, game };
    };
    load().then(setKnown, (error) => setKnown({ error }));
  }, []);
  const changed = (after: Match) => {
    if (after.matchId === matchId) setKnown({ match: after, game });
    else if (named().matchId === matchId) location.hash = fragment({ match: after.matchId });
    onChange();
  };
  return (
    <div class="stack">
      <div class="top">
        <h2>{match ? say("A match of {game}", { game: game?.name ?? match.game }) : say("Match")}</h2>
        <Button onClick={onClose}>{say("Close")}</Button>
      </div>
      <ErrorLine error={error} />
      {match && <Facts match={match} game={game} />}
      {match && <Actions key={String(match.seq)} session={session} match={match} seq={seq} onChanged={changed} />}
    </div>
  );
}

function Facts({ match, game }: { match: Match; game?: Game }) {
  const bySeat = (seat: number, value: string | bigint) => say("Seat {seat}: {value}", { seat, value });
  const deadlines = match.awaited.flatMap(({ seat, deadline }) =>
    deadline ? [bySeat(seat, when(millis(deadline), "long"))] : [],
  );
  const teams = match.teams.map(({ seats }) =>
    say("{count:Seat|Seats} {numbers}", { count: seats.length, numbers: listing(seats.map(String)) }),
  );
  const options =
    game && optionsOf(match, game).flatMap(([label, value, isDefault]) => (isDefault ? [] : `${label}: ${value}`));
  const facts: [string, string | string[] | undefined][] = [
    [say("Id"), match.matchId],
    [say("Namespace"), match.namespace],
    [say("Status"), say("{status}, at entry {seq}", { status: statuses().get(match.status) ?? "", seq: match.seq })],
    [say("Seats"), match.seats.map(numbered)],
    [say("Teams"), teams],
    [say("How it stands"), standing(match)],
    [say("Options"), options && (options.length ? options : say("The defaults"))],
    [say("Clock"), clockOf(match) || say("No clock")],
    [say("Deadlines"), deadlines],
    [say("Signed play"), match.terms?.signedPlay ? say("Yes") : ""],
    [say("Scores"), match.result?.scores.map((score, index) => bySeat(index + 1, score))],
    [say("Note"), match.note],
    [say("Created"), when(millis(match.createTime), "long")],
    [say("Last entry"), when(millis(match.updateTime), "long")],
    [say("Labels"), labelsOf(match)],
  ];
  return (
    <dl>
      {facts.map(([name, value]) => (value?.length ? [<dt>{name}</dt>, <dd>{[value].flat().join("\n")}</dd>] : null))}
      <dt>{say("Address")}</dt>
      <dd>
        <a href={location.href}>{location.href}</a>
      </dd>
    </dl>
  );
}
