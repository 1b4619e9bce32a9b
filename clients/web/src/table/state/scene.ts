// The board and the seats' panels, as the views so far add up, and what the latest entry did to them.

import type { Card, Scene as Change, Panel, Part, Place, Target, View } from "@turnlog/client/browser";

export const ROLL_MILLIS = 500;
const [STEP_MILLIS, LEAST_SLIDE_MILLIS, MOST_SLIDE_MILLIS] = [110, 300, 1300];
/** An entry that changes more places than this is about none of them. */
const MOST_MARKED_PLACES = 3;

export type Point = [x: number, y: number];

/** Somewhere that can be clicked: a place, or an area where a click means a move. */
export interface Spot extends Pick<Target, "outline" | "commands" | "choices"> {
  key: string;
  card?: Card;
}

export interface Motion {
  /** The keys of the dice that were rolled. */
  dice: string[];
  slides: { key: string; way: Point[]; millis: number }[];
  /** Of it all. */
  millis: number;
}

const STILL: Motion = { dice: [], slides: [], millis: 0 };
/** A number, perhaps with the sign of a currency. A seat's first figure counts as its money if it is one. */
export const AMOUNT = /^(\p{Sc}?)(-?\d[\d,]*)$/u;

const pairs = (numbers: number[]) => numbers.flatMap((x, n): Point[] => (n % 2 ? [] : [[x, numbers[n + 1]]]));

/** Such as "+$200", if both are amounts. */
function difference(before = "", after = ""): string {
  const [old, now] = [AMOUNT.exec(before), AMOUNT.exec(after)];
  if (!old || !now) return "";
  const by = Number(now[2].replaceAll(",", "")) - Number(old[2].replaceAll(",", ""));
  return by ? `${by > 0 ? "+" : "−"}${now[1]}${Math.abs(by).toLocaleString("en-US")}` : "";
}

export class Scene {
  /** 0 before the start, and for a game with no drawing. */
  width = 0;
  height = 0;
  backdrop = "";
  spots: Spot[] = [];
  motion = STILL;
  /** The ways that pieces went, and the places that changed, in the last entry that did either. */
  lastMove = { ways: [] as Point[][], places: [] as string[] };
  readonly panels = new Map<number, Panel>();
  /** For each seat, the latest change of its money since the last roll. */
  readonly gains = new Map<number, { text: string; seq: bigint }>();
  readonly #parts = new Map<string, Part>();
  readonly #places = new Map<string, Place>();

  /** In the order in which to paint them. */
  get parts(): Part[] {
    return [...this.#parts.values()].sort((one, other) => one.layer - other.layer || (one.key < other.key ? -1 : 1));
  }

  /** Takes every view in turn, since each holds only what has changed. */
  take({ scene, panels, seq }: View, wasRoll: boolean): void {
    if (scene?.isWhole) this.#begin(scene);
    if (wasRoll) this.gains.clear();
    for (const panel of panels) {
      const before = this.panels.get(panel.seat);
      const text = difference(before?.facts[0]?.value, panel.facts[0]?.value);
      if (text) this.gains.set(panel.seat, { text, seq });
      this.panels.set(panel.seat, { ...panel, marker: panel.marker || (before?.marker ?? "") });
    }
    if (!scene) return;
    this.#noteMotion(scene, wasRoll);
    for (const key of scene.removedParts) this.#parts.delete(key);
    for (const part of scene.parts)
      this.#parts.set(part.key, { ...part, svg: part.svg ?? this.#parts.get(part.key)?.svg });
    for (const key of scene.removedPlaces) this.#places.delete(key);
    for (const place of scene.places) this.#places.set(place.key, place);
    this.spots = this.#spotsFor(scene.targets);
  }

  holdStill(): void {
    this.motion = STILL;
  }

  #begin({ width, height, backdrop }: Change): void {
    Object.assign(this, { width, height, backdrop, lastMove: { ways: [], places: [] } });
    for (const held of [this.#parts, this.#places, this.panels, this.gains]) held.clear();
  }

  #noteMotion({ isWhole, parts, places, removedParts }: Change, wasRoll: boolean): void {
    const moved = parts.flatMap(({ key, x, y, path }) => {
      const before = this.#parts.get(key);
      const stops: Point[] = before ? [[before.x, before.y], ...pairs(path), [x, y]] : [];
      const way = stops.filter((point, n) => String(point) !== String(stops[n - 1]));
      const millis = Math.min(MOST_SLIDE_MILLIS, Math.max(LEAST_SLIDE_MILLIS, STEP_MILLIS * way.length));
      return way.length > 1 ? [{ key, way, millis, hasPath: path.length > 0 }] : [];
    });
    const keys = new Set([...this.#parts.keys(), ...parts.map(({ key }) => key)]);
    const dice = wasRoll ? [...keys].filter((key) => /^die\b/.test(key) && !removedParts.includes(key)) : [];
    const millis = (dice.length ? ROLL_MILLIS : 0) + Math.max(0, ...moved.map((slide) => slide.millis));
    this.motion = { dice, slides: moved, millis };
    const ways = moved.filter(({ hasPath }) => hasPath).map(({ way }) => way);
    const changed = isWhole || places.length > MOST_MARKED_PLACES ? [] : places.map(({ key }) => key);
    if (ways.length || changed.length) this.lastMove = { ways, places: changed };
  }

  #spotsFor(targets: Target[]): Spot[] {
    const places = [...this.#places.values()].map(({ key, outline, card }) => {
      const { commands = [], choices = [] } = targets.find(({ place }) => place === key) ?? {};
      return { key, outline, card, commands, choices };
    });
    const areas = targets.filter(({ place }) => !place).map((area) => ({ ...area, key: String(area.outline) }));
    return [...places, ...areas];
  }
}
