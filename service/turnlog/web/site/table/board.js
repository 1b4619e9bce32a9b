// The scene: a backdrop, parts that are kept from move to move, and places to click.

import { byId, el, fill } from "../lib/dom.js";

const SVG = "http://www.w3.org/2000/svg";
const [STEP_MILLIS, LEAST_SLIDE_MILLIS, MOST_SLIDE_MILLIS] = [90, 250, 1000];

function shape(tag, attributes = {}, ...children) {
  const node = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return fill(node, children);
}

const parsed = (markup = "") => [
  ...new DOMParser().parseFromString(`<svg xmlns="${SVG}">${markup}</svg>`, "image/svg+xml").documentElement.childNodes,
];
const picture = (width, height, ...children) =>
  shape("svg", { viewBox: `0 0 ${width} ${height}`, "font-family": "system-ui, sans-serif" }, children);
const pairs = (numbers) => numbers.flatMap((x, index) => (index % 2 ? [] : [[x, numbers[index + 1]]]));

export const markerOf = (markup) => picture(32, 32, parsed(markup));

// Moves only the nodes that are out of place, so that the others keep the focus.
function arrange(parent, nodes) {
  nodes.forEach((node, index) => parent.children[index] === node || parent.insertBefore(node, parent.children[index] ?? null));
  while (parent.children.length > nodes.length) parent.lastChild.remove();
}

export class Board {
  #parts = new Map();
  #places = new Map();
  #layers = null;
  #areas = [];
  panels = new Map();
  // Whether the game has a drawing. It is undefined before the start.
  isDrawn;

  // Takes every view in turn, since each holds only what has changed. Gives how long the pieces slide.
  take({ scene, panels = [], table }, maySlide) {
    if (scene?.isWhole) this.#begin(scene);
    for (const panel of panels) this.panels.set(panel.seat, { marker: this.panels.get(panel.seat)?.marker, ...panel });
    if (!this.isDrawn) fill(byId("board"), table && el("pre", table));
    if (!this.isDrawn || !scene) return 0;
    for (const key of scene.removedParts ?? []) this.#parts.delete(key);
    const slides = (scene.parts ?? []).map((part) => this.#put(part, maySlide));
    const painted = [...this.#parts].sort(([key, one], [otherKey, other]) => one.layer - other.layer || (key < otherKey ? -1 : 1));
    arrange(this.#layers.parts, painted.map(([, { node }]) => node));
    this.#takePlaces(scene);
    return Math.max(0, ...slides);
  }

  // Everything that can be clicked: its `key`, `node` and `card`, and the `commands` and `choices` that it may mean.
  get spots() {
    return [...this.#places.values(), ...this.#areas];
  }

  #begin({ width, height, backdrop }) {
    this.isDrawn = Boolean(width);
    for (const held of [this.#parts, this.#places, this.panels]) held.clear();
    this.#layers = { parts: shape("g"), spots: shape("g") };
    const drawing = shape("g", { "aria-hidden": true }, parsed(backdrop), this.#layers.parts);
    if (width) fill(byId("board"), picture(width, height, drawing, this.#layers.spots));
  }

  #put({ key = "", svg, x = 0, y = 0, layer = 0, path = [] }, maySlide) {
    const before = this.#parts.get(key);
    const node = before?.node ?? shape("g", { "data-part": key });
    if (svg !== undefined) fill(node, parsed(svg));
    node.setAttribute("transform", `translate(${x} ${y})`);
    this.#parts.set(key, { node, x, y, layer });
    if (!before) return 0;
    const way = [[before.x, before.y], ...pairs(path), [x, y]].filter((point, index, all) => String(point) !== String(all[index - 1]));
    if (way.length < 2) return 0;
    for (const unfinished of node.getAnimations()) unfinished.cancel();
    if (!maySlide) return 0;
    const duration = Math.min(MOST_SLIDE_MILLIS, Math.max(LEAST_SLIDE_MILLIS, STEP_MILLIS * way.length));
    node.animate(way.map(([across, down]) => ({ transform: `translate(${across}px, ${down}px)` })), { duration, easing: "ease-in-out" });
    return duration;
  }

  #takePlaces({ places = [], removedPlaces = [], targets = [] }) {
    const spot = (key, outline, card, node = shape("polygon", { role: "button", tabindex: 0, "data-place": key })) => {
      node.setAttribute("points", outline.join(" "));
      return { key, node, card, commands: [], choices: [] };
    };
    for (const key of removedPlaces) this.#places.delete(key);
    for (const { key, outline, card } of places) this.#places.set(key, spot(key, outline, card, this.#places.get(key)?.node));
    for (const place of this.#places.values()) Object.assign(place, { commands: [], choices: [] });
    const earlier = new Map(this.#areas.map(({ key, node }) => [key, node]));
    this.#areas = [];
    for (const { place, outline, commands = [], choices = [] } of targets) {
      if (!place) this.#areas.push(spot(String(outline), outline, undefined, earlier.get(String(outline))));
      Object.assign(place ? this.#places.get(place) : this.#areas.at(-1), { commands, choices });
    }
    arrange(this.#layers.spots, this.spots.map(({ node }) => node));
  }
}
