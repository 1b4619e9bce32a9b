// One entry in full: who and when, what happened and why, what changed, and what was refused.

const NOTHING_TOLD = say("Nothing to see in this view.");

function showEntry(replay, seq) {
  const entry = replay.entry(seq);
  byId("entry-title").textContent = say("Entry {seq}", { seq });
  fill(byId("entry"), seq === replay.badSeq && faultBox(replay, entry), entry && story(replay, seq, entry));
  byId("entry").scrollTop = 0;
}

function faultBox(replay, entry) {
  const rest = entry ? "" : ` ${say("The replay stops here.")}`;
  return el("div.box.fault", el("strong", say("✕ Bad entry")), el("p", replay.data.verdict.fault.text + rest));
}

function story(replay, seq, entry) {
  const part = (title, tag, items) => items.length && [el("h3", title), el(tag, items)];
  const refusals = replay.refusals(seq);
  return [
    el(
      "div.actor",
      entry.seat && seatBadge(entry.seat, replay.colours),
      el("div", el("strong", entry.who), " ", el("bdi", entry.player), el("div.muted", dateAndTime(entry.time))),
    ),
    entry.token && el("p.muted.caller", say("Sent with {token}", entry), entry.subject ? [": ", el("bdi", entry.subject)] : "."),
    entry.sentences.length ? el("ol.sentences", entry.sentences.map(sentenceItem)) : el("p.muted", NOTHING_TOLD),
    entry.remark && remarkBox(entry.remark),
    part(say("Refused after this entry"), "div", refusals.map(refusalBox)),
    part(say("What changed"), "ul.changes", replay.changes(seq).map((change) => changeItem(change, replay.colours))),
    part(say("Waiting for"), "ul.awaited", replay.awaited.at(seq).map(awaitedItem)),
    part(say("The rules behind it"), "dl.rules", ruleTexts(replay.data.rules, entry.sentences, refusals)),
  ];
}

const ruleTag = (rule) => rule && [" ", el("span.rule", rule)];

function sentenceItem({ rule, text, working }) {
  const steps = working.map(([stepRule, stepText]) => el("li", stepText, ruleTag(stepRule)));
  return el("li", text, ruleTag(rule), steps.length && el("div.working", el("strong", say("The working")), el("ol", steps)));
}

function remarkBox(remark) {
  const words = remark.ruling ? reasonFor(remark) : el("bdi", remark.text);
  return el("div.box.remark", el("strong", remark.ruling ? say("Ruling") : say("Note")), el("p", words));
}

function refusalBox({ seat, time, command, message, rule, reason }) {
  return el(
    "div.box.refusal",
    el("strong", say("Seat {number} sent", { number: seat }), " ", command ? el("q", command) : say("a command")),
    el("p", el("bdi", message), ruleTag(rule || reason)),
    el("p.muted", say("{time}. It changed nothing.", { time: dateAndTime(time) })),
  );
}

function changeItem({ seat, name, from, to }, colours) {
  const isNumeric = typeof from === "number" && typeof to === "number";
  return el(
    "li",
    seatBadge(seat, colours),
    el("span.name", el("span.unseen", `${seatName(seat)}: `), name),
    el("span.values", `${figure(from)} → `, el("strong", figure(to)), isNumeric && el("span.muted", ` (${signed(to - from)})`)),
  );
}

function awaitedItem([seat, asks, deadline]) {
  return el("li", el("strong", `${seatName(seat)}: `), asks, deadline && el("span.muted", " ", say("Until {time}.", { time: dateAndTime(deadline) })));
}

function ruleTexts(rules, sentences, refusals) {
  const told = sentences.flatMap(({ rule, working }) => [rule, ...working.map(([stepRule]) => stepRule)]);
  const cited = new Set([...told, ...refusals.map(({ rule }) => rule)]);
  const known = [...cited].filter((id) => Object.hasOwn(rules, id));
  return known.map((id) => el("div", el("dt.rule", id), " ", el("dd", withCode(rules[id]))));
}

// A rulebook puts the names of options in backticks.
const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? el("code", part) : part));
