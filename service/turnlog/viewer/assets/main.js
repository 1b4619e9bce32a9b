// Holds the reader's place in the match, and keeps every part of the page at it.

class Viewer {
  constructor(data) {
    byId("replay").hidden = false;
    setUpBoard(data);
    this.replay = new Replay(data);
    this.timer = null;
    showDice(data.verdict.dice, this.replay.colours);
    this.timeline = new Timeline(this.replay, (seq) => this.go(seq));
    this.chart = new Chart(this.replay, (seq) => this.go(seq));
    bindControls(this);
    this.seq = data.opensAt || this.replay.badSeq || this.replay.startOfPlay();
    this.follow(linked(data));
  }

  follow({ seq = this.seq, view = this.replay.data.views[0] }) {
    if (view !== this.replay.view) this.look(view);
    this.go(seq);
  }

  go(seq) {
    this.pause();
    this.show(seq);
  }

  step(steps) {
    this.go(this.timeline.neighbour(steps) ?? this.seq);
  }

  findNext(direction) {
    this.go(this.timeline.neighbour(direction) ?? this.timeline.neighbour(-direction * Infinity) ?? this.seq);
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
    byId("play").textContent = "Pause";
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
    byId("play").textContent = "Play";
  }

  show(wanted) {
    const { replay } = this;
    const seq = (this.seq = clamp(wanted, 1, replay.length));
    showBoard(replay, seq);
    showEntry(replay, seq);
    showSeats(replay, seq);
    showLink(linkTo(replay, seq));
    this.chart.show(seq);
    this.timeline.show(seq);
    byId("scrubber").value = seq;
    byId("scrubber").setAttribute("aria-valuetext", `${seq} of ${replay.length}`);
    byId("place").textContent = `${seq} / ${replay.length}`;
    // A screen reader could not keep up with playing.
    if (!this.timer) {
      const rows = [entryRow(replay, seq), ...replay.refusals(seq).map(refusalRow)];
      const words = rows.flatMap(({ flag, lines }) => (flag ? [`${flag}.`, ...lines] : lines));
      byId("announcer").textContent = `Entry ${seq}. ${words.join(" ")}`;
    }
  }
}

const pageData = JSON.parse(byId("data").textContent);
showSummary(pageData);
if (pageData.entries.length) new Viewer(pageData);
