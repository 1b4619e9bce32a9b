// Whether the dice were fair, and how often each seat rolled each face.

import { useMemo } from "preact/hooks";
import { say } from "../../shared/words";
import type { Tally } from "../data";
import { figure, type Replay, seatName } from "../replay";
import { Badge, Card } from "./common";

export function Dice({ replay }: { replay: Replay }) {
  return useMemo(() => {
    const { dice } = replay.data.verdict;
    if (!dice) return null;
    const tallest = Math.max(1, ...dice.tallies.flatMap((tally) => tally.counts));
    return (
      <Card id="dice" name="dice" title={say("Were the dice fair?")}>
        <p>
          <strong>{dice.answer}</strong> {dice.why.join(" ")}
        </p>
        <div class="tallies">
          {dice.tallies.map((tally) => (
            <Bars key={tally.seat} replay={replay} tallest={tallest} {...tally} />
          ))}
        </div>
        <p class="muted">{dice.note}</p>
      </Card>
    );
  }, [replay]);
}

function Bars({ replay, tallest, seat, counts, words }: Tally & { replay: Replay; tallest: number }) {
  const face = (index: number) => replay.marked("face", index + 1, "name") ?? index + 1;
  const spoken = counts.map((count, index) => say("face {face}: {count}", { face: face(index), count })).join(", ");
  return (
    <figure>
      <figcaption>
        <Badge replay={replay} seat={seat} />
        <strong>{seatName(seat)}</strong>
        <span class="muted">
          {say("{count} rolled", { count: figure(counts.reduce((sum, count) => sum + count)) })}
        </span>
      </figcaption>
      <div class="bars" role="img" aria-label={spoken}>
        {counts.map((count, index) => (
          <div key={face(index)}>
            <span class="count">{figure(count)}</span>
            <span
              class="bar"
              style={{ height: `${(48 * count) / tallest}px`, backgroundColor: replay.colours[seat - 1] }}
            />
            <span class="face">{face(index)}</span>
          </div>
        ))}
      </div>
      <p>{say("{remark}.", { remark: words.charAt(0).toUpperCase() + words.slice(1) })}</p>
    </figure>
  );
}
