// Starting a match, and starting it again after a start that waited in vain.

import { button, el } from "../lib/dom.js";
import { listing, say } from "../lib/words.js";
import { needsBetterBrowser, ownKey } from "./trust.js";

export const hasReopened = ({ keys, match }) => keys.some((key) => key.wasReopened) || match.seats.some((seat) => seat.missedStart);

export function lacksKey({ keys, match }, number) {
  const seat = match.seats[number - 1];
  const isOpen = match.status === "MATCH_STATUS_LOBBY" && !match.seats.some(({ owesLink }) => owesLink);
  const wantsKeys = match.terms.signedPlay || seat?.needsKey;
  return Boolean(isOpen && wantsKeys && seat?.status === "SEAT_STATUS_PLAYER" && !seat.publicKey && !ownKey(keys, number));
}

export function lobby(table) {
  if (table.view.status !== "MATCH_STATUS_LOBBY") return null;
  const isLacking = lacksKey(table, table.view.seat);
  if (isLacking && !table.signer.isAble) return el("p.prompt", needsBetterBrowser());
  return [hasReopened(table) && reopened(table, isLacking), table.view.mayStart && !isLacking && starting(table)];
}

function reopened({ match, view, nameOf, enrol, refuse }, isLacking) {
  if (!match.seats.some(({ needsKey }) => needsKey)) return null;
  const absent = match.seats.filter(({ missedStart }) => missedStart).map(({ seat }) => seat);
  const what = absent.includes(view.seat)
    ? say("The match could not start, because the server did not hear from this page in time.")
    : absent.length
      ? say("The match could not start, because the server did not hear from {names} in time.", { names: listing(absent.map(nameOf)) })
      : say("The first start was given up.");
  const agree = (event) => {
    event.target.disabled = true;
    enrol().catch(refuse).finally(() => (event.target.disabled = false));
  };
  return el(
    "div.prompt",
    el("p", what),
    el("p.muted", say("The operator may have seen how that start would have gone. A second start has fresh dice, and there is no third.")),
    isLacking && button(say("Agree to another start"), agree, "primary"),
  );
}

function starting({ match, game, send, nameOf }) {
  const names = (seats) => listing(seats.map(({ seat }) => nameOf(seat)));
  const absent = match.seats.filter(({ missedStart }) => missedStart);
  const staying = match.seats.filter(({ status, missedStart }) => /PLAYER|BOT/.test(status) && !missedStart);
  const unready = staying.filter((seat) => seat.status === "SEAT_STATUS_PLAYER" && !seat.publicKey && (seat.needsKey || match.terms.signedPlay));
  if (unready.length) return el("p", say("You can start once {names} can play.", { names: names(unready) }));
  if (staying.length < game.minSeats) return el("p", say("You can start once {count} seats are taken.", { count: game.minSeats }));
  const dropOpenSeats = staying.length < match.seats.length;
  const label = absent.length
    ? say("Start without {names}", { names: names(absent) })
    : dropOpenSeats
      ? say("Start with {taken} of {seats}", { taken: staying.length, seats: match.seats.length })
      : say("Start the match");
  return button(label, () => send("StartMatch", { dropOpenSeats }), "primary");
}
