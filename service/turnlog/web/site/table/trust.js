// Tells the player whether this device signs for the seat, and hands over its receipts.

import { button, byId, download, el, fill } from "../lib/dom.js";
import { toHex } from "../signing/formats.js";

export const LINK_EXPOSED =
  "The server took your share of a roll and did not use it, so its operator can foresee your next roll.";

// `keys` are this device's seats in the match, as the signer keeps them.
export const ownKey = (keys, seat) => keys.find(({ number }) => number && number === seat);

export function receiptButtons(keys) {
  const saving = (label, receipt) => {
    const file = new Blob([JSON.stringify(receipt)], { type: "application/json" });
    return button(label, () => download(`receipt-${receipt.match_id.slice(0, 8)}-${receipt.seq}.json`, file));
  };
  const buttons = keys
    .filter(({ receipts }) => receipts.length)
    .map(({ receipts: [first, latest], conflicting }) => [
      saving("Save my first receipt", first),
      saving("Save my latest receipt", latest),
      conflicting && saving("Save the receipt that conflicts", conflicting),
    ]);
  return buttons.length > 0 && el("div.row", buttons);
}

function standing({ keys, view, match, signer }) {
  const own = ownKey(keys, view.seat);
  if (own) {
    const dice = own.used < own.links ? " Your rolls take a share of chance from it too." : "";
    return ["This device signs your moves", `So nobody else can move in your name unnoticed.${dice}`];
  }
  if (match.seats[view.seat - 1]?.publicKey) return ["Another device signs your moves", ""];
  const why = signer.isAble
    ? "A seat can get a key only before the start, and not under the first version of the rules."
    : "That needs a recent browser with storage, and a page that comes over TLS.";
  return ["Your moves are not signed", `You have the operator's word for them. ${why}`];
}

export function showTrust(table) {
  const [title, text] = standing(table);
  const receipts = receiptButtons(table.keys);
  byId("trust").hidden = !table.view.seat;
  byId("trust-title").textContent = title;
  fill(byId("trust-text"), el("p", text), receipts && [el("p.muted", "A receipt shows later that the record has not been rewritten."), receipts]);
}

// For a seat whose key this device lacks.
export function keyElsewhere({ keys, view, match, signer }) {
  const isKeyed = match.seats[view.seat - 1]?.publicKey;
  const wasReplaced = keys.some(({ lostAt, hasLeft }) => lostAt && !hasLeft);
  if (view.result || !view.seat || ownKey(keys, view.seat) || !(isKeyed || wasReplaced)) return null;
  const text = wasReplaced
    ? "The operator has taken this seat from this device's key. If you did not ask for that, keep your receipts."
    : "This seat's key is on the device that opened the link first, so play there.";
  const prompt = el("div.prompt", el("p", text));
  const makeKey = async () => {
    const key = el("input", { readOnly: true, value: toHex(await signer.play.newKey(match.matchId)) });
    fill(prompt, el("p", "Ask the operator to give your seat this key."), el("label", "New key", key));
    key.select();
  };
  const mayAsk = signer.isAble && isKeyed && view.status !== "MATCH_STATUS_LOBBY";
  return fill(prompt, ...prompt.children, mayAsk && button("I have lost that device", makeKey));
}
