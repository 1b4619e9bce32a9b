// Builds elements. A string always becomes a text node, never markup.

const byId = (id) => document.getElementById(id);

function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return parent;
}

function withAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

// `el("p.muted", "text")` is a paragraph of the class "muted".
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  return fill(node, children);
}

function svgEl(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(withAttributes(node, attributes), children);
}

function seatBadge(seat, colours) {
  const badge = withAttributes(el("span.badge", String(seat)), { "aria-hidden": true });
  badge.style.backgroundColor = colours[seat - 1];
  return badge;
}

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const figure = (value) => (typeof value === "number" ? value.toLocaleString("en-US") : value);
const signed = (change) => (change > 0 ? "+" : "−") + figure(Math.abs(change));
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const timeOfDay = (millis) => new Date(millis).toISOString().slice(11, 19);
const dateAndTime = (millis) =>
  `${new Date(millis).toISOString().slice(0, 10)} ${timeOfDay(millis)} UTC`;
