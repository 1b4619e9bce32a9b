// The buttons and keys that move the reader.

import { say } from "../../shared/words";
import type { Reader } from "../reader";
import type { Reading } from "./common";

const SPEEDS = [1, 4, 16];

export function Controls({ reader }: Reading) {
  const { seq, replay } = reader;
  const { views } = replay.data;
  const stepper = (id: string, steps: number, label: string, title: string, icon: string) => (
    <button id={id} type="button" aria-label={label} title={title} onClick={() => reader.step(steps)}>
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={icon} />
      </svg>
    </button>
  );
  const setSpeed = (index: number) => {
    reader.speed = SPEEDS[index];
  };
  return (
    <nav class="transport" aria-label={say("Playback")}>
      <div class="buttons">
        {stepper("first", -Infinity, say("First entry"), say("First entry (Home)"), "M3 3h2v10H3zM13 3v10L6 8z")}
        {stepper(
          "previous",
          -1,
          say("Previous entry"),
          say("Previous entry (Left arrow)"),
          "M10 2l1.5 1.5L7 8l4.5 4.5L10 14 4 8z",
        )}
        <button id="play" type="button" title={say("Play or pause (Space)")} onClick={() => reader.togglePlay()}>
          {reader.isPlaying ? say("Pause") : say("Autoplay")}
        </button>
        {stepper("next", 1, say("Next entry"), say("Next entry (Right arrow)"), "M6 2L4.5 3.5 9 8l-4.5 4.5L6 14l6-6z")}
        {stepper("last", Infinity, say("Last entry"), say("Last entry (End)"), "M11 3h2v10h-2zM3 3v10l7-5z")}
        <select id="speed" aria-label={say("Speed")} onChange={(event) => setSpeed(event.currentTarget.selectedIndex)}>
          {SPEEDS.map((speed) => (
            <option key={speed}>{speed}×</option>
          ))}
        </select>
      </div>
      <input
        id="scrubber"
        type="range"
        autocomplete="off"
        aria-label={say("Entry")}
        aria-valuetext={say("{seq} of {total}", { seq, total: replay.length })}
        min={1}
        max={replay.length}
        value={seq}
        onInput={(event) => reader.go(Number(event.currentTarget.value))}
      />
      <span id="place" aria-hidden="true">
        {seq} / {replay.length}
      </span>
      <label class="view">
        <span>{say("View as")}</span>{" "}
        <select
          id="view"
          disabled={views.length === 1}
          value={replay.view.name}
          onChange={(event) => reader.look(views[event.currentTarget.selectedIndex])}
        >
          {views.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </label>
    </nav>
  );
}

export function Keys() {
  const uses: [string[], string][] = [
    [["←", "→"], say("step")],
    [["Shift"], say("ten at a time")],
    [["Home", "End"], say("first and last")],
    [["Space"], say("play")],
    [["/"], say("search")],
    [["V"], say("next view")],
  ];
  return (
    <p class="keys muted">
      {uses.map(([keys, use]) => (
        <span key={use}>
          {keys.map((key) => [<kbd>{key}</kbd>, " "])}
          {use}
        </span>
      ))}
    </p>
  );
}

export function onKey(event: KeyboardEvent, reader: Reader): void {
  const action = !(event.ctrlKey || event.metaKey || event.altKey) && actionFor(event, reader);
  if (!action) return;
  event.preventDefault();
  action();
}

/** A key is left alone wherever the focused element has its own use for it. */
function actionFor(event: KeyboardEvent, reader: Reader): (() => void) | undefined {
  const [{ key, shiftKey }, target] = [event, event.target as Element];
  if (target.matches("#search, select")) return undefined;
  if (key === " " && target.matches("button, summary")) return undefined;
  const scrollsSideways = target.matches("#board-frame, .wide") && target.scrollWidth > target.clientWidth;
  if (key.startsWith("Arrow") && scrollsSideways) return undefined;
  const stride = shiftKey ? 10 : 1;
  const steps: Record<string, number> = {
    ...{ ArrowLeft: -stride, ArrowRight: stride, Home: -Infinity, End: Infinity },
    ...(target.id === "timeline" && { ArrowUp: -stride, ArrowDown: stride, PageUp: -10, PageDown: 10 }),
  };
  if (steps[key]) return () => reader.step(steps[key]);
  return {
    " ": () => reader.togglePlay(),
    "/": () => document.getElementById("search")?.focus(),
    v: () => reader.nextView(),
  }[key.toLowerCase()];
}
