// One entry in full: who and when, what happened and why, what changed, and what was refused.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { say } from "../../shared/words";
import type { Refusal, Remark } from "../data";
import { dateAndTime, type Entry, figure, type Replay, seatName } from "../replay";
import { type At, Badge, Card, type Reading, Reason, Sender, scrollable } from "./common";

export function EntryCard({ reader, playOn }: Reading & { playOn?: (seq: number) => void }) {
  const { replay, seq } = reader;
  const entry = replay.entry(seq);
  const toTimeline = () => document.querySelector(".timeline")?.scrollIntoView();
  const beside = (
    <>
      <button id="to-timeline" type="button" class="small narrow" onClick={toTimeline}>
        {say("Timeline")}
      </button>
      <CopyLink reader={reader} />
    </>
  );
  return (
    <Card name="entry" class="entry" title={say("Entry {seq}", { seq })} beside={beside}>
      <div id="entry" ref={(node) => node?.scrollTo(0, 0)} {...scrollable("entry")}>
        {seq === replay.badSeq && (
          <Box kind="fault" title={say("✕ Bad entry")}>
            {replay.data.verdict.fault?.text} {!entry && say("The replay stops here.")}
          </Box>
        )}
        {entry && <Story replay={replay} seq={seq} entry={entry} />}
        {playOn && (
          <button id="play-on" type="button" class="small" onClick={() => playOn(seq)}>
            {say("Play on from this entry…")}
          </button>
        )}
      </div>
    </Card>
  );
}

function CopyLink({ reader }: Reading) {
  const [told, setTold] = useState({ link: "", words: "" });
  const { link } = reader;
  const copy = async (event: Event) => {
    event.preventDefault();
    history.replaceState(reader.query, "", link);
    try {
      await navigator.clipboard.writeText(location.href);
      setTold({ link, words: say("Copied") });
    } catch {
      setTold({ link, words: say("Copy it from the address bar") });
    }
  };
  return (
    <a id="link" class="small" href={link} aria-live="polite" onClick={copy}>
      {told.link === link ? told.words : say("Copy link")}
    </a>
  );
}

function Story({ replay, seq, entry }: At & { entry: Entry }) {
  const refusals = replay.refusals(seq);
  const part = (title: string, List: "ul" | "dl" | "div", kind: string, items: ComponentChildren[]) =>
    items.length > 0 && [<h3>{title}</h3>, <List class={kind}>{items}</List>];
  const changes = replay.changes(seq).map((change) => <Change replay={replay} {...change} />);
  const awaited = replay.awaited.at(seq).map(([seat, asks, deadline]) => (
    <li key={seat}>
      <strong>{seatName(seat)}: </strong>
      {asks}
      {deadline > 0 && <span class="muted"> {say("Until {time}.", { time: dateAndTime(deadline) })}</span>}
    </li>
  ));
  return (
    <>
      <div class="actor">
        {entry.seat > 0 && <Badge replay={replay} seat={entry.seat} />}
        <div>
          <strong>{entry.who}</strong> <bdi>{entry.player}</bdi>
          <div class="muted">{dateAndTime(entry.time)}</div>
        </div>
      </div>
      {entry.token && (
        <p class="muted caller">
          <Sender entry={entry} />
        </p>
      )}
      {entry.signing && <p class="muted signing">{entry.signing}</p>}
      {entry.deadline && (
        <p class="muted deadline">{say("The deadline was {time}.", { time: dateAndTime(entry.deadline) })}</p>
      )}
      {entry.sentences.length ? (
        <ol class="sentences">{entry.sentences.map(Told)}</ol>
      ) : (
        <p class="muted">{say("Nothing to see in this view.")}</p>
      )}
      {entry.remark && <RemarkBox {...entry.remark} />}
      {part(say("Refused after this entry"), "div", "", refusals.map(RefusalBox))}
      {part(say("What changed"), "ul", "changes", changes)}
      {part(say("Waiting for"), "ul", "awaited", awaited)}
      {part(say("The rules behind it"), "dl", "rules", ruleTexts(replay.data.rules, entry, refusals))}
    </>
  );
}

const ruleTag = (rule: string) => rule && [" ", <span class="rule">{rule}</span>];

const Box = ({ kind, title, children }: { kind: string; title: ComponentChildren; children: ComponentChildren }) => (
  <div class={`box ${kind}`}>
    <strong>{title}</strong>
    <p>{children}</p>
  </div>
);

const Told = ({ rule, text, working }: Entry["sentences"][number]) => (
  <li>
    {text}
    {ruleTag(rule)}
    {working.length > 0 && (
      <div class="working">
        <strong>{say("The working")}</strong>
        <ol>
          {working.map(([stepRule, step]) => (
            <li>
              {step}
              {ruleTag(stepRule)}
            </li>
          ))}
        </ol>
      </div>
    )}
  </li>
);

const RemarkBox = ({ ruling, text }: Remark) => (
  <Box kind="remark" title={ruling ? say("Ruling") : say("Note")}>
    {ruling ? <Reason text={text} /> : <bdi>{text}</bdi>}
  </Box>
);

const RefusalBox = ({ seat, time, command, message, rule, reason }: Refusal) => (
  <Box
    kind="refusal"
    title={[say("Seat {number} sent", { number: seat }), " ", command ? <q>{command}</q> : say("a command")]}
  >
    <bdi>{message}</bdi>
    {ruleTag(rule || reason)}
    <span class="muted sender">{say("{time}. It changed nothing.", { time: dateAndTime(time) })}</span>
  </Box>
);

function Change({ replay, seat, name, from, to }: { replay: Replay } & ReturnType<Replay["changes"]>[number]) {
  const by = typeof from === "number" && typeof to === "number" ? to - from : 0;
  return (
    <li>
      <Badge replay={replay} seat={seat} />
      <span class="name">
        <span class="unseen">{seatName(seat)}: </span>
        {name}
      </span>
      <span class="values">
        {figure(from)} → <strong>{figure(to)}</strong>
        {by !== 0 && <span class="muted"> ({(by > 0 ? "+" : "−") + figure(Math.abs(by))})</span>}
      </span>
    </li>
  );
}

function ruleTexts(rules: Record<string, string>, { sentences }: Entry, refusals: Refusal[]) {
  const told = sentences.flatMap(({ rule, working }) => [rule, ...working.map(([stepRule]) => stepRule)]);
  const cited = new Set([...told, ...refusals.map(({ rule }) => rule)]);
  // A rulebook puts the names of options in backticks.
  const withCode = (text: string) => text.split("`").map((part, index) => (index % 2 ? <code>{part}</code> : part));
  return [...cited]
    .filter((id) => Object.hasOwn(rules, id))
    .map((id) => (
      <div key={id}>
        <dt class="rule">{id}</dt> <dd>{withCode(rules[id])}</dd>
      </div>
    ));
}
