"""Which decisions and which proposal an entry may leave open."""

from turnlog.audit.verify.headers.step import Step
from turnlog.engine import copy_of
from turnlog.match.model.undoable import LEAVES_PLAY_ALONE, taken_back_to
from turnlog.v1 import log_pb2 as log


def check_decisions(step: Step) -> None:
    header, last, seats = step.header, step.last, range(1, len(step.after) + 1)
    now, earlier = (
        [(d.seat, d.decision_id, d.kind, d.may_draw) for d in each.awaited]
        for each in (header, last)
    )
    asking = [seat.seat for seat in step.after if seat.forced_moves and not seat.bot]
    is_running = header.status == log.MATCH_STATUS_RUNNING
    step.require(
        all(is_running and d.seat in asking for d in header.awaited if d.forced), "awaited"
    )
    offered = list(header.offered_seats)
    if not (step.plays or taken_back_to(header)):
        step.require(now == earlier, "awaited")
        step.require(offered == list(last.offered_seats), "offered_seats")
        return
    step.require(len({d.seat for d in header.awaited}) == len(now), "awaited")
    has_marks = step.terms.engine_version >= 3 and any(seat.public_key for seat in step.after)
    for decision, values in zip(header.awaited, now, strict=True):
        is_kept = values in earlier and not taken_back_to(header)
        is_new = decision.decision_id == header.seq and (has_marks or not decision.may_draw)
        step.require(decision.seat in seats and (is_new or is_kept), "awaited")
    step.require(offered == sorted(set(offered) & set(seats)), "offered_seats")


def check_proposal(step: Step) -> None:
    header, proposal = step.header, copy_of(step.last.proposal)
    outcome = log.PROPOSAL_OUTCOME_UNSPECIFIED
    if step.change == "proposed":
        proposal, outcome = _proposed(step)
    elif step.change == "answered":
        outcome = _answer(step, proposal)
    elif proposal.proposal_id and step.change not in LEAVES_PLAY_ALONE:
        outcome = log.PROPOSAL_OUTCOME_LAPSED
    closed = log.Proposal()
    if outcome:
        proposal, closed = closed, proposal
        closed.outcome = outcome
        closed.ClearField("awaited_seats")
    step.require((header.proposal, header.closed_proposal) == (proposal, closed), "proposal")
    has = header.HasField("proposal"), header.HasField("closed_proposal")
    step.require(has == (proposal.proposal_id > 0, closed.proposal_id > 0), "proposal")
    ends = outcome == log.PROPOSAL_OUTCOME_AGREED and not closed.to_seq
    step.require(not ends, "status")


def _proposed(step: Step) -> tuple[log.Proposal, log.ProposalOutcome.ValueType]:
    """Only the game knows who is out of play, so the header may await fewer than the others."""
    header, made = step.header, step.header.proposed
    is_take_back = made.kind == log.PROPOSAL_KIND_TAKE_BACK
    step.require(made.kind in step.terms.allowed_proposals, "change")
    step.require(not step.last.proposal.proposal_id, "change")
    step.require(0 < made.to_seq < header.seq if is_take_back else not made.to_seq, "change")
    others = [seat for seat in step.before if seat.seat != made.seat and not seat.resigned]
    asked = [s.seat for s in others if not s.bot and s.seat in header.proposal.awaited_seats]
    proposal = log.Proposal(
        proposal_id=header.seq,
        seat=made.seat,
        kind=made.kind,
        to_seq=made.to_seq,
        awaited_seats=asked,
    )
    if not is_take_back and header.closed_proposal.outcome == log.PROPOSAL_OUTCOME_DECLINED:
        step.require(any(seat.bot for seat in others), "proposal")
        return proposal, log.PROPOSAL_OUTCOME_DECLINED
    return proposal, log.PROPOSAL_OUTCOME_UNSPECIFIED if asked else log.PROPOSAL_OUTCOME_AGREED


def _answer(step: Step, proposal: log.Proposal) -> log.ProposalOutcome.ValueType:
    answered = step.header.answered
    step.require(0 < answered.proposal_id == proposal.proposal_id, "change")
    if answered.seat == proposal.seat and not answered.accept:
        return log.PROPOSAL_OUTCOME_WITHDRAWN
    step.require(answered.seat in proposal.awaited_seats, "change")
    if not answered.accept:
        return log.PROPOSAL_OUTCOME_DECLINED
    proposal.awaited_seats.remove(answered.seat)
    is_open = bool(proposal.awaited_seats)
    return log.PROPOSAL_OUTCOME_UNSPECIFIED if is_open else log.PROPOSAL_OUTCOME_AGREED
