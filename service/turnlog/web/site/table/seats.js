// Who sits where, who is awaited, and their clocks.

import { byId, el, fill } from "../lib/dom.js";
import { asRead, isGuest, nameIn } from "../lib/names.js";
import { lengthOfTime, say } from "../lib/words.js";
import { markerOf } from "./board.js";
import { factsOf } from "./cards.js";
import { awayUntil, vacationLeft } from "./slow_play.js";

const COLOURS = ["#c0392b", "#1f63b5", "#1e7d45", "#a86400", "#7b3fa0", "#0b7a80", "#b83280", "#4a5560"];
const SHORT_MILLIS = 10_000;

export function namesOf(match) {
  const names = match.seats.map(({ seat, playerId = "", bot }) => nameIn(playerId) || (bot ? say("Bot {seat}", { seat }) : ""));
  const isShared = (name) => name && names.filter((other) => asRead(other) === asRead(name)).length > 1;
  return names.map((name, index) => (isShared(name) ? `${name} (${index + 1})` : name));
}

// The seat's piece, or its number before the start.
export function badge({ board }, seat) {
  const marker = board.panels.get(seat)?.marker;
  const node = el("span.badge", { ariaHidden: "true" }, marker ? markerOf(marker) : String(seat));
  if (!marker) node.style.backgroundColor = COLOURS[(seat - 1) % COLOURS.length];
  return node;
}

// In the games with deeds.
export const isBankrupt = ({ state = {} }, seat) => Object.values(state).some((game) => game.common?.players?.[seat - 1]?.bankruptcy);

function remarks(table, seat, decision) {
  const { view } = table;
  const [until, time] = [awayUntil(table, seat.seat), !seat.bot && vacationLeft(view, seat.seat)];
  const timeouts = view.clocks?.[seat.seat - 1]?.timeouts;
  return [
    seat.seat === view.seat && say("you"),
    { SEAT_STATUS_OPEN: say("open"), SEAT_STATUS_RESERVED: say("invited"), SEAT_STATUS_VACATED: say("left") }[seat.status],
    isGuest(seat.playerId) && say("guest"),
    seat.bot && seat.playerId && say("a bot is playing"),
    view.resignedSeats?.includes(seat.seat) && say("resigned"),
    decision && !decision.forced && say("to move"),
    until && say("away until {until}", { until }),
    time && say("{time} of vacation left", { time }),
    timeouts && say("{count:# timeout|# timeouts}", { count: timeouts }),
  ].filter(Boolean);
}

export function showSeats(table) {
  const { match, view } = table;
  const rows = match.seats.map((seat) => {
    const decision = view.awaited?.find((awaited) => awaited.seat === seat.seat);
    const bank = seat.bot ? 0 : parseFloat(view.clocks?.[seat.seat - 1]?.bank ?? 0);
    const clock = el("span.clock", bank > 0 && lengthOfTime(bank * 1000));
    if (decision?.deadline) clock.dataset.deadline = Date.parse(decision.deadline);
    const isHost = seat.seat === match.terms.hostSeat && view.status === "MATCH_STATUS_LOBBY";
    const team = (match.teams ?? []).findIndex(({ seats }) => seats.includes(seat.seat)) + 1;
    const notes = [team && say("team {team}", { team }), ...remarks(table, seat, decision), isHost && say("host")].filter(Boolean).join(", ");
    const name = el("bdi.name", table.nameOf(seat.seat));
    const row = el("li", badge(table, seat.seat), name, el("span.muted", notes), clock, factsOf(table.board.panels.get(seat.seat)?.facts));
    row.classList.toggle("awaited", Boolean(decision));
    row.classList.toggle("gone", Boolean(view.resignedSeats?.includes(seat.seat)));
    return row;
  });
  fill(byId("seats"), rows);
  runClocks(table.serverTime());
}

export function runClocks(now) {
  for (const clock of document.querySelectorAll("[data-deadline]")) {
    const left = Math.max(0, clock.dataset.deadline - now);
    clock.textContent = lengthOfTime(left);
    clock.classList.toggle("short", left < SHORT_MILLIS);
  }
}
