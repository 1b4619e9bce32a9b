// A match's facts in words.

import { plain } from "../lib/names.js";
import { amount, lengthOfTime, listing, locale, say } from "../lib/words.js";

export const STATUSES = {
  MATCH_STATUS_LOBBY: say("In the lobby"),
  MATCH_STATUS_RUNNING: say("Running"),
  MATCH_STATUS_PAUSED: say("Paused"),
  MATCH_STATUS_ENDED: say("Ended"),
  MATCH_STATUS_ABORTED: say("Called off"),
};

// Each id is isolated, so that none can reorder the text around it.
const isolated = (text) => `\u2068${plain(text)}\u2069`;

export function holder({ playerId, bot, status }) {
  if (playerId) return bot ? say("{name} (a bot plays)", { name: isolated(playerId) }) : isolated(playerId);
  return bot ? say("a bot") : status === "SEAT_STATUS_OPEN" ? say("open") : say("erased");
}

export const when = (time) =>
  new Date(time).toLocaleString(locale === "en" ? undefined : locale, { dateStyle: "medium", timeStyle: "long" });

function ago(time) {
  const seconds = Math.max(0, Math.round((Date.now() - Date.parse(time)) / 1000));
  const [size, unit] = [[86_400, "day"], [3600, "hour"], [60, "minute"]].find(([s]) => seconds >= 2 * s) ?? [1, "second"];
  return amount(Math.round(seconds / size), unit);
}

// Who is awaited and for how long, or how the match ended.
export function standing({ awaited = [], seats, result, updateTime }) {
  const who = (seat) => say("seat {seat}, {holder}", { seat, holder: holder(seats[seat - 1]) });
  if (result) return result.winners ? say("Won by {names}", { names: listing(result.winners.map(who)) }) : say("No winner ({rule})", result);
  const waits = awaited.map(({ seat, clockStartTime }) => say("{who}, for {time}", { who: who(seat), time: ago(clockStartTime ?? updateTime) }));
  return waits.length ? say("Waiting for {names}", { names: waits.join("; ") }) : "";
}

export function clockOf({ clock = {} }) {
  const length = (duration) => ({ time: lengthOfTime(parseFloat(duration) * 1000) });
  const parts = [
    parseFloat(clock.perDecision) && say("{time} a move", length(clock.perDecision)),
    parseFloat(clock.perTurn) && say("{time} a turn", length(clock.perTurn)),
    parseFloat(clock.bank) && say("a bank of {time}", length(clock.bank)),
    parseFloat(clock.increment) && say("an increment of {time}", length(clock.increment)),
    parseFloat(clock.vacation) && say("a vacation of {time}", length(clock.vacation)),
  ];
  return listing(parts.filter(Boolean));
}

export const labelsOf = (match) =>
  Object.entries(match.labels ?? {}).map(([key, value]) => `${key}=${isolated(value)}`).join(", ");
