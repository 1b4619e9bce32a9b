// Who holds each seat, and its figures after the entry.

function showSeats(replay, seq) {
  const changed = new Set(replay.changes(seq).map(({ seat, name }) => `${seat} ${name}`));
  const rows = new Map();
  for (const [seat, name, value] of replay.seen("figures", seq)) {
    if (!rows.has(name)) rows.set(name, replay.seats.map(() => el("td")));
    const cell = rows.get(name)[seat - 1];
    fill(cell, changed.has(`${seat} ${name}`) ? el("mark", figure(value)) : figure(value));
  }
  const heads = replay.holders.at(seq).map(([player, status], index) =>
    withAttributes(
      el(
        "th",
        seatBadge(index + 1, replay.colours),
        el("span.unseen", seatName(index + 1)),
        el("bdi.holder", [player, status].filter(Boolean).join(", ") || say("player")),
      ),
      { scope: "col" },
    ),
  );
  const body = [...rows].map(([name, cells]) => el("tr", withAttributes(el("th", name), { scope: "row" }), cells));
  byId("seats").closest(".card").classList.toggle("across", replay.seats.length > 4);
  fill(byId("seats"), el("thead", el("tr", el("td"), heads)), el("tbody", body));
}
