// What service/turnlog/viewer puts in a page. Times are in milliseconds.

import type { Differences } from "./tracks";

export const [REFEREE, SPECTATOR] = [-1, 0];

export type Figure = [seat: number, name: string, value: number | string];
export type Sentence = [rule: string, text: string, working: [rule: string, text: string][]];

/** What each of a view's tracks holds for an entry. */
export interface Seen {
  told: Sentence;
  /** SVG shapes, or lines of text. They are the only markup, and the engine has escaped all text in them. */
  scene: string;
  figures: Figure;
  standing: number;
}

/** With the number of each of its tracks. */
export interface View extends Record<keyof Seen, number> {
  viewer: number;
  name: string;
}

export interface Refusal {
  after: number;
  time: number;
  seat: number;
  command: string;
  message: string;
  rule: string;
  reason: string;
}

export interface Remark {
  ruling: boolean;
  text: string;
}

export interface Tally {
  seat: number;
  counts: number[];
  words: string;
}

export interface Verdict {
  valid: boolean;
  trusted: boolean;
  headline: string;
  sections: [heading: string, lines: string[]][];
  fault: { seq: number; text: string } | null;
  dice: { answer: string; why: string[]; note: string; tallies: Tally[] } | null;
}

/** All that there is of a record that has no good entry. */
export interface Summary {
  match: {
    id: string;
    game: string;
    warning: string;
    result?: string;
    played?: string;
    labels?: string[];
    origin?: { id: string; seq: number } | null;
  };
  verdict: Verdict;
  entries: [time: number, actor: "player" | "bot" | "forced" | "clock" | "operator", seat: number][];
  language: string;
  words: Record<string, string>;
}

export interface Data extends Summary {
  match: Summary["match"] & { colours: string[]; seats: number; standing: string; terms: string[]; isOver: boolean };
  opensAt: number | null;
  board: { width: number; height: number; shapes: string } | null;
  views: View[];
  pool: unknown[];
  tracks: Differences[];
  holders: Differences;
  callers: Differences;
  awaited: Differences;
  /** By `seq`. */
  remarks: Record<number, Remark>;
  deadlines: Record<number, number>;
  refusals: Refusal[];
  knowsRefusals: boolean;
  droppedRefusals: [seat: number, why: string][];
  rules: Record<string, string>;
}

export const isPlayable = (data: Summary): data is Data => data.entries.length > 0;

export const dataIn = (page: Document): Summary => JSON.parse(page.getElementById("data")?.textContent ?? "");
