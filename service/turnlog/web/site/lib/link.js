// What a page's link says. A token travels in the fragment, which a browser sends to nobody.

import { randomHex } from "../signing/formats.js";

// Storage can be full or switched off. The page then works until it is reloaded.
export function kept(storage, key) {
  return {
    read() {
      try {
        return JSON.parse(window[storage].getItem(key));
      } catch {
        return null;
      }
    },
    write(value) {
      try {
        if (value === null) window[storage].removeItem(key);
        else window[storage].setItem(key, JSON.stringify(value));
      } catch {}
    },
  };
}

// Moves the fragment's fields out of the address bar, and keeps them for this tab.
export function takeLink(page) {
  const link = kept("sessionStorage", `turnlog.${page}`);
  const hasToken = () => new URLSearchParams(location.hash.slice(1)).has("token");
  addEventListener("hashchange", () => hasToken() && location.reload());
  if (!hasToken()) return link.read() ?? {};
  const fields = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  link.write(fields);
  history.replaceState(null, "", location.pathname);
  return fields;
}

export function forgetField(page, name) {
  const link = kept("sessionStorage", `turnlog.${page}`);
  link.write({ ...link.read(), [name]: undefined });
}

// crypto.randomUUID is missing from pages that are served without TLS.
export const randomId = () => randomHex(16);
