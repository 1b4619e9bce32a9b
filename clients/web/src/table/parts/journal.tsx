// What happened. It stays scrolled to the latest news, unless the player has scrolled back.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { say } from "../../shared/words";
import { type At, Badge } from "./common";

const NEAR_THE_END = 40;

export function JournalCard({ table }: At) {
  const list = useRef<HTMLDivElement>(null);
  // A change of layout scrolls it too, and that is not the player's wish.
  const reader = useRef({ follows: true, isHandling: false }).current;
  const [isTall, setTall] = useState(false);
  const follow = () => {
    if (!reader.follows) return;
    // News that is too long for the box is read from its start.
    list.current?.scrollTo(0, list.current.querySelector<HTMLElement>("li:last-child")?.offsetTop ?? 0);
    reader.isHandling = false;
  };
  const handle = () => {
    reader.isHandling = true;
  };
  const onScroll = () => {
    const { scrollHeight = 0, scrollTop = 0, clientHeight = 0 } = list.current ?? {};
    if (reader.isHandling) reader.follows = scrollHeight - scrollTop - clientHeight < NEAR_THE_END;
  };
  useLayoutEffect(follow, [table.journal.lines]);
  useLayoutEffect(() => {
    if (list.current) new ResizeObserver(follow).observe(list.current);
  }, []);
  // A player who moves wants to see what comes of it.
  if (table.isSending) reader.follows = true;
  return (
    <section id="past" class={isTall ? "card tall" : "card"} aria-labelledby="journal-title">
      <h2 id="journal-title">{say("What happened")}</h2>
      <button
        type="button"
        class="unfold"
        aria-label={say("Earlier news")}
        aria-expanded={isTall}
        onClick={() => setTall(!isTall)}
      />
      <div
        id="journal"
        ref={list}
        role="log"
        tabIndex={0}
        aria-labelledby="journal-title"
        onScroll={onScroll}
        onWheel={handle}
        onPointerDown={handle}
        onTouchMove={handle}
        onKeyDown={handle}
      >
        <ol>
          {table.journal.lines.map(({ seq, seat, text }) => (
            <li key={seq}>
              {seat > 0 && <Badge table={table} seat={seat} />}
              <span>{text}</span>
            </li>
          ))}
        </ol>
      </div>
    </section>
  );
}
