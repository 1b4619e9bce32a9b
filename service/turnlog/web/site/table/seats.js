// Who sits where, who is awaited, and their clocks.

import { byId, el, fill } from "../lib/dom.js";
import { asRead, nameIn } from "../lib/names.js";
import { amount, say } from "../lib/words.js";
import { markerOf } from "./board.js";
import { factsOf } from "./cards.js";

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

function remarks(seat, view, isAwaited) {
  const timeouts = view.clocks?.[seat.seat - 1]?.timeouts;
  return [
    seat.seat === view.seat && say("you"),
    { SEAT_STATUS_OPEN: say("open"), SEAT_STATUS_RESERVED: say("invited"), SEAT_STATUS_VACATED: say("left") }[seat.status],
    seat.bot && seat.playerId && say("a bot is playing"),
    view.resignedSeats?.includes(seat.seat) && say("resigned"),
    isAwaited && say("to move"),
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
    const notes = [team && say("team {team}", { team }), ...remarks(seat, view, decision), isHost && say("host")].filter(Boolean).join(", ");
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

function lengthOfTime(millis) {
  const seconds = Math.ceil(millis / 1000);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  if (hours >= 48) return amount(Math.floor(hours / 24), "day");
  return hours ? `${amount(hours, "hour", "short")} ${amount(minutes, "minute", "short")}` : `${minutes}:${String(seconds % 60).padStart(2, "0")}`;
}
