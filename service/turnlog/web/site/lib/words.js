// The pages' own words, in the reader's language. They come from where the page came from.

import { kept } from "./link.js";

const PLURALS = ["zero", "one", "two", "few", "many", "other"];
const chosen = kept("localStorage", "turnlog.language");

// A copy of the pages that lacks these files is in English.
const load = (path, otherwise) => fetch(path).then((response) => response.json()).catch(() => otherwise);

// "zh-CN" finds "zh-Hans", and "zh-TW" does not.
function nearest(wanted, tags) {
  const written = (tag) => {
    const { language, script } = new Intl.Locale(tag).maximize();
    return `${language}-${script}`;
  };
  try {
    return tags.find((tag) => tag === wanted) ?? tags.find((tag) => written(tag) === written(wanted));
  } catch {
    return undefined; // It is no language tag.
  }
}

const tags = await load("languages.json", ["en"]);
export const locale = [chosen.read(), ...navigator.languages].map((tag) => nearest(tag, tags)).find(Boolean) ?? "en";
const words = new Map(Object.entries(locale === "en" ? {} : await load(`languages/${locale}.json`, {})));
const plurals = new Intl.PluralRules(locale);
const kinds = PLURALS.filter((kind) => plurals.resolvedOptions().pluralCategories.includes(kind));

// The template must be a literal, for scripts/messages.py. `{count:# day|# days}` picks a form by a number.
export function say(template, values = {}) {
  return (words.get(template) ?? template).replace(/\{(\w+)(?::([^{}]*))?\}/g, (_, name, choices) => {
    const [value, forms] = [values[name], choices?.split("|")];
    return forms ? (forms[kinds.indexOf(plurals.select(value))] ?? forms.at(-1)).replace("#", value) : value;
  });
}

export const listing = (items) => new Intl.ListFormat(locale === "en" ? "en-GB" : locale).format(items);
export const amount = (number, unit, unitDisplay = "long") => number.toLocaleString(locale, { style: "unit", unit, unitDisplay });

export function lengthOfTime(millis) {
  const seconds = Math.ceil(millis / 1000);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  if (hours >= 48) return [amount(Math.floor(hours / 24), "day"), hours % 24 && amount(hours % 24, "hour", "short")].filter(Boolean).join(" ");
  return hours ? `${amount(hours, "hour", "short")} ${amount(minutes, "minute", "short")}` : `${minutes}:${String(seconds % 60).padStart(2, "0")}`;
}

// Translates what the HTML marks with `data-say` or `data-say-label`, and fills in the switch.
export function translatePage() {
  document.documentElement.lang = locale;
  for (const node of document.querySelectorAll("[data-say]")) node.textContent = say(node.textContent);
  for (const node of document.querySelectorAll("[data-say-label]")) node.ariaLabel = say(node.dataset.sayLabel);
  const select = document.getElementById("language");
  for (const tag of tags) {
    const name = new Intl.DisplayNames(tag, { type: "language" }).of(tag);
    select.add(Object.assign(new Option(name, tag, false, tag === locale), { lang: tag }));
  }
  select.hidden = tags.length < 2;
  select.onchange = () => {
    chosen.write(select.value);
    location.reload();
  };
}
