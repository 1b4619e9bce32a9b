// What the table's parts share.

import type { Card, Fact } from "@turnlog/client/browser";
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { useRedraw } from "../../shared/model";
import { listing } from "../../shared/words";
import type { Table } from "../state/table";

const COLOURS = ["#c0392b", "#1f63b5", "#1e7d45", "#a86400", "#7b3fa0", "#0b7a80", "#b83280", "#4a5560"];

export interface At {
  table: Table;
}

export const namesOf = (table: Table, seats: number[]) => ({ names: listing(seats.map(table.nameOf)) });

/** Shapes from the server, which has escaped all the text in them. */
export const Shapes = ({ svg = "" }) => <g class="shapes" dangerouslySetInnerHTML={{ __html: svg }} />;

/** The seat's piece, or its number before the start. */
export function Badge({ table, seat }: At & { seat: number }) {
  const marker = table.scene.panels.get(seat)?.marker;
  return (
    <span
      class="badge"
      aria-hidden="true"
      style={marker ? {} : { backgroundColor: COLOURS[(seat - 1) % COLOURS.length] }}
    >
      {marker ? (
        <svg viewBox="0 0 32 32" aria-hidden="true">
          <Shapes svg={marker} />
        </svg>
      ) : (
        seat
      )}
    </span>
  );
}

export const Facts = ({ facts }: { facts: Fact[] }) =>
  facts.length > 0 && (
    <dl class="facts">
      {facts.map(({ label, value }) => (
        <div>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );

export const Thing = ({ card }: { card?: Card }) =>
  card && (
    <div class="thing" style={{ borderTopColor: card.colour }}>
      <h3>{card.title}</h3>
      <Facts facts={card.facts} />
      {card.text && <p>{card.text}</p>}
    </div>
  );

export const Prompt = ({ text, children }: { text: string; children?: ComponentChildren }) => (
  <div class="prompt">
    <p>{text}</p>
    {children}
  </div>
);

/** The server's time, by which the part is drawn again several times a second. */
export function useTime({ connection }: Table): number {
  const redraw = useRedraw();
  useEffect(() => {
    const timer = setInterval(redraw, 250);
    return () => clearInterval(timer);
  }, []);
  return connection.now();
}
