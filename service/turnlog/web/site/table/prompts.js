// What a seat does besides moving: the lobby, coming back, proposals, resigning, and the end.

import { button, confirmed, el, update } from "../lib/dom.js";
import { openReplay, saveRecord } from "../lib/files.js";
import { listing, locale, say } from "../lib/words.js";
import { lobby } from "./lobby.js";
import { badge, isBankrupt } from "./seats.js";
import { awayUntil, comingBack, slowPlay } from "./slow_play.js";
import { keyElsewhere } from "./trust.js";

const TAKE_BACK = "PROPOSAL_KIND_TAKE_BACK";
const PROPOSALS = {
  PROPOSAL_KIND_TIE: [say("Offer a tie"), say("a tie")],
  PROPOSAL_KIND_CALL_OFF: [say("Ask to call it off"), say("calling the match off")],
  [TAKE_BACK]: [say("Ask to take back a move"), say("taking a move back")],
};

export const isForced = ({ awaited = [], seat }) => awaited.some((decision) => decision.seat === seat && decision.forced);

function whyOut(view) {
  if (view.resignedSeats?.includes(view.seat)) return say("You have resigned, or run out of time too often.");
  return isBankrupt(view, view.seat) && say("You are bankrupt.");
}

export function showPrompts(table) {
  const { view, match } = table;
  const isJoining = table.caller.role === "ROLE_INVITATION";
  const keys = table.keys.map(({ number, lostAt, isHandedOver }) => [number, lostAt, isHandedOver]);
  const seats = isJoining ? null : match.seats;
  const asked = [view.status, view.mayStart, view.mayReclaim, view.awaitedReturn, view.proposal, view.result, seats, keys, awayUntil(table, view.seat), whyOut(view)];
  update("prompts", asked, () => [
    keyElsewhere(table),
    isJoining ? table.joinForm() : lobby(table),
    view.mayReclaim && reclaiming(table),
    comingBack(table),
    view.proposal && proposal(table),
    !view.result && whyOut(view) && el("p.prompt", whyOut(view), " ", say("You can stay and watch the rest.")),
    view.result && ending(table),
  ]);
  const mayLeave = [view.status, view.seat, view.legalProposals, view.takeBackSeqs, whyOut(view), view.forcedMoves, view.clocks?.[view.seat - 1]?.vacation, seats, keys];
  update("leaving", mayLeave, () => !table.isHandedOver && leaving(table));
}

function undone({ undoableMoves = [] }, toSeq) {
  const moves = undoableMoves.filter((move) => Number(move.toSeq) >= Number(toSeq));
  return [el("p", say("This would undo:")), el("ul.undone", moves.map(({ sentences = [] }) => el("li", sentences.join(" "))))];
}

function reclaiming({ view, send }) {
  const until = view.awaitedReturn && new Date(view.awaitedReturn.deadline).toLocaleString(locale);
  const what = until ? say("You ran out of time. The match waits for you until {until}.", { until }) : say("You ran out of time. A bot is playing for you.");
  return el(
    "div.prompt",
    el("p", what),
    button(say("Take my seat back"), () => send("ReclaimSeat", {}), "primary"),
  );
}

function proposal({ view, nameOf, send }) {
  const { proposalId, seat, kind, toSeq, awaitedSeats = [] } = view.proposal;
  const answer = (accept) => send("AnswerProposal", { proposalId, accept });
  const values = { name: nameOf(seat), what: PROPOSALS[kind]?.[1], names: listing(awaitedSeats.map(nameOf)) };
  const text = seat === view.seat ? say("You propose {what}. Waiting for {names}.", values) : say("{name} proposes {what}. Waiting for {names}.", values);
  const details = () => kind === TAKE_BACK && undone(view, toSeq);
  // A proposal can be swapped just before the click. The question holds still, and is about this one.
  const agree = async () => (await confirmed(say("Agree to {what}?", values), say("Agree"), details())) && answer(true);
  return el(
    "div.prompt",
    el("p", text),
    details(),
    awaitedSeats.includes(view.seat) && el("div.row", button(say("Agree"), agree, "primary"), button(say("Decline"), () => answer(false))),
    seat === view.seat && button(say("Withdraw"), () => answer(false)),
  );
}

function ending(table) {
  const { view, match, api, nameOf } = table;
  const places = (view.result.ranks ?? []).map((rank, index) => ({ rank, seat: index + 1 }));
  places.sort((one, other) => one.rank - other.rank);
  const { scores } = view.result;
  const score = (seat) => scores && el("span.score", { title: say("Score") }, BigInt(scores[seat - 1]).toLocaleString(locale));
  const fetching = (work) => () => work(api, match).catch(table.refuse);
  return [
    el("ol.ranking", places.map(({ rank, seat }) => el("li", `${rank}.`, badge(table, seat), el("bdi", nameOf(seat)), score(seat)))),
    el("div.row", button(say("Watch the replay"), fetching(openReplay), "primary"), button(say("Save the record"), fetching(saveRecord))),
    el("p.muted", say("With the record, anyone can check every move and every die.")),
  ];
}

function leaving(table) {
  const { view, match, send } = table;
  const seat = match.seats[view.seat - 1];
  if (view.result || seat?.status !== "SEAT_STATUS_PLAYER" || whyOut(view)) {
    return [];
  }
  const asking = (label, question, rpc, fields) =>
    button(label, async () => (await confirmed(question, label)) && send(rpc, fields), "danger");
  if (view.status === "MATCH_STATUS_LOBBY") {
    return asking(say("Leave"), say("Give up your seat? You will need a new link to come back."), "LeaveMatch", {});
  }
  const propose = async (kind) => {
    const toSeq = kind === TAKE_BACK ? view.takeBackSeqs.at(-1) : undefined;
    if (!toSeq || (await confirmed(say("Ask the others to take your last move back?"), say("Ask them"), undone(table.view, toSeq)))) send("Propose", { kind, toSeq });
  };
  const known = (view.legalProposals ?? []).filter((kind) => PROPOSALS[kind]);
  return [
    slowPlay(table),
    known.map((kind) => button(PROPOSALS[kind][0], () => propose(kind))),
    asking(say("Resign"), say("Resign from this match? You cannot win it after that."), "Submit", {
      command: { resign: {} },
    }),
  ];
}

function outcome({ view: { status, result, seat }, nameOf }) {
  const winners = result.winners ?? [];
  const names = listing(winners.map((winner) => (winner === seat ? say("You") : nameOf(winner))));
  const isTeam = result.teams?.some(({ seats }) => winners.every((winner) => seats.includes(winner)));
  if (winners.length > 1) return isTeam ? say("{names} win as a team", { names }) : say("{names} share the win", { names });
  if (winners.length) return winners[0] === seat ? say("You win!") : say("{names} wins", { names });
  if (result.reason === "END_REASON_VOIDED") return say("The match was declared void");
  if (status === "MATCH_STATUS_ABORTED") return say("The match was called off");
  return result.reason === "END_REASON_AGREED_TIE" ? say("It is a tie") : say("Nobody wins");
}

// The heading of the turn panel, the line below it, and the card of what is being decided.
export function headline(table) {
  const { view, match, game, note, nameOf, ruleText } = table;
  const { status, result, seat, awaited = [], questions = [] } = view;
  const namesOf = (seats) => ({ names: listing(seats.map((each) => nameOf(each.seat))) });
  if (result) return { title: outcome(table), text: note || (result.reason === "END_REASON_RULES" ? "" : ruleText(result.rule)) };
  const owing = match.seats.filter(({ owesLink }) => owesLink);
  if (status === "MATCH_STATUS_LOBBY" && owing.length) {
    return { title: say("Starting"), text: say("The first dice need {names} to have this page open.", namesOf(owing)) };
  }
  if (status === "MATCH_STATUS_LOBBY") return { title: say("Waiting to start"), text: game.summary };
  if (status === "MATCH_STATUS_PAUSED") return { title: say("The match is paused"), text: note };
  if (view.awaitedReturn) {
    return { title: view.mayReclaim ? say("Waiting for you") : say("Waiting for {names} to come back", namesOf([view.awaitedReturn])) };
  }
  if (isForced(view)) return { title: say("Your only move is being made for you") };
  if (awaited.some((decision) => decision.seat === seat) && !view.mayReclaim) {
    return { ...questions.find((question) => question.seat === seat), title: say("Your turn"), isMine: true };
  }
  return { ...(questions.length === 1 && questions[0]), title: say("Waiting for {names}", namesOf(awaited)) };
}
