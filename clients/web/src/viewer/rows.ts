// The timeline's rows of entries and refusals, and the search among them.

import { say } from "../shared/words";
import type { Refusal } from "./data";
import { dateAndTime, type Replay, seatName } from "./replay";

export interface Row {
  seq: number;
  lines: string[];
  /** What a search finds besides the lines. */
  hidden: string[];
  /** The seats that it was done by, or to. */
  seats: number[];
  time?: number;
  seat?: number;
  who?: string;
  kind?: "fault" | "ruling" | "refusal";
  flag?: string;
  searched?: string;
}

function entryRow(replay: Replay, seq: number): Row {
  const entry = replay.entry(seq);
  const bad = seq === replay.badSeq && ({ kind: "fault", flag: say("✕ Bad entry") } as const);
  if (!entry) return { seq, lines: [replay.data.verdict.fault?.text ?? ""], hidden: [], seats: [], ...bad };
  const { time, seat, who, sentences, remark } = entry;
  const lines = [...sentences.map(({ text }) => text), remark?.text].filter(Boolean);
  return {
    ...{ seq, time, seat, who },
    lines: lines.length ? lines : [say("Nothing to see in this view.")],
    hidden: [replay.playerIn(seat, seq), ...sentences.flatMap(({ rule, working }) => [rule, ...working.flat()])],
    seats: [seat, ...replay.changes(seq).map((change) => change.seat)],
    ...(remark?.ruling && { kind: "ruling", flag: say("Ruling") }),
    ...bad,
  };
}

function refusalRow(replay: Replay, { after, time, seat, command, message, rule, reason }: Refusal): Row {
  const lines = [command ? `${command}: ${message}` : message];
  const hidden = [rule, reason, replay.playerIn(seat, after)];
  return {
    seq: after,
    time,
    seat,
    who: seatName(seat),
    lines,
    hidden,
    seats: [seat],
    kind: "refusal",
    flag: say("Refused"),
  };
}

export const rowsAt = (replay: Replay, seq: number) => [
  entryRow(replay, seq),
  ...replay.refusals(seq).map((each) => refusalRow(replay, each)),
];

/** The entry that a search such as "57", "#57" or "entry 57" names, or 0. */
export const entryNamed = (query: string) => Number(query.trim().match(/^(?:entry\s*)?#?(\d+)$/i)?.[1] ?? 0);

/** "$1,500" is read as "$1500", in the rows and in the search alike. */
const folded = (text: string) => text.toLowerCase().replace(/(?<=\d),(?=\d{3}(?!\d))/g, "");

/** Each word must be found. One that ends in a digit must end there, so "MON-3" is not "MON-30". */
export function matcher(query: string): (row: Row) => boolean {
  if (entryNamed(query) && !/^\d/.test(query)) return (row) => row.seq === entryNamed(query);
  const words = folded(query).match(/seat \d+|\S+/g) ?? [];
  const patterns = words.map((word) => {
    const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    return new RegExp((/^\d/.test(word) ? "(?<!\\d)" : "") + literal + (/\d$/.test(word) ? "(?!\\d)" : ""));
  });
  return (row) =>
    patterns.every((pattern) => {
      const time = row.time === undefined ? "" : dateAndTime(row.time);
      row.searched ??= folded([row.seq, time, row.who, row.flag, ...row.lines, ...row.hidden].join("\n"));
      return pattern.test(row.searched);
    });
}
