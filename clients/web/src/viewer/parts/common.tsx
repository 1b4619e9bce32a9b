// What the viewer's parts share.

import type { ComponentChildren } from "preact";
import { say } from "../../shared/words";
import type { Reader } from "../reader";
import type { Entry, Replay } from "../replay";

export interface At {
  replay: Replay;
  seq: number;
}

export interface Reading {
  reader: Reader;
}

export const Badge = ({ replay, seat }: { replay: Replay; seat: number }) => (
  <span class="badge" aria-hidden="true" style={{ backgroundColor: replay.colours[seat - 1] }}>
    {seat}
  </span>
);

interface CardProps {
  /** Its heading's id is this and "-title". */
  name: string;
  title: string;
  id?: string;
  class?: string;
  beside?: ComponentChildren;
  children: ComponentChildren;
}

export const Card = ({ name, title, id, class: kind = "", beside, children }: CardProps) => (
  <section id={id} class={`card ${kind}`} aria-labelledby={`${name}-title`}>
    <div class="card-head">
      <h2 id={`${name}-title`}>{title}</h2>
      {beside}
    </div>
    {children}
  </section>
);

/** For what may scroll, so that the keyboard reaches it. */
export const scrollable = (name: string) =>
  ({ tabIndex: 0, role: "group", "aria-labelledby": `${name}-title` }) as const;

export const Sender = ({ entry: { token, subject } }: { entry: Entry }) => (
  <>
    {say("Sent with {token}", { token })}
    {subject ? ": " : "."}
    <bdi>{subject}</bdi>
  </>
);

export const Reason = ({ text }: { text: string }) => (
  <>
    {text ? `${say("Reason:")} ` : say("Its reason is not in this record.")}
    <bdi>{text}</bdi>
  </>
);
