// Taking a seat, starting the match, and starting it again after a start that waited in vain.

import { Role, type Seat } from "@turnlog/client/browser";
import { useEffect, useState } from "preact/hooks";
import { Button } from "../../shared/dialogs";
import { LONGEST_NAME } from "../../shared/names";
import { lengthOfTime, millis } from "../../shared/time";
import { say } from "../../shared/words";
import { type At, namesOf, Prompt, useTime } from "../parts/common";
import { isTaken } from "../state/rematch";
import { needsBetterBrowser } from "./trust";

const numbers = (seats: Seat[]) => seats.map(({ seat }) => seat);

export function Lobby({ table }: At) {
  if (table.caller.role === Role.INVITATION) return <Joining table={table} />;
  const isLacking = table.lacksKey(table.view.seat);
  if (isLacking && !table.canSign) return <Prompt text={needsBetterBrowser()} />;
  return (
    <>
      {table.hasReopened && <Reopened table={table} isLacking={isLacking} />}
      {!isLacking && <Starting table={table} />}
    </>
  );
}

function Joining({ table }: At) {
  const { invitation, caller, match } = table;
  const [isBusy, setBusy] = useState(false);
  useEffect(() => addEventListener("storage", () => invitation.seatToken && location.reload()), []);
  const join = async (event: Event) => {
    event.preventDefault();
    const name = String(new FormData(event.target as HTMLFormElement).get("name") ?? "");
    setBusy(true);
    try {
      await invitation.join(match, name.trim() || name);
      location.reload();
    } catch (error) {
      setBusy(false);
      table.tell(error);
    }
  };
  if (match.terms?.signedPlay && !table.canSign) return <Prompt text={needsBetterBrowser()} />;
  return (
    <form onSubmit={join}>
      {!caller.playerId && (
        <label>
          <span>{say("Your name")}</span>
          <input name="name" required maxLength={LONGEST_NAME} autocomplete="nickname" />
        </label>
      )}
      <button type="submit" class="primary" disabled={isBusy}>
        {say("Take a seat")}
      </button>
    </form>
  );
}

function Reopened({ table, isLacking }: At & { isLacking: boolean }) {
  const { match, view } = table;
  const [isBusy, setBusy] = useState(false);
  if (!match.seats.some(({ needsKey }) => needsKey)) return null;
  const absent = numbers(match.seats.filter(({ missedStart }) => missedStart));
  let what = say("The first start was given up.");
  if (absent.includes(view.seat))
    what = say("The match could not start, because the server did not hear from this page in time.");
  else if (absent.length) {
    what = say(
      "The match could not start, because the server did not hear from {names} in time.",
      namesOf(table, absent),
    );
  }
  const agree = async () => {
    setBusy(true);
    await table.enrol().catch((error) => table.tell(error));
    setBusy(false);
  };
  return (
    <Prompt text={what}>
      <p class="muted">
        {say(
          "The operator may have seen how that start would have gone. A second start has fresh dice, and there is no third.",
        )}
      </p>
      {isLacking && (
        <Button class="primary" disabled={isBusy} onClick={agree}>
          {say("Agree to another start")}
        </Button>
      )}
    </Prompt>
  );
}

function Starting({ table }: At) {
  const { match, game, view } = table;
  const wait = millis(view.mayStartTime) - useTime(table);
  if (!view.mayStart && !view.mayStartTime) return null;
  if (!view.mayStart && wait > 0) {
    const values = { name: table.nameOf(match.terms?.hostSeat ?? 0), time: lengthOfTime(wait) };
    return <p>{say("{name} starts the match. If nothing happens for {time}, you can.", values)}</p>;
  }
  const absent = numbers(match.seats.filter(({ missedStart }) => missedStart));
  const staying = numbers(match.seats.filter(({ status, missedStart }) => isTaken(status) && !missedStart));
  const unready = staying.filter((seat) => table.lacksKey(seat));
  if (unready.length) return <p>{say("You can start once {names} can play.", namesOf(table, unready))}</p>;
  if (staying.length < game.minSeats)
    return <p>{say("You can start once {count} seats are taken.", { count: game.minSeats })}</p>;
  const dropOpenSeats = staying.length < match.seats.length;
  let label = say("Start the match");
  if (absent.length) label = say("Start without {names}", namesOf(table, absent));
  else if (dropOpenSeats)
    label = say("Start with {taken} of {seats}", { taken: staying.length, seats: match.seats.length });
  return (
    <Button key={label} class="primary" onClick={() => table.send("startMatch", { dropOpenSeats })}>
      {label}
    </Button>
  );
}
