// Who sits where, what each has, who is awaited, and their clocks.

import { MatchStatus, type Seat, SeatStatus } from "@turnlog/client/browser";
import { useState } from "preact/hooks";
import { isGuest } from "../../shared/names";
import { lengthOfTime, millis, when } from "../../shared/time";
import { say } from "../../shared/words";
import { AMOUNT } from "../state/scene";
import type { Table } from "../state/table";
import { type At, Badge, Facts, useTime } from "./common";

const SHORT_MILLIS = 10_000;

/** In the games with deeds. */
export function isBankrupt({ view: { state } }: Table, seat: number): boolean {
  const game = state?.game;
  const common = game?.case === "monopoly" || game?.case === "monopolySpace" ? game.value.common : undefined;
  return Boolean(common?.players[seat - 1]?.bankruptcy);
}

/** When the seat's vacation runs out, in words, if it is away. */
export function awayUntil({ view, connection }: Table, seat: number): string {
  const until = millis(view.clocks[seat - 1]?.awayUntil);
  const isAway = !view.result && until && (until > connection.now() || view.status === MatchStatus.PAUSED);
  return isAway ? when(until) : "";
}

export function vacationLeft({ view }: Table, seat: number): string {
  const left = millis(view.clocks[seat - 1]?.vacation);
  return left > 0 && !view.result ? lengthOfTime(left) : "";
}

function remarksOn(table: Table, { seat, status, playerId, bot }: Seat): string {
  const { view, match } = table;
  const [until, time] = [awayUntil(table, seat), !bot && vacationLeft(table, seat)];
  const team = match.teams.findIndex(({ seats }) => seats.includes(seat)) + 1;
  const timeouts = view.clocks[seat - 1]?.timeouts;
  const statuses: Partial<Record<SeatStatus, string>> = {
    [SeatStatus.OPEN]: say("open"),
    [SeatStatus.RESERVED]: say("invited"),
    [SeatStatus.VACATED]: say("left"),
  };
  const remarks = [
    team && say("team {team}", { team }),
    seat === view.seat && say("you"),
    statuses[status],
    isGuest(playerId) && say("guest"),
    bot && playerId && say("a bot is playing"),
    view.resignedSeats.includes(seat) ? say("resigned") : isBankrupt(table, seat) && say("bankrupt"),
    until && say("away until {until}", { until }),
    time && say("{time} of vacation left", { time }),
    timeouts && say("{count:# timeout|# timeouts}", { count: timeouts }),
    seat === match.terms?.hostSeat && view.status === MatchStatus.LOBBY && say("host"),
  ];
  return remarks.filter(Boolean).join(", ");
}

function Countdown({ table, deadline }: At & { deadline: number }) {
  const left = Math.max(0, deadline - useTime(table));
  return (
    <span class={left < SHORT_MILLIS ? "clock short" : "clock"} role="timer">
      {lengthOfTime(left)}
    </span>
  );
}

function Panel({ table, seat }: At & { seat: Seat }) {
  const { view, scene } = table;
  const decision = view.awaited.find((awaited) => awaited.seat === seat.seat);
  const bank = seat.bot ? 0 : millis(view.clocks[seat.seat - 1]?.bank);
  const facts = scene.panels.get(seat.seat)?.facts ?? [];
  const first = AMOUNT.test(facts[0]?.value ?? "") ? facts[0] : undefined;
  const others = facts.filter((fact) => fact !== first && fact.value !== "0");
  const gain = scene.gains.get(seat.seat);
  const isOut = view.resignedSeats.includes(seat.seat) || isBankrupt(table, seat.seat);
  return (
    <li class={decision ? "awaited" : isOut ? "gone" : ""}>
      <div class="who">
        <Badge table={table} seat={seat.seat} />
        <bdi class="name">{table.nameOf(seat.seat)}</bdi>
        <span class="muted remarks">{remarksOn(table, seat)}</span>
        {decision && !decision.forced && <span class="unseen">{say("to move")}</span>}
        {decision?.deadline ? (
          <Countdown table={table} deadline={millis(decision.deadline)} />
        ) : (
          bank > 0 && <span class="clock">{lengthOfTime(bank)}</span>
        )}
      </div>
      {first && (
        <p class={/^\d/.test(first.value) ? "purse" : "purse signed"}>
          <span class="muted">{first.label}</span> <strong>{first.value}</strong>
          {gain && (
            <span key={String(gain.seq)} class={gain.text.startsWith("+") ? "gain" : "gain loss"} aria-hidden="true">
              {gain.text}
            </span>
          )}
        </p>
      )}
      <Facts facts={others} />
    </li>
  );
}

export function Seats({ table }: At) {
  const [isOpen, setOpen] = useState(false);
  return (
    <section id="players" class={isOpen ? "card open" : "card"} aria-label={say("The players")}>
      <ol id="seats">
        {table.match.seats.map((seat) => (
          <Panel key={seat.seat} table={table} seat={seat} />
        ))}
      </ol>
      <button
        type="button"
        class="unfold"
        aria-label={say("What each player has")}
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      />
    </section>
  );
}
