// The viewer's parts, all at the reader's place.

import { useLayoutEffect } from "preact/hooks";
import { useModel } from "../shared/model";
import { say } from "../shared/words";
import { isPlayable, type Summary } from "./data";
import { Board, Cards } from "./parts/board";
import { Chart } from "./parts/chart";
import { Controls, Keys, onKey } from "./parts/controls";
import { Dice } from "./parts/dice";
import { Dispute, Rulings } from "./parts/dispute";
import { EntryCard } from "./parts/entry";
import { Seats } from "./parts/seats";
import { Heading } from "./parts/summary";
import { Timeline } from "./parts/timeline";
import { Reader } from "./reader";
import { Replay } from "./replay";
import { rowsAt } from "./rows";

/** `playOn` leads to where the same players can be seated again at an entry. */
export function pageOf(data: Summary, playOn?: (seq: number) => void) {
  return (
    <>
      {isPlayable(data) ? <Match reader={new Reader(new Replay(data))} playOn={playOn} /> : <Heading data={data} />}
      <footer class="muted">
        {say(
          "This page tells a record, and is no proof in itself. To check the match, run “turnlog verify” on its record.",
        )}
      </footer>
    </>
  );
}

function Match({ reader, playOn }: { reader: Reader; playOn?: (seq: number) => void }) {
  useModel(reader);
  useLayoutEffect(() => addEventListener("keydown", (event) => onKey(event, reader)), [reader]);
  const { replay, seq } = reader;
  const words = rowsAt(replay, seq).flatMap(({ flag, lines }) => (flag ? [`${flag}.`, ...lines] : lines));
  return (
    <>
      <Heading data={replay.data}>
        <Rulings reader={reader} />
        <LinkFaults reader={reader} />
      </Heading>
      <main id="replay">
        <Controls reader={reader} />
        <div class="stage">
          <Board replay={replay} seq={seq} />
          <EntryCard reader={reader} playOn={replay.data.match.isOver ? playOn : undefined} />
          <Timeline reader={reader} />
        </div>
        <div class="panels">
          <Seats replay={replay} seq={seq} />
          <Chart reader={reader} />
          <Dispute reader={reader} />
          <Dice replay={replay} />
          <Cards replay={replay} />
        </div>
        <Keys />
        {/* A screen reader could not keep up with playing. */}
        <p class="unseen" aria-live="polite">
          {!reader.isPlaying && `${say("Entry {seq}", { seq })}. ${words.join(" ")}`}
        </p>
      </main>
    </>
  );
}

function LinkFaults({ reader: { faults, seq, replay } }: { reader: Reader }) {
  if (!faults.length) return null;
  const what = faults.reduce((first, second) => say("{first}, and {second}", { first, second }));
  return (
    <p id="link-fault" class="notice" role="alert">
      <strong>{say("The link names {what}.", { what })}</strong>{" "}
      {say("This is entry {seq}, in the view “{name}”.", { seq, name: replay.view.name })}
    </p>
  );
}
