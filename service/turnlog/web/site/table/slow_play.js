// What a player of a slow game may ask for: a vacation, and forced moves.

import { button, el } from "../lib/dom.js";
import { lengthOfTime, locale, say } from "../lib/words.js";

// When the seat's vacation runs out, in words, if it is away.
export function awayUntil({ view, serverTime }, seat) {
  const until = Date.parse(view.clocks?.[seat - 1]?.awayUntil);
  const isAway = !view.result && until && (until > serverTime() || view.status === "MATCH_STATUS_PAUSED");
  return isAway ? new Date(until).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" }) : "";
}

export function vacationLeft(view, seat) {
  const seconds = parseFloat(view.clocks?.[seat - 1]?.vacation);
  return seconds > 0 && !view.result ? lengthOfTime(seconds * 1000) : "";
}

export function comingBack(table) {
  const until = awayUntil(table, table.view.seat);
  if (!until || table.isHandedOver) return null;
  const text = say("You are on vacation until {until}, and your clock stands. A move also ends it.", { until });
  return el("div.prompt", el("p", text), button(say("Come back"), () => table.send("SetVacation", { away: false }), "primary"));
}

export function slowPlay({ view, match, send }) {
  const enabled = !view.forcedMoves;
  const label = enabled ? say("Make forced moves for me") : say("Stop making forced moves");
  const title = say("The referee sends your answer whenever there is only one, such as a roll or the end of a turn.");
  return [
    vacationLeft(view, view.seat) && button(say("Go on vacation"), () => send("SetVacation", { away: true })),
    !match.seats[view.seat - 1].publicKey && Object.assign(button(label, () => send("SetForcedMoves", { enabled })), { title }),
  ];
}
