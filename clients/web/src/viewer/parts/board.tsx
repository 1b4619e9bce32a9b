// The game's drawing, or its table as text if it has none.

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { say } from "../../shared/words";
import { REFEREE, SPECTATOR } from "../data";
import type { Replay } from "../replay";
import { clamp } from "../tracks";
import { type At, Card, scrollable } from "./common";

/** The least size of text on an enlarged board, in pixels. */
const LEGIBLE = 11;

function titleOf({ replay, seq }: At): string {
  const place = { number: replay.view.viewer, seq: Math.min(seq, replay.playable) };
  if (place.number === REFEREE) return say("The referee's view after entry {seq}", place);
  if (place.number === SPECTATOR) return say("The spectator's view after entry {seq}", place);
  return say("Seat {number}'s view after entry {seq}", place);
}

function enlargement({ backdrop }: Replay): number {
  const sizes = [...backdrop.querySelectorAll("text")].map((text) => Number(text.getAttribute("font-size")));
  return clamp(LEGIBLE / Math.min(10, ...sizes), 1.1, 2);
}

/** Each shape is its own key, so that those that stay keep their elements: laying out text is most of a step. */
function Shapes({ shapes }: { shapes: string[] }) {
  const repeats = new Map<string, number>();
  return shapes.map((shape) => {
    repeats.set(shape, (repeats.get(shape) ?? 0) + 1);
    return <g key={`${repeats.get(shape)}${shape}`} dangerouslySetInnerHTML={{ __html: shape }} />;
  });
}

export function Board(at: At) {
  const { replay, seq } = at;
  const { board } = replay.data;
  const frame = useRef<HTMLDivElement>(null);
  /** The point around which it is enlarged, as shares of its width and height. */
  const [middle, setMiddle] = useState<number[]>();
  const scale = useMemo(() => enlargement(replay), [replay]);
  useLayoutEffect(() => {
    if (!middle || !frame.current) return;
    const { scrollWidth, scrollHeight, clientWidth, clientHeight } = frame.current;
    frame.current.scrollTo(middle[0] * scrollWidth - clientWidth / 2, middle[1] * scrollHeight - clientHeight / 2);
  }, [middle]);
  const zoom = (across: number, down: number) => setMiddle(middle ? undefined : [across, down]);
  const zoomAt = ({ clientX, clientY, currentTarget }: MouseEvent) => {
    const { left, top, width, height } = (currentTarget as Element).getBoundingClientRect();
    zoom((clientX - left) / width, (clientY - top) / height);
  };
  const scene = replay.seen("scene", seq);
  const enlarge = board && (
    <button id="zoom" type="button" class="small" aria-pressed={Boolean(middle)} onClick={() => zoom(0.5, 0.5)}>
      {say("Enlarge")}
    </button>
  );
  return (
    <Card name="board" class="table" title={titleOf(at)} beside={enlarge}>
      <div id="board-frame" ref={frame} class={middle && "enlarged"} {...scrollable("board")}>
        {board ? (
          <svg
            id="board"
            role="img"
            aria-label={say("The board. The table of seats gives its figures as text.")}
            viewBox={`0 0 ${board.width} ${board.height}`}
            style={{ "--enlarged": `${Math.ceil(board.width * scale)}px` }}
            onClick={zoomAt}
          >
            <g id="still" dangerouslySetInnerHTML={{ __html: board.shapes }} />
            <g id="moving">
              <Shapes shapes={scene} />
            </g>
          </svg>
        ) : (
          <pre id="plain-board">{scene.join("\n") || say("Play has not started.")}</pre>
        )}
      </div>
      {board && (
        <p id="zoom-hint" class="muted narrow">
          {say("Tap the board to enlarge it there, and again to see all of it.")}
        </p>
      )}
    </Card>
  );
}

/** What is printed on the game's cards, such as a deed's rents, if its board says. */
export function Cards({ replay }: { replay: Replay }) {
  return useMemo(() => {
    const cards = [...replay.backdrop.querySelectorAll<SVGElement>("[data-facts]")].map(({ dataset }) => (
      <div>
        <h3>{dataset.name}</h3>
        <dl>
          {dataset.facts?.split("; ").map((fact) => (
            <div key={fact}>
              <dt>{fact.split(": ")[0]}</dt>
              <dd>{fact.split(": ")[1]}</dd>
            </div>
          ))}
        </dl>
      </div>
    ));
    return (
      <details id="cards" class="card across" hidden={!cards.length}>
        <summary>
          <h2>{say("Prices and rents")}</h2>
        </summary>
        <div id="card-list">{cards}</div>
      </details>
    );
  }, [replay]);
}
