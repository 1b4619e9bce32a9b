// Finds out what the link's token is for, and opens its table.

import { BrokenHistory, canSign, type HeldSeat } from "@turnlog/client/browser";
import type { ComponentChildren } from "preact";
import { Connection, isToken, messageOf, reasonOf, SEAT_KEYS } from "../shared/connection";
import { Button } from "../shared/dialogs";
import { show, useModel } from "../shared/model";
import { address, type Link, linkOf, takeLink } from "../shared/storage";
import { locale, say } from "../shared/words";
import { Header, TablePage } from "./page";
import { needsBetterBrowser, Receipts } from "./prompts/trust";
import { Invitation } from "./state/invitation";
import { Table } from "./state/table";
import { ignoreDoubleTaps } from "./taps";

function stop(message: string, more?: ComponentChildren): void {
  document.title = "turnlog";
  show(
    <>
      <Header />
      <main id="stopped" class="card stack">
        <p role="alert">{message}</p>
        {more}
      </main>
    </>,
  );
}

function Loading({ connection }: { connection: Connection }) {
  useModel(connection);
  return <Header isDown={connection.isDown} />;
}

/** Takes the seat's secrets from the link. One that is opened again changes nothing on a device that has played on. */
async function takeSecrets({ client }: Connection, matchId: string, { key, code, ...link }: Link): Promise<void> {
  const held = await client.heldSeats(matchId);
  try {
    if (key && !held.some(({ recoveryCode, isHandedOver }) => recoveryCode === key && !isHandedOver))
      await client.recover(key);
    if (code) await client.takeOver(code);
  } catch (error) {
    if (reasonOf(error) !== "INVALID_ARGUMENT") throw error;
    if (!held.some(({ seat, isHandedOver }) => seat && !isHandedOver)) {
      throw new Error(
        say("This link is incomplete or out of date. Get a new one from the device that you last played on."),
      );
    }
  }
  linkOf("table").write(link);
}

function stopAtBrokenHistory({ client }: Connection, error: Error, keys: HeldSeat[]): void {
  const own = keys.find(({ seat }) => seat);
  if (own && error instanceof BrokenHistory && error.isPlayedElsewhere) {
    const playHere = () => client.recover(own.recoveryCode).then(() => location.reload());
    stop(say("Another device has played for your seat, with a link of yours, so this one has stopped."), [
      <p>{say("If that was not you, tell the operator: someone else has your link.")}</p>,
      <Button class="primary" onClick={playHere}>
        {say("Play on this device again")}
      </Button>,
    ]);
    return;
  }
  stop(say("The server has changed this match's history, or given a false receipt, so this page has stopped."), [
    <p class="muted" lang="en">
      {error.message}
    </p>,
    <Receipts keys={keys} />,
  ]);
}

async function open(link: Link & { token: string }): Promise<void> {
  const first = new Connection(link.token, link.server);
  show(<Loading connection={first} />);
  const isAble = await canSign(SEAT_KEYS);
  const invitation = new Invitation(first, isAble);
  const token = (await invitation.resume()) ?? link.token;
  const asking = token === link.token ? first : new Connection(token, link.server);
  show(<Loading connection={asking} />);
  const caller = await asking.getCaller();
  if (caller.used) {
    const advice = say(
      "If that was you, open the private link that you got there. Otherwise ask for a new invitation.",
    );
    return stop(say("This invitation has been used, in another browser."), <p>{advice}</p>);
  }
  if (caller.renewedToken && token !== link.token) invitation.keep(caller.renewedToken);
  const matchId = caller.matchId || (address().get("match") ?? "");
  const connect = () => new Connection(token, link.server, isAble ? matchId : "");
  const connection = Object.assign(connect(), { clockError: asking.clockError });
  const { client } = connection;
  try {
    if ((link.key || link.code) && !isAble) return stop(needsBetterBrowser());
    if (link.key || link.code) await takeSecrets(connection, matchId, link);
    const { match } = await client.getMatch({ matchId });
    const { game } = await client.getGame({ game: match?.game, locale });
    if (!match || !game) return;
    const table = new Table({ connection, invitation, caller, game, match, canSign: isAble });
    show(<TablePage table={table} />);
    await table.run();
  } catch (error) {
    const keys = isAble ? await client.heldSeats(matchId) : [];
    if (!(error instanceof BrokenHistory || (reasonOf(error) === "CURSOR_LOST" && keys.length))) throw error;
    stopAtBrokenHistory(connect(), error as Error, keys);
  }
}

export async function openTable(): Promise<void> {
  const { token = "", ...link } = takeLink("table");
  if (!isToken(token)) return stop(say("Open this page with the link that you were given for your table."));
  ignoreDoubleTaps();
  try {
    await open({ token, ...link });
  } catch (error) {
    // The log was restored to an earlier point, so what the page has shown no longer holds.
    if (reasonOf(error) === "CURSOR_LOST") return location.reload();
    const isShutOut = ["TOKEN_INVALID", "RULE_REFUSED"].includes(reasonOf(error) ?? "");
    const advice = say("If you have a private link, open that. Otherwise ask whoever sent you the link for a new one.");
    stop(messageOf(error), isShutOut && <p>{advice}</p>);
  }
}
