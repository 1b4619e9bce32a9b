// The top of the page: which match this is, the verdict, and what a reader must not miss.

function showSummary(data) {
  byId("game").textContent = data.match.game;
  showFacts(data);
  showVerdict(data.verdict);
  fill(byId("notices"), notices(data));
}

function showFacts({ match, entries, verdict }) {
  const toDice = verdict.dice && el("button.as-link", verdict.dice.answer);
  toDice?.addEventListener("click", () => byId("dice").scrollIntoView());
  const facts = [
    [say("Result"), match.result],
    [say("As played"), match.played],
    [say("Dice"), toDice],
    [say("Created"), entries.length && dateAndTime(entries[0][0])],
    [say("Match"), el("code", match.id)],
    [say("Labels"), match.labels?.length && match.labels.map((label) => el("bdi.label", label))],
  ];
  const stated = facts.filter(([, value]) => value);
  fill(byId("facts"), stated.map(([name, value]) => el("div", el("dt", name), el("dd", value))));
}

function showVerdict({ valid, trusted, headline, sections }) {
  let [tone, mark, title] = ["good", "✓", say("The record passes its checks.")];
  if (!valid) [tone, mark, title] = ["bad", "✕", say("The record fails its checks.")];
  else if (!trusted) [tone, mark, title] = ["unsure", "?", say("Anyone could have written this record.")];
  byId("verdict").className = tone;
  byId("verdict").open = !valid;
  byId("verdict-mark").textContent = mark;
  byId("verdict-title").textContent = title;
  byId("verdict-headline").textContent = headline;
  const section = ([heading, lines]) => [heading && el("h3", heading), el("ul", lines.map((line) => el("li", line)))];
  fill(byId("findings"), sections.map(section));
}

function notices({ match: { warning, origin }, remarks = {} }) {
  const notice = (title, ...words) => el("p.notice", el("strong", title), " ", words);
  const rulings = Object.entries(remarks).filter(([, remark]) => remark.ruling);
  return [
    warning && notice(say("Not for players."), warning),
    origin &&
      notice(say("A fork."), say("It goes on, with fresh dice, from entry {seq} of match {id}.", origin)),
    rulings.map(([seq, remark]) =>
      notice(withAttributes(el("a", say("Ruling in entry {seq}.", { seq })), { href: `#seq=${seq}`, "data-seq": seq }), reasonFor(remark)),
    ),
  ];
}

function reasonFor(ruling) {
  return ruling.text ? [say("Reason:"), " ", el("bdi", ruling.text)] : say("Its reason is not in this record.");
}
