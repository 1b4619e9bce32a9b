// Tells the player whether this device signs for the seat, hands over its receipts, and moves the seat on.

import { button, byId, confirmed, copyButton, download, el, fill, update } from "../lib/dom.js";
import { say } from "../lib/words.js";
import { toHex } from "../signing/formats.js";
import { isTakenAway } from "../signing/protocol.js";
import { answerInJson } from "../signing/seat.js";

// `keys` are this device's seats in the match, as the signer keeps them.
export const ownKey = (keys, seat) => keys.find(({ number }) => number && number === seat);

const saving = (label, name, content) =>
  button(label, () => download(name, new Blob([JSON.stringify(content)], { type: "application/json" })));

export function receiptButtons(keys) {
  const receipt = (label, kept) => kept && saving(label, `receipt-${kept.match_id.slice(0, 8)}-${kept.seq}.json`, kept);
  const buttons = keys
    .filter(({ receipts }) => receipts.length)
    .map(({ receipts: [first, latest], conflicting }) => [
      receipt(say("Save my first receipt"), first),
      receipt(say("Save my latest receipt"), latest),
      receipt(say("Save the receipt that conflicts"), conflicting),
    ]);
  return buttons.length > 0 && el("div.row", buttons);
}

function standing({ keys, view, match, signer }) {
  const own = ownKey(keys, view.seat);
  if (own && !own.isHandedOver) {
    const dice = own.used < own.links && say("Nobody can know the dice of your own roll before you send it.");
    return [say("This device signs your moves"), say("So nobody else can move in your name unnoticed."), dice];
  }
  if (match.seats[view.seat - 1]?.publicKey) return [say("Another device signs your moves")];
  const why = match.terms.signedPlay ? !signer.isAble && needsBetterBrowser() : say("This table was made without signed play.");
  return [say("Your moves are not signed"), say("You have the operator's word for them."), why];
}

export const needsBetterBrowser = () => say("Signed play needs a recent browser with storage, and a page that comes over HTTPS.");

export function showTrust(table) {
  const { keys, view, match, caller } = table;
  const [title, ...texts] = standing(table);
  const own = ownKey(keys, view.seat);
  const isKeyElsewhere = own ? own.isHandedOver : Boolean(match.seats[view.seat - 1]?.publicKey);
  const mayMove = caller.role === "ROLE_SEAT" && !view.result && !(view.status === "MATCH_STATUS_LOBBY" && (own || match.terms.signedPlay)) && !isKeyElsewhere;
  byId("trust").hidden = !view.seat;
  byId("trust-title").textContent = title;
  update("trust-text", [texts, keys.map(({ receipts, conflicting }) => [receipts, conflicting])], () => {
    const receipts = receiptButtons(keys);
    const about = el("p.muted", say("A receipt shows later that the record has not been rewritten."));
    return [texts.filter(Boolean).map((text) => el("p", text)), receipts && [about, receipts]];
  });
  update("moving", [mayMove], () => mayMove && button(say("Continue on another device"), () => moveOn(table).catch(table.refuse)));
  const unrecorded = keys.flatMap((key) => key.unrecorded).filter(({ isTold }) => isTold);
  byId("warning").hidden = !unrecorded.length;
  update("warning", unrecorded, () => [
    el("p", say("You sent {count:a roll that is|# rolls that are} not in the record. The server could see the dice first. A move that came too late explains it, but so would cheating.", { count: unrecorded.length })),
    saving(say("Save what I sent"), `unrecorded-${match.matchId.slice(0, 8)}.json`, unrecorded.map(answerInJson)),
  ]);
}

// The code holds the seat's secrets, so it travels in the fragment, which the server never sees.
async function moveOn(table) {
  const { api, match, signer, view } = table;
  const own = ownKey(table.keys, view.seat);
  const question = say("This device will stop playing for your seat, and give you a link to open on the other one.");
  if (own && !own.isHandedOver && !(await confirmed(question, say("Make the link")))) return;
  const code = own && (await signer.play.handOver(match.matchId, view.seat));
  await table.readKeys();
  const fields = new URLSearchParams({ token: api.token, ...(api.base && { server: api.base }), ...(code && { code }) });
  const href = `${location.origin}${location.pathname}#${fields}`;
  const link = el("input", { readOnly: true, value: href, ariaLabel: say("Link for your other device") });
  const dialog = el("dialog.list", el("p", say("Open this link on your other device. Whoever has it has your seat, so treat it as a password.")), link);
  dialog.append(el("div.row", copyButton(href, () => link.select()), button(say("Close"), () => dialog.close())));
  dialog.onclose = () => dialog.remove();
  document.body.appendChild(dialog).showModal();
  link.select();
}

// For a seat that this device cannot sign for.
export function keyElsewhere(table) {
  const { keys, view, match, signer } = table;
  const [own, isKeyed, wasTaken] = [ownKey(keys, view.seat), match.seats[view.seat - 1]?.publicKey, keys.some(isTakenAway)];
  if (view.result || !view.seat) return null;
  if (own?.isHandedOver) {
    const text = say("You have moved this seat to another device, so this one no longer signs or plays for it.");
    return el("div.prompt", el("p", text), button(say("Show the link again"), () => moveOn(table).catch(table.refuse)));
  }
  if (own || !(isKeyed || wasTaken)) return null;
  const text = wasTaken
    ? say("The operator has replaced this device's key, so someone else may now move for your seat. If you did not ask for that, save your receipts.")
    : say("Another device signs for this seat. Play there, or press “Continue on another device” there.");
  const prompt = el("div.prompt", el("p", text));
  const makeKey = async () => {
    const key = el("input", { readOnly: true, value: toHex(await signer.play.newKey(match.matchId)) });
    fill(prompt, el("p", say("Ask the operator to give your seat this key.")), el("label", say("New key"), key));
    key.select();
  };
  const mayAsk = signer.isAble && isKeyed && view.status !== "MATCH_STATUS_LOBBY";
  return fill(prompt, ...prompt.children, mayAsk && button(wasTaken ? say("Ask for a new key") : say("I have lost that device"), makeKey));
}
