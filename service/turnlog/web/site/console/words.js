// A match's facts in words.

import { listing } from "../lib/dom.js";
import { plain } from "../lib/names.js";

export const STATUSES = {
  MATCH_STATUS_LOBBY: "In the lobby",
  MATCH_STATUS_RUNNING: "Running",
  MATCH_STATUS_PAUSED: "Paused",
  MATCH_STATUS_ENDED: "Ended",
  MATCH_STATUS_ABORTED: "Called off",
};

// Each id is isolated, so that none can reorder the text around it.
const isolated = (text) => `\u2068${plain(text)}\u2069`;

export function holder({ playerId, bot, status }) {
  if (playerId) return isolated(playerId) + (bot ? " (a bot plays)" : "");
  return bot ? "a bot" : status === "SEAT_STATUS_OPEN" ? "open" : "erased";
}

export const when = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

function ago(time) {
  const seconds = Math.max(0, Math.round((Date.now() - Date.parse(time)) / 1000));
  const [size, unit] = [[86_400, "day"], [3600, "hour"], [60, "minute"]].find(([s]) => seconds >= 2 * s) ?? [1, "second"];
  return Math.round(seconds / size).toLocaleString("en", { style: "unit", unit, unitDisplay: "long" });
}

// Who is awaited and for how long, or how the match ended.
export function standing({ awaited = [], seats, result, updateTime }) {
  const who = (seat) => `seat ${seat}, ${holder(seats[seat - 1])}`;
  if (result) return result.winners ? `Won by ${listing(result.winners.map(who))}` : `No winner (${result.rule})`;
  const waits = awaited.map(({ seat, clockStartTime }) => `${who(seat)}, for ${ago(clockStartTime ?? updateTime)}`);
  return waits.length ? `Waiting for ${waits.join("; ")}` : "";
}

export const labelsOf = (match) =>
  Object.entries(match.labels ?? {}).map(([key, value]) => `${key}=${isolated(value)}`).join(", ");
