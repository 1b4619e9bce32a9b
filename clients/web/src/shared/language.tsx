// The languages of the site that the page came from. A copy that lacks their files is in English.

import { chosenLanguage, locale, preferredOf, say, speak } from "./words";

let tags = ["en"];

function load<T>(path: string, otherwise: T): Promise<T> {
  return fetch(path)
    .then((response) => response.json())
    .catch(() => otherwise);
}

export async function loadLanguage(): Promise<void> {
  tags = await load("languages.json", tags);
  const tag = preferredOf(tags);
  speak(tag, tag === "en" ? {} : await load(`languages/${tag}.json`, {}));
}

export function LanguageSwitch() {
  const choose = (tag: string) => {
    chosenLanguage.write(tag);
    location.reload();
  };
  if (tags.length < 2) return null;
  return (
    <select id="language" aria-label={say("Language")} value={locale} onChange={(e) => choose(e.currentTarget.value)}>
      {tags.map((tag) => (
        <option key={tag} value={tag} lang={tag}>
          {new Intl.DisplayNames(tag, { type: "language" }).of(tag)}
        </option>
      ))}
    </select>
  );
}
