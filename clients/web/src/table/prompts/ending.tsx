// The end of a match: the ranking, the rematch, and the ways to look at it again.

import { MatchStatus, type Result, SeatStatus } from "@turnlog/client/browser";
import { Button } from "../../shared/dialogs";
import { openCheck, openViewer, saveRecord } from "../../shared/files";
import { locale, say } from "../../shared/words";
import { type At, Badge, namesOf, Prompt } from "../parts/common";
import { receiptFiles } from "./trust";

export function Ending({ table, result: { ranks, scores } }: At & { result: Result }) {
  const { connection, match } = table;
  const places = ranks.map((rank, index) => ({ rank, seat: index + 1 })).sort((one, other) => one.rank - other.rank);
  const tell = (error: unknown) => table.tell(error);
  return (
    <>
      <ol class="ranking">
        {places.map(({ rank, seat }) => (
          <li key={seat}>
            {rank}.
            <Badge table={table} seat={seat} />
            <bdi>{table.nameOf(seat)}</bdi>
            {scores.length > 0 && (
              <span class="score" title={say("Score")}>
                {scores[seat - 1].toLocaleString(locale)}
              </span>
            )}
          </li>
        ))}
      </ol>
      {table.rematch.isAllowed && (
        <fieldset id="rematch" disabled={table.rematch.isBusy}>
          <RematchOffer table={table} />
        </fieldset>
      )}
      <div class="row answers">
        <Button onClick={() => openViewer(connection, match)}>{say("Watch the replay")}</Button>
        <Button onClick={() => openCheck(connection, match, receiptFiles(table.keys)).catch(tell)}>
          {say("Check the dice")}
        </Button>
        <Button onClick={() => saveRecord(connection, match).catch(tell)}>{say("Save the record")}</Button>
      </div>
      <p class="muted">{say("With the record, anyone can check every move and every die.")}</p>
    </>
  );
}

function RematchOffer({ table }: At) {
  const { rematch, seat } = table;
  const own = seat && rematch.seatOf(seat);
  const [accepted, awaited, declined] = [SeatStatus.PLAYER, SeatStatus.RESERVED, undefined].map((status) =>
    rematch.seatsThatAre(status),
  );
  const button = (label: string, onClick: () => void) => (
    <Button key={label} class="primary" onClick={onClick}>
      {label}
    </Button>
  );
  const go = button(say("Go to the rematch"), () => rematch.go());
  if (!rematch.match || (own?.status === SeatStatus.RESERVED && !accepted.length && !rematch.match.result)) {
    return button(say("Offer a rematch"), () => rematch.accept());
  }
  if (!own) return <Prompt text={say("You are not in the rematch.")} />;
  if (rematch.match.status !== MatchStatus.LOBBY) {
    return own.status === SeatStatus.RESERVED ? <Prompt text={say("You are not in the rematch.")} /> : go;
  }
  if (own.status === SeatStatus.RESERVED) {
    return (
      <Prompt text={say("A rematch is offered by {names}.", namesOf(table, accepted))}>
        <div class="row">
          {button(say("Accept the rematch"), () => rematch.accept())}
          <Button onClick={() => rematch.decline()}>{say("Decline")}</Button>
        </div>
      </Prompt>
    );
  }
  const news = [
    declined.length && say("The rematch was declined by {names}.", namesOf(table, declined)),
    awaited.length && say("Waiting for {names} to accept the rematch.", namesOf(table, awaited)),
  ];
  // At its own table, a rematch can be started with those who came.
  const couldStart = rematch.match.seats.length - declined.length - awaited.length >= table.game.minSeats;
  const isPending = awaited.length > 0 && !rematch.isAwaited;
  return <Prompt text={news.filter(Boolean).join(" ")}>{(couldStart || isPending) && go}</Prompt>;
}
