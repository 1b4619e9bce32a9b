// Each seat's standing over the whole match. A line has its own dashes, and ends in its number.

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { say } from "../../shared/words";
import { figure, type Replay } from "../replay";
import { Card, type Reading } from "./common";

const PLOT = { height: 250, left: 46, right: 44, top: 14, bottom: 28, marker: 10 };
const DASHES = ["none", "7 3", "2 3", "10 3 2 3", "14 4", "4 4", "10 3 2 3 2 3", "1 5"];
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

type Scale = (value: number) => number;
type Point = [seq: number, standing: number[]];

/** Round whole numbers that span `low` to `high` in about `wanted` steps. */
function ticks(low: number, high: number, wanted: number): number[] {
  const rough = Math.max(1, (high - low) / wanted);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((times) => times * unit >= rough) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, n) => (first + n) * step || 0);
}

/** Moves heights apart, within the plot, until their markers do not overlap. */
function spread(heights: number[]): number[] {
  const gap = 2 * PLOT.marker + 1;
  const order = [...heights.keys()].sort((a, b) => heights[a] - heights[b]);
  const placed: number[] = [];
  let least = PLOT.top;
  for (const [rank, index] of order.entries()) {
    const most = PLOT.height - PLOT.bottom - (order.length - 1 - rank) * gap;
    placed[index] = Math.min(Math.max(heights[index], least), most);
    least = placed[index] + gap;
  }
  return placed;
}

function lines({ colours }: Replay, points: Point[], x: Scale, y: Scale) {
  const [lastSeq, finals] = points[points.length - 1];
  const heights = spread(finals.map(y));
  const [end, markerX] = [x(lastSeq), x(lastSeq) + PLOT.right - PLOT.marker - 4];
  return finals.map((final, index) => {
    const turns = points.filter(([, standing], n) => !n || standing[index] !== points[n - 1][1][index]);
    const steps = turns.map(([seq, standing], n) => {
      const [across, down] = [x(seq).toFixed(1), y(standing[index]).toFixed(1)];
      return n ? `H${across}V${down}` : `M${across} ${down}`;
    });
    return (
      <g class="series">
        <path d={`${steps.join("")}H${end}`} stroke={colours[index]} stroke-dasharray={DASHES[index % DASHES.length]} />
        <line x1={end} y1={y(final)} x2={markerX} y2={heights[index]} stroke={colours[index]} />
        <circle cx={markerX} cy={heights[index]} r={PLOT.marker} fill={colours[index]} />
        <text x={markerX} y={heights[index] + 4}>
          {index + 1}
        </text>
      </g>
    );
  });
}

function plot(replay: Replay, width: number, x: Scale) {
  const points: Point[] = [];
  let [low, high] = [0, 1];
  for (let seq = 1; seq <= replay.playable; seq++) {
    const standing = replay.seen("standing", seq);
    if (standing.length) points.push([seq, standing]);
    [low, high] = [Math.min(low, ...standing), Math.max(high, ...standing)];
  }
  const y: Scale = (value) => PLOT.top + ((high - value) / (high - low)) * (PLOT.height - PLOT.top - PLOT.bottom);
  const label = (across: number, down: number, anchor: string, text: string | number) => (
    <text x={across} y={down} text-anchor={anchor}>
      {text}
    </text>
  );
  return (
    <g>
      {ticks(low, high, 5).map((value) => [
        <line class="grid" x1={PLOT.left} x2={PLOT.left + width} y1={y(value)} y2={y(value)} />,
        label(PLOT.left - 8, y(value) + 4, "end", compact.format(value)),
      ])}
      {ticks(1, replay.length, width / 80).map((seq) => label(x(seq), PLOT.height - 6, "middle", seq))}
      {label(PLOT.left - 8, PLOT.height - 6, "end", say("Entry"))}
      {points.length > 0 && lines(replay, points, x, y)}
    </g>
  );
}

export function Chart({ reader }: Reading) {
  const { replay, seq } = reader;
  const svg = useRef<SVGSVGElement>(null);
  const [width, setWidth] = useState(1);
  useLayoutEffect(() => {
    const measure = () => setWidth(Math.max(1, (svg.current?.clientWidth ?? 0) - PLOT.left - PLOT.right));
    if (svg.current) new ResizeObserver(measure).observe(svg.current);
    measure();
  }, []);
  const x: Scale = (entry) => PLOT.left + ((entry - 1) / Math.max(1, replay.length - 1)) * width;
  const drawn = useMemo(() => plot(replay, width, x), [replay.view, width]);
  const pick = ({ clientX }: MouseEvent) => {
    const across = clientX - (svg.current?.getBoundingClientRect().left ?? 0) - PLOT.left;
    reader.jump(1 + Math.round((across / width) * (replay.length - 1)));
  };
  const now = replay
    .seen("standing", seq)
    .map((value, index) => say("seat {number} has {value}", { number: index + 1, value: figure(value) }));
  const spoken = say("Standing after entry {seq}: {figures}.", { seq, figures: now.join(", ") || say("none yet") });
  return (
    <Card name="chart" title={say("Standing over time")}>
      <svg id="chart" ref={svg} role="img" aria-label={spoken} onClick={pick}>
        {drawn}
        <line class="cursor" x1={x(seq)} x2={x(seq)} y1={PLOT.top - 6} y2={PLOT.height - PLOT.bottom} />
      </svg>
      <p id="standing" class="muted">
        {replay.data.match.standing}
      </p>
    </Card>
  );
}
