// Whether the dice were fair, and how often each seat rolled each face.

function showDice(dice, colours) {
  if (!dice) return;
  const tallest = Math.max(1, ...dice.tallies.flatMap((tally) => tally.counts));
  byId("dice").hidden = false;
  byId("dice").append(
    el("p", el("strong", dice.answer), dice.why.map((line) => ` ${line}`)),
    el("div.tallies", dice.tallies.map((tally) => tallyFigure(tally, tallest, colours))),
    el("p.muted", dice.note),
  );
}

function tallyFigure({ seat, counts, words }, tallest, colours) {
  const face = (index) => marked("face", index + 1, "name") ?? String(index + 1);
  const columns = counts.map((count, index) => {
    const bar = el("span.bar");
    bar.style.height = `${(48 * count) / tallest}px`;
    bar.style.backgroundColor = colours[seat - 1];
    return el("div", el("span.count", figure(count)), bar, el("span.face", face(index)));
  });
  const spoken = counts.map((count, index) => say("face {face}: {count}", { face: face(index), count })).join(", ");
  const rolled = figure(counts.reduce((sum, count) => sum + count));
  return el(
    "figure",
    el("figcaption", seatBadge(seat, colours), el("strong", seatName(seat)), el("span.muted", say("{count} rolled", { count: rolled }))),
    withAttributes(el("div.bars", columns), { role: "img", "aria-label": spoken }),
    el("p", say("{remark}.", { remark: capitalised(words) })),
  );
}
