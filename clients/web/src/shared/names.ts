// A player's id is anybody's text.

// What could break a line or reorder the text around it. The server refuses the same in a view's names.
const CONTROLS = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{NChar}\u202a-\u202e\u2066-\u206f\ufff9-\ufffb]+/gu;
/** With a seat's number after it, a name stays within the server's 40 characters. */
export const LONGEST_NAME = 34;

export const plain = (text: string) => text.replace(CONTROLS, " ");

/** Only for comparing: it has lost the joiners and selectors that shape a name. */
export const asRead = (name: string) =>
  name
    .replace(/\p{DI}/gu, "")
    .normalize("NFKC")
    .replace(/[\s\u2800]+/g, " ")
    .trim()
    .toLowerCase();

export const isGuest = (playerId: string) => playerId.startsWith("guest:");

/** It is empty if nothing of it could be seen, and is never cut inside a letter or an emoji. */
export function nameIn(playerId: string): string {
  const name = plain(/^guest:(.*?)(#[0-9a-f]{8})?$/s.exec(playerId)?.[1] ?? playerId).trim();
  if (!asRead(name)) return "";
  if ([...name].length <= LONGEST_NAME) return name;
  const start = [...name].slice(0, LONGEST_NAME).join("");
  return `${start.slice(0, new Intl.Segmenter().segment(start).containing(start.length - 1)?.index)}…`;
}
