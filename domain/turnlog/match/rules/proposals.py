"""The general rules for a tie, calling a match off and a take-back, each by agreement."""

from turnlog.engine.errors import Refusal, game_code, require
from turnlog.engine.table import copy_of
from turnlog.engine.words import say
from turnlog.match.gameplay.results import team_of
from turnlog.match.model.actions import SEAT
from turnlog.match.model.state import MatchState
from turnlog.match.model.undoable import MOST_MOVES, move_after
from turnlog.match.rules.draft import Draft
from turnlog.match.rules.preconditions import require_version_2, require_voice
from turnlog.v1 import log_pb2 as log

NAMES = {
    log.PROPOSAL_KIND_TIE: say("a tie"),
    log.PROPOSAL_KIND_CALL_OFF: say("calling it off"),
    log.PROPOSAL_KIND_TAKE_BACK: say("a take-back"),
}


def propose(draft: Draft, proposed: log.Proposed) -> None:
    before, seat, kind = draft.before, proposed.seat, proposed.kind
    require(kind in NAMES, "kind", "must be a tie, calling the match off, or a take-back")
    is_take_back = kind == log.PROPOSAL_KIND_TAKE_BACK
    require(is_take_back or not proposed.to_seq, "to_seq", "is only for a take-back")
    require_proposable(before, seat, kind)
    if is_take_back:
        reachable = take_back_seqs(before, seat)
        draft.header.proposed.to_seq = to_seq = proposed.to_seq or reachable[-1]
        if to_seq not in reachable:
            raise Refusal(
                "GEN-29",
                "Play cannot be taken back to entry {to_seq}. {reach}",
                to_seq=to_seq,
                reach=_REACH,
            )

    others = [before.seats[other - 1] for other in before.seats_in_play() if other != seat]
    proposal = log.Proposal(
        proposal_id=draft.header.seq,
        seat=seat,
        kind=kind,
        to_seq=draft.header.proposed.to_seq,
        awaited_seats=[other.seat for other in others if not other.bot],
    )
    players, teams = {seat, *proposal.awaited_seats}, before.config.teams
    has_team_of_bots = any(players.isdisjoint(team_of(teams, other.seat)) for other in others)
    if has_team_of_bots and not is_take_back:
        draft.close_proposal(proposal, log.PROPOSAL_OUTCOME_DECLINED)
    else:
        _await_or_carry_out(draft, proposal)


_REACH = say(
    "A take-back undoes a move of your own, among the last {most}, and never reaches past "
    "a roll, a shuffle, something hidden that was shown, a timeout or a change of seats.",
    most=MOST_MOVES,
)


def require_proposable(
    match_state: MatchState, seat: int, kind: log.ProposalKind.ValueType
) -> None:
    terms = match_state.config.settings
    require_version_2(match_state, "GEN-27", say("take proposals"))
    _require_say(match_state, seat)
    if kind not in terms.allowed_proposals:
        raise Refusal("GEN-27", "This match does not allow {kind} by agreement.", kind=NAMES[kind])
    in_play = match_state.seats_in_play()
    if seat not in in_play:
        raise Refusal("GEN-27", "You are out of play, so you have nothing to propose.")
    if match_state.header.HasField("proposal"):
        raise Refusal("GEN-27", "Another proposal is still open.")
    if match_state.seats[seat - 1].proposals >= terms.proposal_limit:
        raise Refusal(
            "GEN-27",
            "You have reached this match's limit of {proposal_limit}.",
            proposal_limit=terms.proposal_limit,
        )
    if kind == log.PROPOSAL_KIND_CALL_OFF and (
        len(in_play) < len(match_state.seats) or _settled_ranks(match_state)
    ):
        raise Refusal("GEN-28", "A seat's place is settled, and calling off would undo it.")
    if kind == log.PROPOSAL_KIND_TAKE_BACK and not take_back_seqs(match_state, seat):
        raise Refusal("GEN-29", "You have no move that can be taken back. {reach}", reach=_REACH)


def take_back_seqs(match_state: MatchState, seat: int) -> list[int]:
    """The entries that came just before the seat's own moves, where those can still be undone."""
    return [move.header.seq for move in match_state.undoable if move.seat == seat]


def answer(draft: Draft, answered: log.Answered) -> None:
    before, seat = draft.before, answered.seat
    require(answered.proposal_id > 0, "proposal_id", "is required")
    _require_say(before, seat)
    proposal = copy_of(before.header.proposal)
    if proposal.proposal_id != answered.proposal_id:
        raise Refusal("GEN-27", "Too late: that proposal is not open.")
    if seat == proposal.seat and not answered.accept:
        draft.close_proposal(proposal, log.PROPOSAL_OUTCOME_WITHDRAWN)
    elif seat not in proposal.awaited_seats:
        raise Refusal("GEN-27", "That proposal does not await your answer.")
    elif answered.accept:
        proposal.awaited_seats.remove(seat)
        _await_or_carry_out(draft, proposal)
    else:
        draft.close_proposal(proposal, log.PROPOSAL_OUTCOME_DECLINED)


def _require_say(match_state: MatchState, seat: int) -> None:
    require_voice(match_state, SEAT, seat)
    if match_state.header.status == log.MATCH_STATUS_PAUSED:
        raise Refusal("GEN-5", "The match is paused.")


def _await_or_carry_out(draft: Draft, proposal: log.Proposal) -> None:
    if proposal.awaited_seats:
        draft.header.proposal.CopyFrom(proposal)
        return
    draft.close_proposal(proposal, log.PROPOSAL_OUTCOME_AGREED)
    if proposal.kind == log.PROPOSAL_KIND_TAKE_BACK:
        draft.take_back(move_after(draft.before.undoable, proposal.to_seq))
    elif proposal.kind == log.PROPOSAL_KIND_TIE:
        draft.end_with_ranks(_tie(draft))
    else:
        result = log.Result(reason=log.END_REASON_AGREED_CALL_OFF, rule="GEN-28")
        draft.end(log.MATCH_STATUS_ABORTED, result)


def _tie(draft: Draft) -> log.Result:
    """The seats in play draw level with the best of them. Settled places stay above or below."""
    match_state = draft.before
    game, position = match_state.config.game, match_state.position
    in_play, settled = match_state.seats_in_play(), _settled_ranks(match_state)
    with game_code(game.id):
        standing = [-rank for rank in settled] if settled else game.standing(position)
    best = max(standing[seat - 1] for seat in in_play)
    scores = [
        2 * best + 1 if seat in in_play else 2 * standing[seat - 1] for seat in position.all_seats
    ]
    stayed = (seat for seat in position.all_seats if seat not in position.resigned)
    is_won = any(standing[seat - 1] > best for seat in stayed)
    return draft.ranked(log.END_REASON_AGREED_TIE, "GEN-28", scores, won=is_won)


def _settled_ranks(match_state: MatchState) -> list[int]:
    game = match_state.config.game
    with game_code(game.id):
        return list(game.settled_ranks(match_state.position) or ())
