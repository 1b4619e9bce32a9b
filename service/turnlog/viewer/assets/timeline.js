// The list of entries and refusals. Only the rows in sight exist as elements.

const ROW_HEIGHT = 64;
const SPARE_ROWS = 4;

function entryRow(replay, seq) {
  const entry = replay.entry(seq);
  const bad = seq === replay.badSeq && { kind: "fault", flag: say("✕ Bad entry") };
  if (!entry) return { seq, lines: [replay.data.verdict.fault.text], hidden: [], seats: [], ...bad };
  const { time, seat, who, sentences, remark } = entry;
  const lines = [...sentences.map(({ text }) => text), remark?.text].filter(Boolean);
  return {
    seq,
    time,
    seat,
    who,
    lines: lines.length ? lines : [NOTHING_TOLD],
    hidden: [replay.playerIn(seat, seq), ...sentences.flatMap(({ rule, working }) => [rule, ...working.flat()])],
    seats: [seat, ...replay.changes(seq).map((change) => change.seat)],
    ...(remark?.ruling && { kind: "ruling", flag: say("Ruling") }),
    ...bad,
  };
}

function refusalRow(replay, { after, time, seat, command, message, rule, reason }) {
  const lines = [command ? `${command}: ${message}` : message];
  const hidden = [rule, reason, replay.playerIn(seat, after)];
  const row = { seq: after, time, seat, who: seatName(seat), lines, hidden, seats: [seat] };
  return { ...row, kind: "refusal", flag: say("Refused") };
}

const rowsAt = (replay, seq) => [entryRow(replay, seq), ...replay.refusals(seq).map((each) => refusalRow(replay, each))];

// The entry that a search such as "57", "#57" or "entry 57" names, or 0.
const entryNamed = (query) => Number(query.trim().match(/^(?:entry\s*)?#?(\d+)$/i)?.[1] ?? 0);

// "$1,500" is read as "$1500", in the rows and in the search alike.
const folded = (text) => text.toLowerCase().replace(/(?<=\d),(?=\d{3}(?!\d))/g, "");

// Each word must be found. One that ends in a digit must end there, so "MON-3" is not "MON-30".
function matcher(query) {
  if (entryNamed(query) && !/^\d/.test(query)) return (row) => row.seq === entryNamed(query);
  const words = folded(query).match(/seat \d+|\S+/g) ?? [];
  const patterns = words.map((word) => {
    const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    return new RegExp((/^\d/.test(word) ? "(?<!\\d)" : "") + literal + (/\d$/.test(word) ? "(?!\\d)" : ""));
  });
  return (row) =>
    patterns.every((pattern) => {
      const when = row.time === undefined ? "" : dateAndTime(row.time);
      row.text ??= folded([row.seq, when, row.who, row.flag, ...row.lines, ...row.hidden].join("\n"));
      return pattern.test(row.text);
    });
}

class Timeline {
  constructor(replay, onPick) {
    this.replay = replay;
    this.onPick = onPick;
    this.list = byId("timeline");
    this.seq = 1;
    this.list.style.setProperty("--row-height", `${ROW_HEIGHT}px`);
    byId("seat-filter").append(...replay.seats.map((seat) => new Option(seatName(seat), seat)));
    for (const id of ["search", "seat-filter"]) byId(id).addEventListener("input", () => this.filter());
    this.list.addEventListener("scroll", () => this.draw());
    this.load();
    new ResizeObserver(() => this.draw()).observe(this.list);
  }

  load() {
    const { replay } = this;
    this.all = [];
    for (let seq = 1; seq <= replay.length; seq++) {
      this.all.push(...rowsAt(replay, seq));
    }
    this.filter();
  }

  filter() {
    const [query, seat] = [byId("search").value.trim(), Number(byId("seat-filter").value)];
    const matches = matcher(query);
    this.rows = this.all.filter((row) => (!seat || row.seats.includes(seat)) && matches(row));
    this.seqs = [...new Set(this.rows.map((row) => row.seq))];
    const gap = /\b(refus|reject)/i.test(query) || query.includes(say("Refused")) ? this.replay.refusalGap() : "";
    const found = this.rows.length ? say("{count} found", { count: figure(this.rows.length) }) : gap ? "" : say("Nothing found");
    byId("gap").textContent = gap;
    byId("found").textContent = query || seat ? found : "";
    byId("rows").style.height = `${this.rows.length * ROW_HEIGHT}px`;
    this.drawn = "";
    this.show(this.seq);
  }

  // The listed entry that is `steps` away, or the farthest there is. Undefined if there is none.
  neighbour(steps) {
    const beyond = this.seqs.filter((seq) => (steps > 0 ? seq > this.seq : seq < this.seq));
    return steps > 0 ? beyond[Math.min(steps, beyond.length) - 1] : beyond[Math.max(0, beyond.length + steps)];
  }

  show(seq) {
    this.seq = seq;
    const next = this.rows.findIndex((row) => row.seq >= seq);
    this.selected = this.rows[next]?.seq === seq ? next : -1;
    const top = (next < 0 ? this.rows.length - 1 : next) * ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.list;
    if (top < scrollTop || top + ROW_HEIGHT > scrollTop + clientHeight) {
      this.list.scrollTop = top - ROW_HEIGHT * Math.floor(clientHeight / ROW_HEIGHT / 3);
    }
    this.draw();
  }

  draw() {
    const { scrollTop, clientHeight } = this.list;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const end = Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + SPARE_ROWS;
    const wanted = `${first} ${end} ${this.selected}`;
    if (wanted === this.drawn) return;
    this.drawn = wanted;
    fill(byId("rows"), this.rows.slice(first, end).map((row, offset) => this.element(row, first + offset)));
    if (byId(`row-${this.selected}`)) this.list.setAttribute("aria-activedescendant", `row-${this.selected}`);
    else this.list.removeAttribute("aria-activedescendant");
  }

  element(row, index) {
    const head = el(
      "div.row-head",
      row.kind !== "refusal" && el("span.seq", String(row.seq)),
      row.flag && el("strong.flag", row.flag),
      row.seat && seatBadge(row.seat, this.replay.colours),
      el("span.who", row.who),
      row.time !== undefined && el("span.when", timeOfDay(row.time)),
    );
    const node = el(`div.row.${row.kind ?? "plain"}`, head, el("div.row-text", row.lines.join(" ")));
    node.style.top = `${index * ROW_HEIGHT}px`;
    node.addEventListener("click", () => this.onPick(row.seq));
    return withAttributes(node, {
      id: `row-${index}`,
      role: "option",
      "aria-selected": index === this.selected,
      "aria-posinset": index + 1,
      "aria-setsize": this.rows.length,
    });
  }
}
