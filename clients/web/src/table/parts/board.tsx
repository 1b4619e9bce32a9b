// The scene: a backdrop, parts that are kept from move to move, and places to click.

import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "../../shared/dialogs";
import { say } from "../../shared/words";
import { pace } from "../state/playback";
import { type Motion, type Point, ROLL_MILLIS, type Scene, type Spot } from "../state/scene";
import { NARROW, STILL } from "../state/table";
import { type At, Shapes, Thing } from "./common";
import { MoveButton } from "./moves";

const TUMBLE = ["rotate(-540deg) scale(0.4)", "rotate(-150deg) scale(1.25)", "rotate(15deg) scale(1)", "none"];

/** The dice tumble, and then the pieces travel. */
function play(svg: SVGSVGElement, { dice, slides }: Motion): void {
  const parts = [...svg.querySelectorAll<SVGElement>("[data-part]")];
  const nodeOf = (key: string) => parts.find(({ dataset }) => dataset.part === key);
  const speed = Math.min(1, pace()) || 0.5;
  for (const unfinished of svg.getAnimations({ subtree: true })) unfinished.cancel();
  for (const key of dice) {
    nodeOf(key)?.firstElementChild?.animate(
      { transform: TUMBLE },
      { duration: ROLL_MILLIS * speed, easing: "ease-out" },
    );
  }
  for (const { key, way, millis } of slides) {
    const transform = way.map(([x, y]) => `translate(${x}px, ${y}px)`);
    const delay = dice.length ? ROLL_MILLIS * speed : 0;
    nodeOf(key)?.animate({ transform }, { duration: millis * speed, delay, fill: "backwards", easing: "ease-in-out" });
  }
}

/** On a phone the question may cover the foot of the board. The page then scrolls, but never past the board's top. */
function clearOfTheDock(svg: SVGSVGElement | null): void {
  const [board, dock] = [svg, document.querySelector(".dock")].map((node) => node?.getBoundingClientRect());
  if (!NARROW.matches || !board || !dock || board.top < -1) return;
  const top = Math.min(board.top, board.bottom + dock.height - innerHeight);
  scrollBy({ top, behavior: STILL.matches ? "instant" : "smooth" });
}

export function Board({ table }: At) {
  const { scene, view, moves } = table;
  const svg = useRef<SVGSVGElement>(null);
  useLayoutEffect(() => {
    if (svg.current) play(svg.current, scene.motion);
  }, [scene.motion]);
  useLayoutEffect(() => clearOfTheDock(svg.current), [table.decision?.decisionId]);
  const { way } = moves;
  // A dark outline needs a light one beneath it, to be seen on a dark place.
  const marked = scene.spots.filter(
    (spot) => way.includes(spot.key) || moves.at(spot).some(({ isAnswer }) => isAnswer),
  );
  const parts = scene.parts.map(({ key, svg, x, y }) => (
    <g key={key} data-part={key} transform={`translate(${x} ${y})`}>
      <Shapes svg={svg} />
    </g>
  ));
  return (
    <section id="board-area" aria-label={say("The board")} onKeyDown={({ key }) => key === "Escape" && moves.inspect()}>
      <div id="board">
        {scene.width ? (
          <svg
            ref={svg}
            role="group"
            aria-label={say("The places on the board")}
            viewBox={`0 0 ${scene.width} ${scene.height}`}
            style={{ "--ratio": scene.width / scene.height }}
          >
            <g aria-hidden="true">
              <Shapes svg={scene.backdrop} />
              <g>{parts}</g>
              <LastMove scene={scene} />
              {marked.map(({ key, outline }) => (
                <polygon key={key} class="halo" points={outline.join(" ")} />
              ))}
            </g>
            {scene.spots.map((spot) => (
              <SpotShape key={spot.key} table={table} spot={spot} isOnWay={way.includes(spot.key)} />
            ))}
          </svg>
        ) : (
          <pre>{view.table}</pre>
        )}
      </div>
      <PlaceCard table={table} />
    </section>
  );
}

/** The way that each piece came, up to just short of it, and a frame round each place that changed. */
function LastMove({ scene: { lastMove, spots, width } }: { scene: Scene }) {
  const line = Math.max(2, width / 260);
  const changed = spots.filter(({ key }) => lastMove.places.includes(key));
  const trail = (way: Point[]) => {
    const [[x, y], [endX, endY]] = way.slice(-2);
    const share = Math.max(0, 1 - (7 * line) / Math.hypot(endX - x, endY - y));
    const points = [...way.slice(0, -1), [x + share * (endX - x), y + share * (endY - y)]].join(" ");
    return [
      <polyline class="casing" points={points} />,
      <polyline points={points} />,
      <circle cx={way[0][0]} cy={way[0][1]} r={1.8 * line} />,
    ];
  };
  return (
    <g id="last-move" style={{ "--line": `${line}px` }}>
      {changed.map(({ key, outline }) => (
        <polygon key={key} points={outline.join(" ")} />
      ))}
      <g>{lastMove.ways.flatMap(trail)}</g>
    </g>
  );
}

/** Looking never acts: a click shows a place's card, or else ticks the place in the open form. */
function SpotShape({ table, spot, isOnWay }: At & { spot: Spot; isOnWay: boolean }) {
  const { moves } = table;
  const [offered, tick] = [moves.at(spot), moves.tickAt(spot)];
  const isPicked = tick && moves.draft.has(tick.field, tick.choice);
  const kinds = {
    spot: true,
    target: tick || offered.length,
    quiet: !tick && !offered.some(({ isAnswer }) => isAnswer),
    picked: isPicked,
    inspected: spot.key === moves.inspected,
  };
  const onClick = () => {
    if (tick) moves.draft.toggle(tick.field, tick.choice);
    moves.inspect(tick || kinds.inspected ? undefined : spot.key);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.repeat || ![" ", "Enter"].includes(event.key)) return;
    event.preventDefault();
    onClick();
  };
  const name = spot.card?.title ?? offered.map(({ label }) => label).join("; ");
  return (
    <polygon
      role="button"
      tabindex={0}
      class={Object.entries(kinds)
        .flatMap(([kind, holds]) => (holds ? [kind] : []))
        .join(" ")}
      points={spot.outline.join(" ")}
      data-place={spot.key}
      data-way={isOnWay ? "" : undefined}
      aria-label={tick ? `${tick.field.label}: ${tick.choice.label}` : name}
      aria-pressed={isPicked}
      onClick={onClick}
      onKeyDown={onKeyDown}
    />
  );
}

function PlaceCard({ table }: At) {
  const { moves, scene } = table;
  const spot = scene.spots.find(({ key }) => key === moves.inspected);
  const offered = spot ? moves.at(spot) : [];
  const card = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!spot) return;
    const opener = document.querySelector<SVGElement>(".spot.inspected");
    card.current?.focus({ preventScroll: true });
    return () => void (table.isLocked || opener?.focus({ preventScroll: true }));
  }, [spot?.key]);
  if (!spot || !(spot.card || offered.length)) return null;
  // It keeps clear of the place itself.
  const heights = spot.outline.filter((_, index) => index % 2);
  const isLow = Math.min(...heights) + Math.max(...heights) > scene.height;
  return (
    <div id="place" ref={card} class={isLow ? "above" : ""} role="group" tabIndex={-1} aria-label={say("This place")}>
      <Thing card={spot.card} />
      {offered.map((move) => (
        <MoveButton key={move.label} table={table} move={{ ...move, isFirst: move.isAnswer }} />
      ))}
      <Button onClick={() => moves.inspect()}>{say("Close")}</Button>
    </div>
  );
}
