// What a page keeps, and what its link says. A token travels in the fragment, which a browser sends to nobody.

export interface Kept<T> {
  read(): T | null;
  write(value: T | null): void;
}

/** Storage can be full or switched off. The page then works until it is reloaded. */
export function kept<T>(storage: "localStorage" | "sessionStorage", key: string): Kept<T> {
  let unstored: T | null = null;
  return {
    read() {
      try {
        return unstored ?? JSON.parse(window[storage].getItem(key) ?? "null");
      } catch {
        return null;
      }
    },
    write(value) {
      try {
        if (value === null) window[storage].removeItem(key);
        else window[storage].setItem(key, JSON.stringify(value));
        unstored = null;
      } catch {
        unstored = value;
      }
    },
  };
}

/** The fields that leave the address bar. */
export interface Link {
  token?: string;
  /** The URL of the HTTP port, if that is not where the page came from. */
  server?: string;
  /** A signed seat's secrets: from its private link, or from the device that has handed it over. */
  key?: string;
  code?: string;
}

type Page = "table" | "console" | "viewer";
type Fields = Record<string, string | number | bigint | false | undefined>;

export const linkOf = (page: Page) => kept<Link>("sessionStorage", `turnlog.${page}`);
export const address = () => new URLSearchParams(location.hash.slice(1));

/** A copy of the pages on another web server may need their whole names. */
export const pathTo = (page: string) => (location.pathname.endsWith(".html") ? `${page}.html` : page);

export function fragment(fields: Fields | Link): string {
  const given = Object.entries(fields).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return `#${new URLSearchParams(given)}`;
}

/** Moves the link out of the address bar, and keeps it for this tab. */
export function takeLink(page: Page): Link {
  addEventListener("hashchange", () => address().has("token") && location.reload());
  if (!address().has("token")) return linkOf(page).read() ?? {};
  const { token, server, key, code, ...rest } = Object.fromEntries(address());
  linkOf(page).write({ token, server, key, code });
  history.replaceState(null, "", location.pathname + fragment(rest).replace(/^#$/, ""));
  return { token, server, key, code };
}

/** Opens this page afresh with another link. */
export function switchLink(page: Page, link: Link): void {
  history.replaceState(null, "", fragment({ ...Object.fromEntries(address()), ...link }));
  linkOf(page).write(null);
  location.reload();
}
