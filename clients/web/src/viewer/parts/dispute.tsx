// What settles most disputes: the terms, each timeout's deadline, the refusals and the rulings.

import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { say } from "../../shared/words";
import { linkTo } from "../links";
import { dateAndTime, seatName } from "../replay";
import { Card, type Reading, Reason, Sender, scrollable } from "./common";
import { Notice } from "./summary";

function ToEntry({ reader, seq, children }: Reading & { seq: number; children: ComponentChildren }) {
  const pick = (event: Event) => {
    event.preventDefault();
    reader.pick(seq);
  };
  return (
    <a href={linkTo(reader.replay, seq)} onClick={pick}>
      {children}
    </a>
  );
}

export function Rulings({ reader }: Reading) {
  const { replay } = reader;
  const seqs = Object.entries(replay.data.remarks).flatMap(([seq, { ruling }]) => (ruling ? [Number(seq)] : []));
  return seqs.map((seq) => {
    const entry = replay.entry(seq);
    const title = (
      <ToEntry reader={reader} seq={seq}>
        {say("Ruling in entry {seq}.", { seq })}
      </ToEntry>
    );
    return (
      <Notice key={seq} title={title}>
        {seq === seqs.at(-1) ? say("It stands.") : say("A later ruling has replaced it.")}{" "}
        <Reason text={replay.data.remarks[seq].text} />
        <span class="muted sender">{entry?.token && <Sender entry={entry} />}</span>
      </Notice>
    );
  });
}

export function Dispute({ reader }: Reading) {
  const { replay } = reader;
  return useMemo(() => {
    const { match, deadlines, entries, knowsRefusals } = replay.data;
    const entryLink = (seq: number) => (
      <ToEntry reader={reader} seq={seq}>
        {say("Entry {seq}", { seq })}
      </ToEntry>
    );
    const timeouts = Object.entries(deadlines).map(([seq, deadline]) => (
      <li key={seq}>
        {entryLink(Number(seq))} {seatName(entries[Number(seq) - 1][2])}:{" "}
        {say("The deadline was {time}.", { time: dateAndTime(deadline) })}
      </li>
    ));
    const refusals = replay.refusals().map(({ after, seat, message }) => (
      <li>
        {entryLink(after)} {seatName(seat)}: <bdi>{message}</bdi>
      </li>
    ));
    const none = <li class="muted">{say("There are none.")}</li>;
    const gaps = replay.refusalGaps().map((gap) => (
      <li key={gap} class="gap">
        {gap}
      </li>
    ));
    const crash = knowsRefusals && (
      <li class="muted">{say("A crash of the server can lose those of its last moment.")}</li>
    );
    const lists: [string, string, ComponentChildren][] = [
      ["terms", say("Terms"), match.terms.map((line) => <li key={line}>{line}</li>)],
      ["timeouts", say("Timeouts"), timeouts.length ? timeouts : none],
      ["refusals", say("Refusals"), [gaps, refusals.length || gaps.length ? refusals : none, crash]],
    ];
    return (
      <Card id="dispute" name="dispute" title={say("For a dispute")}>
        <div class="columns">
          {lists.map(([name, title, items]) => (
            <div key={name} id={name} {...scrollable(name)}>
              <h3 id={`${name}-title`}>{title}</h3>
              <ul>{items}</ul>
            </div>
          ))}
        </div>
      </Card>
    );
  }, [replay.view]);
}
