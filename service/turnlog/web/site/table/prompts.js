// What a seat does besides moving: the lobby, coming back, proposals, resigning, and the end.

import { button, byId, confirmed, el, fill, listing } from "../lib/dom.js";
import { openReplay, saveRecord } from "../lib/files.js";
import { badge } from "./seats.js";
import { keyElsewhere, ownKey } from "./trust.js";

const PROPOSALS = {
  PROPOSAL_KIND_TIE: ["Offer a tie", "a tie"],
  PROPOSAL_KIND_CALL_OFF: ["Ask to call it off", "calling the match off"],
  PROPOSAL_KIND_TAKE_BACK: ["Ask to take back a move", "taking a move back"],
};

const shown = new Map();

// Rebuilds a part only when what it says has changed, so that it keeps the focus.
function update(id, key, build) {
  if (shown.get(id) !== JSON.stringify(key)) fill(byId(id), build());
  shown.set(id, JSON.stringify(key));
}

export function showPrompts(table) {
  const { view, match } = table;
  const isJoining = table.caller.role === "ROLE_INVITATION";
  const hasKey = Boolean(ownKey(table.keys, view.seat));
  const seats = isJoining ? null : match.seats;
  const asked = [view.status, view.mayStart, view.mayReclaim, view.awaitedReturn, view.proposal, view.result, seats, hasKey];
  update("prompts", asked, () => [
    keyElsewhere(table),
    isJoining && table.joinForm(),
    view.mayStart && starting(table),
    view.mayReclaim && reclaiming(table),
    view.proposal && proposal(table),
    view.result && ending(table),
  ]);
  const mayLeave = [view.status, view.seat, view.legalProposals, view.takeBackSeqs, view.resignedSeats, seats];
  update("leaving", mayLeave, () => leaving(table));
}

function starting({ match, game, send }) {
  const taken = match.seats.filter(({ status }) => /PLAYER|BOT/.test(status)).length;
  const dropOpenSeats = taken < match.seats.length;
  const label = dropOpenSeats ? `Start with ${taken} of ${match.seats.length}` : "Start the match";
  if (taken < game.minSeats) return el("p", `You can start once ${game.minSeats} seats are taken.`);
  return button(label, () => send("StartMatch", { dropOpenSeats }), "primary");
}

function reclaiming({ view, send }) {
  const until = view.awaitedReturn && new Date(view.awaitedReturn.deadline).toLocaleString();
  const what = until ? `The match waits for you until ${until}.` : "A bot is playing for you.";
  return el(
    "div.prompt",
    el("p", `You ran out of time. ${what}`),
    button("Take my seat back", () => send("ReclaimSeat", {}), "primary"),
  );
}

function proposal({ view, nameOf, send }) {
  const { proposalId, seat, kind, awaitedSeats = [] } = view.proposal;
  const answer = (label, accept, style) =>
    button(label, () => send("AnswerProposal", { proposalId, accept }), style);
  const who = seat === view.seat ? "You propose" : `${nameOf(seat)} proposes`;
  const waiting = `Waiting for ${listing(awaitedSeats.map(nameOf))}.`;
  return el(
    "div.prompt",
    el("p", `${who} ${PROPOSALS[kind]?.[1] ?? "something"}. ${waiting}`),
    awaitedSeats.includes(view.seat) && el("div.row", answer("Agree", true, "primary"), answer("Decline", false)),
    seat === view.seat && answer("Withdraw", false),
  );
}

function ending(table) {
  const { view, match, api, nameOf } = table;
  const places = (view.result.ranks ?? []).map((rank, index) => ({ rank, seat: index + 1 }));
  places.sort((one, other) => one.rank - other.rank);
  const { scores } = view.result;
  const score = (seat) => scores && el("span.score", { title: "Score" }, BigInt(scores[seat - 1]).toLocaleString("en"));
  const fetching = (work) => () => work(api, match).catch(table.refuse);
  return [
    el("ol.ranking", places.map(({ rank, seat }) => el("li", `${rank}.`, badge(seat), el("bdi", nameOf(seat)), score(seat)))),
    el("div.row", button("Watch the replay", fetching(openReplay), "primary"), button("Save the record", fetching(saveRecord))),
    el("p.muted", "With the record, anyone can check every move and every die."),
  ];
}

function leaving({ view, match, send }) {
  const seat = match.seats[view.seat - 1];
  if (view.result || seat?.status !== "SEAT_STATUS_PLAYER" || view.resignedSeats?.includes(view.seat)) {
    return [];
  }
  const asking = (label, question, rpc, fields) =>
    button(label, async () => (await confirmed(question, label)) && send(rpc, fields), "danger");
  if (view.status === "MATCH_STATUS_LOBBY") {
    return asking("Leave", "Give up your seat? You will need a new link to come back.", "LeaveMatch", {});
  }
  const toSeq = (kind) => (kind === "PROPOSAL_KIND_TAKE_BACK" ? view.takeBackSeqs.at(-1) : undefined);
  const known = (view.legalProposals ?? []).filter((kind) => PROPOSALS[kind]);
  return [
    known.map((kind) => button(PROPOSALS[kind][0], () => send("Propose", { kind, toSeq: toSeq(kind) }))),
    asking("Resign", "Resign from this match? You cannot win it after that.", "Submit", {
      command: { resign: {} },
    }),
  ];
}

// The heading of the turn panel, and the line below it.
export function headline({ view, match, game, note, nameOf, ruleText }) {
  const { status, result, seat, awaited = [] } = view;
  if (result) {
    const winners = result.winners ?? [];
    const names = listing(winners.map((winner) => (winner === seat ? "You" : nameOf(winner))));
    const isTeam = result.teams?.some(({ seats }) => winners.every((winner) => seats.includes(winner)));
    const together = isTeam ? "win as a team" : "share the win";
    const verb = winners.length > 1 ? together : winners[0] === seat ? "win!" : "wins";
    const unwon = result.reason === "END_REASON_AGREED_TIE" ? "It is a tie" : "Nobody wins";
    const title = status === "MATCH_STATUS_ABORTED" ? "The match was called off" : unwon;
    const why = result.reason === "END_REASON_RULES" ? "" : ruleText(result.rule);
    return [winners.length ? `${names} ${verb}` : title, note || why];
  }
  const owing = match.seats.filter(({ owesLink }) => owesLink).map((each) => nameOf(each.seat));
  if (status === "MATCH_STATUS_LOBBY" && owing.length) {
    return ["Starting", `The first dice need ${listing(owing)} to have this page open.`];
  }
  if (status === "MATCH_STATUS_LOBBY") return ["Waiting to start", game.summary];
  if (status === "MATCH_STATUS_PAUSED") return ["The match is paused", note];
  if (view.awaitedReturn) {
    return [view.mayReclaim ? "Waiting for you" : `Waiting for ${nameOf(view.awaitedReturn.seat)} to come back`, ""];
  }
  const own = awaited.find((decision) => decision.seat === seat);
  if (own && !view.mayReclaim) {
    return ["Your turn", game.decisions?.find(({ kind }) => kind === own.kind)?.asks];
  }
  return [`Waiting for ${listing(awaited.map((decision) => nameOf(decision.seat)))}`, ""];
}
