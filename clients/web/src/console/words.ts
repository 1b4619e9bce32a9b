// A match's facts in words.

import { type Match, MatchStatus, type Seat, SeatStatus } from "@turnlog/client/browser";
import { plain } from "../shared/names";
import { amount, DAY, HOUR, MINUTE, millis } from "../shared/time";
import { isolated, listing, say } from "../shared/words";

export const statuses = () =>
  new Map([
    [MatchStatus.LOBBY, say("In the lobby")],
    [MatchStatus.RUNNING, say("Running")],
    [MatchStatus.PAUSED, say("Paused")],
    [MatchStatus.ENDED, say("Ended")],
    [MatchStatus.ABORTED, say("Called off")],
  ]);

export function holder({ playerId, bot, status }: Seat): string {
  const name = isolated(plain(playerId));
  if (playerId) return bot ? say("{name} (a bot plays)", { name }) : name;
  return bot ? say("a bot") : status === SeatStatus.OPEN ? say("open") : say("erased");
}

export const numbered = (seat: Seat) => `${seat.seat}. ${holder(seat)}`;

function ago(time: number): string {
  const length = Math.max(0, Date.now() - time);
  const units = Object.entries({ day: DAY, hour: HOUR, minute: MINUTE });
  const [unit, size] = units.find(([, each]) => length >= 2 * each) ?? ["second", 1000];
  return amount(Math.round(length / size), unit);
}

const who = ({ seats }: Match, seat: number) => say("seat {seat}, {holder}", { seat, holder: holder(seats[seat - 1]) });

export const wonBy = (match: Match, winners: number[]) =>
  say("Won by {names}", { names: listing(winners.map((seat) => who(match, seat))) });

/** Who is awaited and for how long, or how the match ended. */
export function standing(match: Match): string {
  const { awaited, result, updateTime } = match;
  if (result)
    return result.winners.length ? wonBy(match, result.winners) : say("No winner ({rule})", { rule: result.rule });
  const waits = awaited.map(({ seat, clockStartTime }) =>
    say("{who}, for {time}", { who: who(match, seat), time: ago(millis(clockStartTime ?? updateTime)) }),
  );
  return waits.length ? say("Waiting for {names}", { names: waits.join("; ") }) : "";
}

export const labelsOf = ({ labels }: Match) =>
  Object.entries(labels)
    .map(([key, value]) => `${key}=${isolated(plain(value))}`)
    .join(", ");
