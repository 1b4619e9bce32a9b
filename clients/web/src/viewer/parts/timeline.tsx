// The list of entries and refusals. Only the rows in sight exist as elements.

import { useLayoutEffect, useRef } from "preact/hooks";
import { useRedraw } from "../../shared/model";
import { say } from "../../shared/words";
import { figure, seatName, timeOfDay } from "../replay";
import type { Row } from "../rows";
import { Badge, Card, type Reading } from "./common";

const ROW_HEIGHT = 64;
const SPARE_ROWS = 4;

export function Timeline({ reader }: Reading) {
  const { replay, rows, query } = reader;
  const isAboutRefusals = /\b(refus|reject)/i.test(query.search) || query.search.includes(say("Refused"));
  const gap = isAboutRefusals ? replay.refusalGaps().join(" ") : "";
  const found = rows.length ? say("{count} found", { count: figure(rows.length) }) : !gap && say("Nothing found");
  const onKeyDown = ({ key, shiftKey }: KeyboardEvent) => {
    if (key === "Enter") reader.findNext(shiftKey ? -1 : 1);
    if (key !== "Escape") return;
    reader.ask({ search: "" });
    document.getElementById("timeline")?.focus();
  };
  const count = (
    <span id="found" class="muted" role="status">
      {(query.search.trim() || query.seat > 0) && found}
    </span>
  );
  return (
    <Card name="timeline" class="timeline" title={say("Timeline")} beside={count}>
      <search class="filters">
        <input
          id="search"
          type="search"
          autocomplete="off"
          placeholder={say("Search")}
          aria-label={say("Search the timeline")}
          title={say("Words, a rule id, a time or an entry's number (/)")}
          value={query.search}
          onInput={(event) => reader.ask({ search: event.currentTarget.value })}
          onKeyDown={onKeyDown}
        />
        <select
          id="seat-filter"
          aria-label={say("Filter by seat")}
          value={query.seat}
          onChange={(event) => reader.ask({ seat: Number(event.currentTarget.value) })}
        >
          {[0, ...replay.seats].map((seat) => (
            <option key={seat} value={seat}>
              {seat ? seatName(seat) : say("All seats")}
            </option>
          ))}
        </select>
      </search>
      <p id="gap" role="status">
        {gap || null}
      </p>
      <Rows reader={reader} />
    </Card>
  );
}

function Rows({ reader }: Reading) {
  const { rows, seq } = reader;
  const list = useRef<HTMLDivElement>(null);
  const redraw = useRedraw();
  const next = rows.findIndex((row) => row.seq >= seq);
  const selected = rows[next]?.seq === seq ? next : -1;
  useLayoutEffect(() => {
    if (list.current) new ResizeObserver(redraw).observe(list.current);
  }, []);
  useLayoutEffect(() => {
    const top = (next < 0 ? rows.length - 1 : next) * ROW_HEIGHT;
    const { scrollTop = 0, clientHeight = 0 } = list.current ?? {};
    if (top >= scrollTop && top + ROW_HEIGHT <= scrollTop + clientHeight) return;
    list.current?.scrollTo(0, top - ROW_HEIGHT * Math.floor(clientHeight / ROW_HEIGHT / 3));
    redraw();
  }, [rows, seq]);
  const { scrollTop = 0, clientHeight = 0 } = list.current ?? {};
  const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
  const end = Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + SPARE_ROWS;
  return (
    <div
      id="timeline"
      ref={list}
      role="listbox"
      tabIndex={0}
      aria-labelledby="timeline-title"
      aria-activedescendant={selected >= first && selected < end ? `row-${selected}` : undefined}
      style={{ "--row-height": `${ROW_HEIGHT}px` }}
      onScroll={redraw}
    >
      <div id="rows" role="presentation" style={{ height: `${rows.length * ROW_HEIGHT}px` }}>
        {rows.slice(first, end).map((row, offset) => (
          <Option key={first + offset} reader={reader} row={row} index={first + offset} selected={selected} />
        ))}
      </div>
    </div>
  );
}

const Option = ({ reader, row, index, selected }: Reading & { row: Row; index: number; selected: number }) => (
  <div
    id={`row-${index}`}
    class={`row ${row.kind ?? "plain"}`}
    role="option"
    aria-selected={index === selected}
    aria-posinset={index + 1}
    aria-setsize={reader.rows.length}
    style={{ top: `${index * ROW_HEIGHT}px` }}
    onClick={() => reader.pick(row.seq)}
  >
    <div class="row-head">
      {row.kind !== "refusal" && <span class="seq">{row.seq}</span>}
      {row.flag && <strong class="flag">{row.flag}</strong>}
      {row.seat ? <Badge replay={reader.replay} seat={row.seat} /> : null}
      <span class="who">{row.who}</span>
      {row.time !== undefined && <span class="when">{timeOfDay(row.time)}</span>}
    </div>
    <div class="row-text">{row.lines.join(" ")}</div>
  </div>
);
