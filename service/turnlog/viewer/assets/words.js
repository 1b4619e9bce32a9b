// The page's data, and its own words in the language that it was made in.

const pageData = JSON.parse(document.getElementById("data").textContent);
const translations = new Map(Object.entries(pageData.words));

// The template must be a literal, for scripts/messages.py.
const say = (template, values) => (translations.get(template) ?? template).replace(/\{(\w+)\}/g, (_, name) => values[name]);
const seatName = (number) => say("Seat {number}", { number });

document.documentElement.lang = pageData.language;
for (const node of document.querySelectorAll("[data-say]")) node.textContent = say(node.textContent);
for (const name of ["aria-label", "title", "placeholder"]) {
  for (const node of document.querySelectorAll(`[data-say-${name}]`)) node.setAttribute(name, say(node.getAttribute(`data-say-${name}`)));
}
