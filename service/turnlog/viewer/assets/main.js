// Holds the reader's place in the match, and keeps every part of the page at it.

class Viewer {
  constructor(data) {
    byId("replay").hidden = false;
    setUpBoard(data);
    showCards();
    this.replay = new Replay(data);
    this.timer = null;
    this.hasFound = false;
    showDice(data.verdict.dice, this.replay.colours);
    this.timeline = new Timeline(this.replay, (seq) => this.pick(seq));
    this.chart = new Chart(this.replay, (seq) => this.jump(seq));
    bindControls(this);
    this.opensAt = data.opensAt || this.replay.badSeq || this.replay.startOfPlay();
    this.follow();
  }

  // Shows what the address names, with the search that was made there.
  follow() {
    const { seq = this.opensAt, view, faults } = linked(this.replay);
    byId("search").value = history.state?.search ?? "";
    byId("seat-filter").value = history.state?.seat ?? "0";
    this.seq = seq;
    this.pause();
    this.look(view);
    if (faults.length) showLinkFaults(faults, this.replay, this.seq);
  }

  // A jump is a step in the browser's history, so that Back undoes it.
  jump(wanted) {
    const seq = clamp(wanted, 1, this.replay.length);
    if (seq !== this.seq) pushLink(linkTo(this.replay, this.seq), linkTo(this.replay, seq));
    this.go(seq);
  }

  // On a narrow screen, the entry may be far from the place where it was picked.
  pick(seq) {
    this.jump(seq);
    const { top } = byId("entry-title").getBoundingClientRect();
    if (top < 0 || top > innerHeight - 100 || innerWidth <= 800) byId("entry").parentElement.scrollIntoView();
  }

  go(seq) {
    this.pause();
    this.show(seq);
  }

  step(steps) {
    this.go(this.timeline.neighbour(steps) ?? this.seq);
  }

  // A number goes to that entry first, and then on through the other rows that hold it.
  findNext(direction) {
    const named = entryNamed(byId("search").value);
    if (direction > 0 && this.timeline.seqs.includes(named) && !this.hasFound) this.jump(named);
    else this.jump(this.timeline.neighbour(direction) ?? this.timeline.neighbour(-direction * Infinity) ?? this.seq);
    this.hasFound = true;
  }

  look(view) {
    this.replay.view = view;
    byId("view").selectedIndex = this.replay.data.views.indexOf(view);
    this.timeline.load();
    this.chart.draw();
    this.show(this.seq);
  }

  nextView() {
    const { views } = this.replay.data;
    this.look(views[(views.indexOf(this.replay.view) + 1) % views.length]);
  }

  togglePlay() {
    if (this.timer) return this.pause();
    byId("play").textContent = say("Pause");
    this.playFrom(this.timeline.neighbour(1) ?? this.timeline.neighbour(-Infinity));
  }

  playFrom(seq) {
    this.timer = setTimeout(() => this.playFrom(this.timeline.neighbour(1)), Number(byId("speed").value));
    if (seq) this.show(seq);
    if (!this.timeline.neighbour(1)) this.pause();
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = null;
    byId("play").textContent = say("Autoplay");
  }

  show(wanted) {
    const { replay } = this;
    const seq = (this.seq = clamp(wanted, 1, replay.length));
    byId("link-fault").hidden = true;
    showBoard(replay, seq);
    showEntry(replay, seq);
    showSeats(replay, seq);
    showLink(linkTo(replay, seq));
    this.chart.show(seq);
    this.timeline.show(seq);
    byId("scrubber").value = seq;
    byId("scrubber").setAttribute("aria-valuetext", say("{seq} of {total}", { seq, total: replay.length }));
    byId("place").textContent = `${seq} / ${replay.length}`;
    // A screen reader could not keep up with playing.
    if (!this.timer) {
      const words = rowsAt(replay, seq).flatMap(({ flag, lines }) => (flag ? [`${flag}.`, ...lines] : lines));
      byId("announcer").textContent = `${say("Entry {seq}", { seq })}. ${words.join(" ")}`;
    }
  }
}

showSummary(pageData);
if (pageData.entries.length) new Viewer(pageData);
