// A seat's private link, and moving the seat to another device. Secrets travel in a link's fragment.

import { MatchStatus } from "@turnlog/client/browser";
import { useState } from "preact/hooks";
import { encode } from "uqr";
import { toHex } from "../../shared/bytes";
import { Button, CopyButton, confirmed, showDialog } from "../../shared/dialogs";
import { fragment, kept, type Link } from "../../shared/storage";
import { say } from "../../shared/words";
import { type At, Prompt } from "../parts/common";
import type { Table } from "../state/table";

function QrCode({ text }: { text: string }) {
  const { size, data } = encode(text, { border: 4 });
  const dark = data.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : "")));
  return (
    <svg class="qr" viewBox={`0 0 ${size} ${size}`} role="img" aria-label={say("The link as a QR code")}>
      <path d={dark.join("")} />
    </svg>
  );
}

function showLink({ connection: { token, server } }: Table, title: string, about: string, secrets: Link) {
  const href = location.origin + location.pathname + fragment({ token, server, ...secrets });
  const select = () => document.querySelector<HTMLInputElement>("dialog input")?.select();
  return showDialog(title, (close) => (
    <div class="stack">
      <h2>{title}</h2>
      <p>
        {about} {say("Whoever has it has your seat, so treat it as a password.")}
      </p>
      <QrCode text={href} />
      <input readOnly value={href} aria-label={title} onFocus={select} />
      <div class="row end">
        <CopyButton text={href} otherwise={select} />
        <Button onClick={() => close()}>{say("Close")}</Button>
      </div>
    </div>
  ));
}

/** Whether the player has seen the private link. A new key makes a new one. */
const wasShown = ({ match, view, seat }: Table) =>
  kept<boolean>(
    "localStorage",
    `turnlog.shown.${match.matchId}.${toHex(seat?.publicKey ?? new Uint8Array()) || seat?.playerSeq || view.seat}`,
  );

async function showPrivateLink(table: Table): Promise<void> {
  const key = table.ownKey?.recoveryCode;
  const about = say(
    "Keep it, in a note or a message to yourself. It leads back to your seat from any device, even if this browser forgets you.",
  );
  await showLink(table, say("Your private link"), about, { key });
  wasShown(table).write(true);
  table.changed();
}

async function handOver(table: Table): Promise<void> {
  const question = say("This device will stop playing for your seat, and give you a link to open on the other one.");
  if (table.mayAct && !(await confirmed(question, say("Make the link")))) return;
  const code = await table.client.handOver(table.match.matchId, table.view.seat);
  await table.readKeys();
  await showLink(table, say("Link for your other device"), say("Open this link on your other device."), { code });
}

/** Whether a link from this device gives the whole seat. */
const hasSeat = (table: Table) =>
  table.isSeated && table.mayAct && Boolean(table.ownKey || !table.seat?.publicKey.length);

/** The link that the player came by does not lead back, if it was an invitation or the seat has a key. */
export function PrivateLinkPrompt({ table }: At) {
  const isNeeded = hasSeat(table) && !table.view.result && (table.ownKey || table.invitation.seatToken);
  if (!isNeeded || wasShown(table).read()) return null;
  const why = say(
    "Only this browser knows your seat. Keep your private link, to come back or to play on another device.",
  );
  const button = (
    <button id="keep" type="button" title={why} onClick={() => showPrivateLink(table)}>
      {say("Get my private link")}
    </button>
  );
  // During play, the question needs the room.
  return table.view.status === MatchStatus.LOBBY ? <Prompt text={why}>{button}</Prompt> : button;
}

export function DeviceButtons({ table }: At) {
  const { view, ownKey } = table;
  if (!hasSeat(table) || view.result) return null;
  const mayHandOver = ownKey && view.status !== MatchStatus.LOBBY;
  const moveOn = () => (mayHandOver ? handOver(table).catch((error) => table.tell(error)) : showPrivateLink(table));
  return (
    <>
      <Button onClick={moveOn}>{say("Continue on another device")}</Button>
      {mayHandOver && <Button onClick={() => showPrivateLink(table)}>{say("Your private link")}</Button>}
    </>
  );
}

/** For a seat that this device cannot sign for. */
export function KeyElsewhere({ table }: At) {
  const { keys, ownKey, seat, view, client, match } = table;
  const [newKey, setNewKey] = useState("");
  const [isKeyed, wasTaken] = [seat?.publicKey.length, keys.some(({ isTakenAway }) => isTakenAway)];
  const tell = (error: unknown) => table.tell(error);
  if (ownKey?.isHandedOver) {
    return (
      <Prompt text={say("You have moved this seat to another device, so this one no longer signs or plays for it.")}>
        <div class="row">
          <Button onClick={() => handOver(table).catch(tell)}>{say("Show the link again")}</Button>
          <Button onClick={() => client.recover(ownKey.recoveryCode).then(() => table.readKeys(), tell)}>
            {say("Play on this device again")}
          </Button>
        </div>
      </Prompt>
    );
  }
  if (!seat || ownKey || !(isKeyed || wasTaken)) return null;
  if (newKey) {
    return (
      <Prompt text={say("Ask the operator to give your seat this key.")}>
        <input readOnly value={newKey} aria-label={say("New key")} onFocus={(event) => event.currentTarget.select()} />
      </Prompt>
    );
  }
  const text = wasTaken
    ? say(
        "The operator has replaced this device's key, so someone else may now move for your seat. If you did not ask for that, save your receipts.",
      )
    : say(
        "Another device signs for this seat. To play here, open your private link, or press “Continue on another device” there.",
      );
  const makeKey = () => client.newKey(match.matchId).then((key) => setNewKey(toHex(key)), tell);
  return (
    <Prompt text={text}>
      {table.canSign && isKeyed && view.status !== MatchStatus.LOBBY ? (
        <Button onClick={makeKey}>{wasTaken ? say("Ask for a new key") : say("I have lost that device")}</Button>
      ) : null}
    </Prompt>
  );
}
