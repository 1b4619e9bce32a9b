// The pages' own words, in the reader's language.

import { kept } from "./storage";

const PLURALS = ["zero", "one", "two", "few", "many", "other"] as const;

type Values = Record<string, string | number | bigint>;

export const chosenLanguage = kept<string>("localStorage", "turnlog.language");
export let locale = "en";
let words = new Map<string, string>();

export function speak(tag: string, translations: Record<string, string>): void {
  locale = document.documentElement.lang = tag;
  words = new Map(Object.entries(translations));
}

/** The one that the reader likes best. "zh-CN" finds "zh-Hans", and "zh-TW" does not. */
export function preferredOf(tags: string[]): string {
  const written = (tag: string) => {
    const { language, script } = new Intl.Locale(tag).maximize();
    return `${language}-${script}`;
  };
  const nearest = (wanted: string) => {
    try {
      return tags.find((tag) => tag === wanted) ?? tags.find((tag) => written(tag) === written(wanted));
    } catch {
      return undefined; // It is no language tag.
    }
  };
  return [chosenLanguage.read() ?? "", ...navigator.languages].map(nearest).find(Boolean) ?? "en";
}

/** The template must be a literal, for scripts/messages.py. `{count:# day|# days}` picks a form by a number. */
export function say(template: string, values: Values = {}): string {
  return (words.get(template) ?? template).replace(/\{(\w+)(?::([^{}]*))?\}/g, (_, name: string, choices?: string) => {
    const value = String(values[name]);
    return choices ? formFor(Number(value), choices.split("|")).replace("#", value) : value;
  });
}

function formFor(count: number, forms: string[]): string {
  const plurals = new Intl.PluralRules(locale);
  const kinds = PLURALS.filter((kind) => plurals.resolvedOptions().pluralCategories.includes(kind));
  return forms[kinds.indexOf(plurals.select(count))] ?? forms[forms.length - 1];
}

export const listing = (items: string[]) => new Intl.ListFormat(locale === "en" ? "en-GB" : locale).format(items);

/** So that it cannot reorder the text around it. */
export const isolated = (text: string) => `\u2068${text}\u2069`;
