// Cards and facts, as a question, an action, a place or a seat's panel has them.

import { el } from "../lib/dom.js";

export const factsOf = (facts = []) =>
  facts.length > 0 && el("dl.facts", facts.map(({ label, value }) => el("div", el("dt", label), el("dd", value))));

export function cardOf(card) {
  if (!card) return null;
  const node = el("div.thing", el("h3", card.title), factsOf(card.facts), card.text && el("p", card.text));
  if (card.colour) node.style.borderTopColor = card.colour;
  return node;
}
