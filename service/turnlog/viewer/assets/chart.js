// Each seat's standing over the whole match. A line has its own dashes, and ends in its number.

const PLOT = { height: 250, left: 46, right: 44, top: 14, bottom: 28, marker: 10 };
const DASHES = ["", "7 3", "2 3", "10 3 2 3", "14 4", "4 4", "10 3 2 3 2 3", "1 5"];
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

// Round whole numbers that span `low` to `high` in about `wanted` steps.
function ticks(low, high, wanted) {
  const rough = Math.max(1, (high - low) / wanted);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((times) => times * unit).find((size) => size >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, n) => (first + n) * step || 0);
}

// Moves heights apart, within the plot, until their markers do not overlap.
function spread(heights) {
  const gap = 2 * PLOT.marker + 1;
  const order = heights.map((_, index) => index).sort((a, b) => heights[a] - heights[b]);
  const placed = [];
  let least = PLOT.top;
  order.forEach((index, rank) => {
    const most = PLOT.height - PLOT.bottom - (order.length - 1 - rank) * gap;
    placed[index] = Math.min(Math.max(heights[index], least), most);
    least = placed[index] + gap;
  });
  return placed;
}

class Chart {
  constructor(replay, onPick) {
    this.replay = replay;
    this.svg = byId("chart");
    this.cursor = svgEl("line", { class: "cursor", y1: PLOT.top - 6, y2: PLOT.height - PLOT.bottom });
    this.seq = 1;
    byId("standing").textContent = replay.data.match.standing;
    this.svg.addEventListener("click", (event) => {
      const across = event.clientX - this.svg.getBoundingClientRect().left - PLOT.left;
      onPick(1 + Math.round((across / this.width) * (replay.length - 1)));
    });
    this.draw();
    new ResizeObserver(() => this.width !== this.room() && this.draw()).observe(this.svg);
  }

  room() {
    return Math.max(1, this.svg.clientWidth - PLOT.left - PLOT.right);
  }

  x(seq) {
    return PLOT.left + ((seq - 1) / Math.max(1, this.replay.length - 1)) * this.width;
  }

  draw() {
    const { replay } = this;
    this.width = this.room();
    const points = [];
    let [low, high] = [0, 1];
    for (let seq = 1; seq <= replay.playable; seq++) {
      const standing = replay.seen("standing", seq);
      if (standing.length) points.push([seq, standing]);
      [low, high] = [Math.min(low, ...standing), Math.max(high, ...standing)];
    }
    const y = (value) => PLOT.top + ((high - value) / (high - low)) * (PLOT.height - PLOT.top - PLOT.bottom);
    fill(this.svg, this.axes(low, high, y), this.cursor, points.length && this.lines(points, y));
    this.show(this.seq);
  }

  axes(low, high, y) {
    const levels = ticks(low, high, 5).map((value) => [
      svgEl("line", { class: "grid", x1: PLOT.left, x2: PLOT.left + this.width, y1: y(value), y2: y(value) }),
      svgEl("text", { x: PLOT.left - 8, y: y(value) + 4, "text-anchor": "end" }, compact.format(value)),
    ]);
    const below = (x, text, anchor) => svgEl("text", { x, y: PLOT.height - 6, "text-anchor": anchor }, text);
    const seqs = ticks(1, this.replay.length, this.width / 80).map((seq) => below(this.x(seq), String(seq), "middle"));
    return [levels, seqs, below(PLOT.left - 8, say("Entry"), "end")];
  }

  lines(points, y) {
    const [lastSeq, finals] = points.at(-1);
    const heights = spread(finals.map(y));
    const [end, markerX] = [this.x(lastSeq), this.x(lastSeq) + PLOT.right - PLOT.marker - 4];
    return finals.map((final, index) => {
      const colour = this.replay.colours[index];
      const turns = points.filter(([, standing], n) => !n || standing[index] !== points[n - 1][1][index]);
      const steps = turns.map(([seq, standing], n) => {
        const [across, down] = [this.x(seq).toFixed(1), y(standing[index]).toFixed(1)];
        return n ? `H${across}V${down}` : `M${across} ${down}`;
      });
      const dashes = DASHES[index % DASHES.length] || "none";
      return svgEl(
        "g",
        { class: "series" },
        svgEl("path", { d: `${steps.join("")}H${end}`, stroke: colour, "stroke-dasharray": dashes }),
        svgEl("line", { x1: end, y1: y(final), x2: markerX, y2: heights[index], stroke: colour }),
        svgEl("circle", { cx: markerX, cy: heights[index], r: PLOT.marker, fill: colour }),
        svgEl("text", { x: markerX, y: heights[index] + 4 }, String(index + 1)),
      );
    });
  }

  show(seq) {
    this.seq = seq;
    withAttributes(this.cursor, { x1: this.x(seq), x2: this.x(seq) });
    const now = this.replay.seen("standing", seq).map((value, index) => say("seat {number} has {value}", { number: index + 1, value: figure(value) }));
    this.svg.setAttribute("aria-label", say("Standing after entry {seq}: {figures}.", { seq, figures: now.join(", ") || say("none yet") }));
  }
}
