// The card that says what is being decided, and by whom, with the answers to it.

import { type Card, EndReason, MatchStatus, type Result, SeatStatus, TurnlogError } from "@turnlog/client/browser";
import { useLayoutEffect, useRef } from "preact/hooks";
import { messageOf, ruleOf } from "../../shared/connection";
import { Button } from "../../shared/dialogs";
import { listing, say } from "../../shared/words";
import { ring } from "../bell";
import { PrivateLinkPrompt } from "../prompts/devices";
import { Prompts } from "../prompts/prompts";
import { Unrecorded } from "../prompts/trust";
import { NARROW, type Table } from "../state/table";
import { type At, namesOf, Thing } from "./common";
import { MoveList } from "./moves";

interface Headline {
  title: string;
  text?: string;
  card?: Card;
  isMine?: boolean;
}

function outcome({ view: { status, seat }, nameOf }: Table, { winners, teams, reason }: Result): string {
  const names = listing(winners.map((winner) => (winner === seat ? say("You") : nameOf(winner))));
  const isTeam = teams.some(({ seats }) => winners.every((winner) => seats.includes(winner)));
  if (winners.length > 1)
    return isTeam ? say("{names} win as a team", { names }) : say("{names} share the win", { names });
  if (winners.length) return winners[0] === seat ? say("You win!") : say("{names} wins", { names });
  if (reason === EndReason.VOIDED) return say("The match was declared void");
  if (status === MatchStatus.ABORTED) return say("The match was called off");
  return reason === EndReason.AGREED_TIE ? say("It is a tie") : say("Nobody wins");
}

function inLobby(table: Table): Headline {
  const { seats } = table.match;
  const owing = seats.filter(({ owesLink }) => owesLink).map(({ seat }) => seat);
  const invited = seats.filter(({ status }) => status === SeatStatus.RESERVED).map(({ seat }) => seat);
  if (owing.length) {
    return {
      title: say("Starting"),
      text: say("The first dice need {names} to have this page open.", namesOf(table, owing)),
    };
  }
  const title =
    invited.length && table.isSeated ? say("Waiting for {names}", namesOf(table, invited)) : say("Waiting to start");
  return { title, text: table.game.summary };
}

function headlineOf(table: Table): Headline {
  const { view, note, decision } = table;
  const { status, result, awaited, questions, awaitedReturn } = view;
  if (result) {
    const why = result.reason === EndReason.RULES ? "" : table.rules.get(result.rule);
    return { title: outcome(table, result), text: note || why };
  }
  if (status === MatchStatus.LOBBY) return inLobby(table);
  if (status === MatchStatus.PAUSED) return { title: say("The match is paused"), text: note };
  if (awaitedReturn && view.mayReclaim) return { title: say("Waiting for you") };
  if (awaitedReturn) return { title: say("Waiting for {names} to come back", namesOf(table, [awaitedReturn.seat])) };
  if (decision?.forced) return { title: say("Your only move is being made for you") };
  if (decision && !view.mayReclaim) {
    return { ...questions.find(({ seat }) => seat === view.seat), title: say("Your turn"), isMine: true };
  }
  const seats = awaited.map(({ seat }) => seat);
  return { ...(questions.length === 1 && questions[0]), title: say("Waiting for {names}", namesOf(table, seats)) };
}

/** Someone who plays by keyboard goes on from the next moves, once the last ones have gone. */
function useFocusOnMoves(table: Table) {
  const hadFocus = useRef(false);
  const focused = document.activeElement;
  if (focused !== document.body) hadFocus.current = Boolean(focused?.closest("#actions, #place, #skip"));
  useLayoutEffect(() => {
    const isLost = document.activeElement === document.body || document.activeElement?.matches(":disabled");
    if (table.isLocked || !hadFocus.current || !isLost) return;
    const find = (selector: string) => document.querySelector<HTMLElement>(`#actions ${selector}`);
    (find(":is(input, select, button):not(details *)") ?? find("summary"))?.focus({ preventScroll: true });
  });
}

export function Turn({ table }: At) {
  const { title, text, card, isMine } = headlineOf(table);
  const { playback } = table;
  const turn = useRef<HTMLElement>(null);
  useFocusOnMoves(table);
  useLayoutEffect(() => {
    document.title = `${title} – ${table.game.name}`;
  }, [title]);
  useLayoutEffect(() => {
    if (isMine) ring();
  }, [isMine]);
  useLayoutEffect(() => turn.current?.scrollTo(0, 0), [table.decision?.decisionId, table.refusal]);
  const subject = card && (
    <details id="subject" open={!NARROW.matches}>
      <summary>{card.title}</summary>
      <Thing card={card} />
    </details>
  );
  return (
    <section id="turn" ref={turn} class={isMine ? "card mine" : "card"} aria-labelledby="headline">
      <div class="lead">
        <h2 id="headline" aria-live="polite">
          {title}
        </h2>
        {playback.behind > 0 && (
          <span id="skip">
            <Button onClick={() => playback.skip()}>
              {say("Skip {count:# step|# steps}", { count: playback.behind })}
            </Button>
          </span>
        )}
      </div>
      <p id="question">{text}</p>
      {!NARROW.matches && subject}
      <Refusal table={table} />
      <Unrecorded table={table} />
      <fieldset id="actions" disabled={table.isSending}>
        <Prompts table={table} />
        <MoveList table={table} />
      </fieldset>
      {NARROW.matches && subject}
      <PrivateLinkPrompt table={table} />
    </section>
  );
}

/** The signing client refuses some things by itself, in words for a programmer. */
function inPlayersWords(error: unknown): string {
  const isClients = error instanceof TurnlogError && !error.metadata.message_id;
  const words: Record<string, string> = {
    "GEN-3": say("Too late: that decision is no longer open."),
    "GEN-10": say("The match has started, so you are still in it."),
    "GEN-32": say("This device no longer signs for your seat, so your move was not made."),
  };
  return (isClients && words[ruleOf(error) ?? ""]) || messageOf(error);
}

function Refusal({ table: { refusal, rules } }: At) {
  if (!refusal) return null;
  const rule = ruleOf(refusal);
  return (
    <div id="refusal" role="alert">
      {inPlayersWords(refusal)}
      {rule && <p class="muted">{say("Rule {rule}: {text}", { rule, text: rules.get(rule) ?? "" })}</p>}
    </div>
  );
}
