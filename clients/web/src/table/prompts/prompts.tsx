// What a seat is asked besides its moves: in the lobby, on coming back, by a proposal, and at the end.

import { MatchStatus, type Proposal, ProposalKind } from "@turnlog/client/browser";
import { Button, confirmed } from "../../shared/dialogs";
import { millis, when } from "../../shared/time";
import { say } from "../../shared/words";
import { type At, namesOf, Prompt } from "../parts/common";
import { awayUntil, isBankrupt } from "../parts/seats";
import type { Table } from "../state/table";
import { KeyElsewhere } from "./devices";
import { Ending } from "./ending";
import { Lobby } from "./lobby";

/** The button that proposes it, and what it is called. */
export function proposalWords(kind: ProposalKind): string[] | undefined {
  if (kind === ProposalKind.TIE) return [say("Offer a tie"), say("a tie")];
  if (kind === ProposalKind.CALL_OFF) return [say("Ask to call it off"), say("calling the match off")];
  if (kind === ProposalKind.TAKE_BACK) return [say("Ask to take back a move"), say("taking a move back")];
}

export function whyOut(table: Table): string {
  const { resignedSeats, seat } = table.view;
  if (resignedSeats.includes(seat)) return say("You have resigned, or run out of time too often.");
  return isBankrupt(table, seat) ? say("You are bankrupt.") : "";
}

export function undone({ view }: Table, toSeq: bigint) {
  const moves = view.undoableMoves.filter((move) => move.toSeq >= toSeq);
  return (
    <div>
      <p>{say("This would undo:")}</p>
      <ul class="undone">
        {moves.map(({ sentences }) => (
          <li>{sentences.join(" ")}</li>
        ))}
      </ul>
    </div>
  );
}

export function Prompts({ table }: At) {
  const { view } = table;
  const [until, out] = [awayUntil(table, view.seat), whyOut(table)];
  return (
    <fieldset id="prompts" disabled={table.isLocked}>
      {!view.result && <KeyElsewhere table={table} />}
      {view.status === MatchStatus.LOBBY && <Lobby table={table} />}
      {!view.result && !out && table.seat?.timedOut && <Replaced table={table} />}
      {until && table.mayAct && (
        <Prompt text={say("You are on vacation until {until}, and your clock stands. A move also ends it.", { until })}>
          <Button class="primary" onClick={() => table.send("setVacation", { away: false })}>
            {say("Come back")}
          </Button>
        </Prompt>
      )}
      {view.proposal && <Proposed key={String(view.proposal.proposalId)} table={table} proposal={view.proposal} />}
      {!view.result && out && <Prompt text={`${out} ${say("You can stay and watch the rest.")}`} />}
      {view.result && <Ending table={table} result={view.result} />}
    </fieldset>
  );
}

function Replaced({ table }: At) {
  const { awaitedReturn, mayReclaim, status } = table.view;
  const until = awaitedReturn && when(millis(awaitedReturn.deadline));
  const text = until
    ? say("You ran out of time. The match waits for you until {until}.", { until })
    : say("You ran out of time. A bot is playing for you.");
  return (
    <Prompt text={text}>
      {mayReclaim ? (
        <Button class="primary" onClick={() => table.send("reclaimSeat", {})}>
          {say("Take my seat back")}
        </Button>
      ) : (
        status === MatchStatus.RUNNING && <p>{say("To play again, ask whoever sent you the link.")}</p>
      )}
    </Prompt>
  );
}

function Proposed({ table, proposal: { proposalId, seat, kind, toSeq, awaitedSeats } }: At & { proposal: Proposal }) {
  const answer = (accept: boolean) => table.send("answerProposal", { proposalId, accept });
  const values = { name: table.nameOf(seat), what: proposalWords(kind)?.[1] ?? "", ...namesOf(table, awaitedSeats) };
  const isOwn = seat === table.view.seat;
  const text = isOwn
    ? say("You propose {what}. Waiting for {names}.", values)
    : say("{name} proposes {what}. Waiting for {names}.", values);
  const details = () => kind === ProposalKind.TAKE_BACK && undone(table, toSeq);
  // A proposal can be swapped just before the click. The question holds still, and is about this one.
  const agree = async () => (await confirmed(say("Agree to {what}?", values), say("Agree"), details())) && answer(true);
  return (
    <Prompt text={text}>
      {details()}
      {awaitedSeats.includes(table.view.seat) && (
        <div class="row">
          <Button class="primary" onClick={agree}>
            {say("Agree")}
          </Button>
          <Button onClick={() => answer(false)}>{say("Decline")}</Button>
        </div>
      )}
      {isOwn && <Button onClick={() => answer(false)}>{say("Withdraw")}</Button>}
    </Prompt>
  );
}
