// Tells the player whether this device signs for the seat, and hands over its receipts.

import type { HeldSeat, KeptReceipt } from "@turnlog/client/browser";
import { Button } from "../../shared/dialogs";
import { download, openCheck } from "../../shared/files";
import { say } from "../../shared/words";
import type { At } from "../parts/common";
import type { Table } from "../state/table";

export const needsBetterBrowser = () =>
  say("Signed play needs a recent browser with storage, and a page that comes over HTTPS.");

const fileOf = (kept: KeptReceipt) =>
  new File([JSON.stringify(kept)], `receipt-${kept.match_id.slice(0, 8)}-${kept.seq}.json`);

export const receiptFiles = (keys: HeldSeat[]) =>
  keys.flatMap(({ receipts, conflicting }) => receipts.concat(conflicting ?? [])).map(fileOf);

export function Receipts({ keys }: { keys: HeldSeat[] }) {
  const saving = (label: string, kept?: KeptReceipt) =>
    kept && <Button onClick={() => download(fileOf(kept).name, fileOf(kept))}>{label}</Button>;
  return (
    <div class="row">
      {keys.map(({ receipts: [first, latest], conflicting }) => [
        saving(say("Save my first receipt"), first),
        saving(say("Save my latest receipt"), latest),
        saving(say("Save the receipt that conflicts"), conflicting),
      ])}
    </div>
  );
}

function standing({ ownKey, seat, match, canSign }: Table): (string | false)[] {
  if (ownKey && !ownKey.isHandedOver) {
    const dice = ownKey.hasLinks && say("Nobody can know the dice of your own roll before you send it.");
    return [say("This device signs your moves"), say("So nobody else can move in your name unnoticed."), dice];
  }
  if (seat?.publicKey.length) return [say("Another device signs your moves")];
  const why = match.terms?.signedPlay
    ? !canSign && needsBetterBrowser()
    : say("This table was made without signed play.");
  return [say("Your moves are not signed"), say("You have the operator's word for them."), why];
}

export function Trust({ table }: At) {
  const { keys, connection, match } = table;
  const [title, ...texts] = standing(table);
  const check = () => openCheck(connection, match, receiptFiles(keys)).catch((error) => table.tell(error));
  return (
    <details id="trust">
      <summary id="trust-title">{title}</summary>
      <div class="stack">
        {texts.map((text) => text && <p key={text}>{text}</p>)}
        {keys.length > 0 && <p class="muted">{say("A receipt shows later that the record has not been rewritten.")}</p>}
        <Receipts keys={keys} />
        <Button onClick={check}>{say("Check the record so far")}</Button>
      </div>
    </details>
  );
}

export function Unrecorded({ table: { keys, match } }: At) {
  const unrecorded = keys.flatMap((key) => key.unrecorded);
  if (!unrecorded.length) return null;
  const save = () => download(`unrecorded-${match.matchId.slice(0, 8)}.json`, JSON.stringify(unrecorded));
  return (
    <div id="warning" class="stack" role="alert">
      <p>
        {say(
          "You sent {count:a roll that is|# rolls that are} not in the record. The server could see the dice first. A move that came too late explains it, but so would cheating.",
          { count: unrecorded.length },
        )}
      </p>
      <Button onClick={save}>{say("Save what I sent")}</Button>
    </div>
  );
}
