"""The general rules: whether an action is allowed now, and what entry it makes.

The server, the simulator and the verifier all come through `judge`.
"""

from collections.abc import Callable
from typing import Any

from google.protobuf.message import Message

from turnlog.engine.errors import Invalid, Refusal, require, require_range
from turnlog.engine.game import ranks_by
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.actions import BOT, CLOCK, FORCED, OPERATOR, SEAT
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import millis
from turnlog.match.rules import clocks, keyed, lobby, proposals, restoring, time_off
from turnlog.match.rules.draft import CHANGE_FIELDS, Draft
from turnlog.match.rules.forced import forced_action
from turnlog.match.rules.preconditions import (
    require_may_end_pause,
    require_room_for_request,
    require_slow_games,
    require_voice,
)
from turnlog.v1 import log_pb2 as log
from turnlog.v1.match_pb2 import SEAT_STATUS_PLAYER

HEADROOM = 100
"""Entries past the limit that are kept for the move that ends the match, and for rulings."""


def judge(draft: Draft) -> None:
    action, before = draft.action, draft.before
    kind = type(action.change)
    if kind not in RULES or action.actor not in RULES[kind][0]:
        raise Invalid("actor", f"cannot cause an entry of the kind {CHANGE_FIELDS[kind]}")
    if kind is not log.Played:
        require(action.seat == getattr(action.change, "seat", 0), "actor", "names the wrong seat")
        must_fit = kind in (log.Resigned, log.Aborted) or draft.header.paused.after_restore
        if action.actor != CLOCK and not must_fit:
            _require_room(before, kind)
    if before.is_over and kind is not log.Ruled:
        raise Refusal("GEN-2", "The match is over.")
    if kind is log.ForcedMovesSet and any(
        s.public_key for s in before.seats if s.seat == action.seat
    ):
        raise Refusal("GEN-48", "You sign every move, so the referee can make none for you.")
    if action.signed is not None or action.link or keyed.concerns(before, action):
        keyed.admit(draft)
    if kind is log.Aborted and draft.header.aborted.game_fault:
        _require_default_due(draft)
    elif action.actor == CLOCK and kind not in (log.Credited, log.Started):
        _require_due(draft)
    elif action.actor == FORCED:
        _require_forced(draft)
    RULES[kind][1](draft, action.change)


def _require_room(before: MatchState, kind: type[Message]) -> None:
    """Only a move ends a match at its limit, so other entries must not run on past it."""
    limit = before.config.entry_limit + HEADROOM * (2 if kind is log.Ruled else 1)
    if before.seq >= limit and kind is not log.Resumed:
        raise Refusal("GEN-17", "The match has reached its limit of entries.")


def _require_due(draft: Draft) -> None:
    action, due = draft.action, clocks.clock_action(draft.before, draft.time)
    if due is None or due.seat != action.seat:
        raise Refusal("GEN-12", "The clock acted before the deadline.")
    if (due.change, due.command, tuple(action.dice)) != (action.change, action.command, ()):
        raise Refusal("GEN-12", "The clock did not do what the rules give as the default.")


def _require_forced(draft: Draft) -> None:
    action, due = draft.action, forced_action(draft.before)
    if due is None or (due.seat, due.command, ()) != (
        action.seat,
        action.command,
        tuple(action.dice),
    ):
        raise Refusal("GEN-48", "That is not a forced move that the seat had asked for.")


def _set_forced_moves(draft: Draft, wanted: log.ForcedMovesSet) -> None:
    before = draft.before
    before.require_seat(wanted.seat)
    require_slow_games(before, "GEN-48")
    seat = before.seats[wanted.seat - 1]
    if seat.status != SEAT_STATUS_PLAYER:
        raise Refusal("GEN-48", "There is no player in seat {seat}.", seat=wanted.seat)
    if seat.forced_moves == wanted.enabled:
        raise Refusal(
            "GEN-48",
            "Forced moves are already on." if wanted.enabled else "Forced moves are already off.",
        )
    if wanted.enabled:
        require_room_for_request(before, wanted.seat)


def _require_default_due(draft: Draft) -> None:
    """The fault itself is taken on trust, or mending the game would make the record fail."""
    before = draft.before
    if draft.action.actor != CLOCK or not before.config.general.calls_off_on_fault:
        raise Invalid("actor", "cannot call the match off for a fault in its game")
    if before.header.status != log.MATCH_STATUS_RUNNING or draft.time < millis(
        before.header.due_time
    ):
        raise Refusal("GEN-23", "No default command was due.")


def _play(draft: Draft, played: log.Played) -> None:
    action, before = draft.action, draft.before
    if action.command is None:
        raise Invalid("command", "is required")
    command = envelopes(before.config.game).open_command(action.command)
    require_voice(draft.before, draft.action.actor, draft.action.seat)
    if before.header.status == log.MATCH_STATUS_PAUSED:
        raise Refusal("GEN-5", "The match is paused.")

    if action.actor == BOT and draft.time < before.bots_wait_until:
        raise Refusal("GEN-41", "The bots are waiting for the match's only player to come back.")
    play = draft.play()
    play.command(action.seat, command, before.decisions)
    envelopes(before.config.game).command(command, draft.body.command)
    draft.adopt(play)


def _resign(draft: Draft, resigned: log.Resigned) -> None:
    require_voice(draft.before, draft.action.actor, draft.action.seat)
    before, staying = draft.before, set()
    if resigned.with_seats:
        require(draft.action.actor == CLOCK, "actor", "cannot make other seats forfeit")
        overdue = {decision.seat for decision in clocks.first_overdue(before, draft.time)}
        staying = overdue - {resigned.seat, *resigned.with_seats}
    play = draft.play()
    play.resign(
        resigned.seat, resigned.with_seats, [d for d in before.decisions if d.seat in staying]
    )
    draft.adopt(play)


def _pause(draft: Draft, paused: log.Paused) -> None:
    if paused.after_restore or paused.was_paused:
        restoring.pause(draft, paused)
        return
    earlier = draft.before.pause
    takes_over = paused.by_staff and earlier is not None and not earlier.by_staff
    if draft.header.status != log.MATCH_STATUS_RUNNING and not takes_over:
        raise Refusal("GEN-5", "Only a running match can be paused.")
    draft.header.status = log.MATCH_STATUS_PAUSED


def _resume(draft: Draft, resumed: log.Resumed) -> None:
    if draft.header.status != log.MATCH_STATUS_PAUSED:
        raise Refusal("GEN-5", "The match is not paused.")
    if resumed.after_restore != restoring.is_paused_by_restore(draft.before):
        raise Refusal("GEN-42", "Resuming must say whether it ends the pause of a restore.")
    if draft.before.config.general.guards_staff_pauses:
        require_may_end_pause(draft.before, draft.action.caller_role)
    draft.header.status = log.MATCH_STATUS_RUNNING


def _credit(draft: Draft, credited: log.Credited) -> None:
    before = draft.before
    if not clocks.has_running_clock(before):
        raise Refusal("GEN-15", "No clock was running.")
    since, given = clocks.creditable_period(before)
    if not 0 < millis(credited.downtime) <= draft.time - since - given:
        raise Refusal("GEN-15", "The credit is longer than the time that has passed.")


def _abort(draft: Draft, aborted: log.Aborted) -> None:
    if draft.before.signing is None:
        require(not aborted.withheld_seats, "withheld_seats", "needs seats with keys")
    if draft.action.actor == OPERATOR:
        if draft.before.config.general.guards_staff_pauses:
            require_may_end_pause(draft.before, draft.action.caller_role)
        result = log.Result(reason=log.END_REASON_ABORTED, rule="GEN-18")
    elif draft.header.status == log.MATCH_STATUS_LOBBY:
        result = log.Result(reason=log.END_REASON_LOBBY_EXPIRED, rule="GEN-14")
    elif aborted.game_fault:
        result = log.Result(reason=log.END_REASON_GAME_FAULT, rule="GEN-23")
    elif draft.end_if_won():
        return
    else:
        rule = "GEN-13" if draft.before.config.clocked else "GEN-14"
        result = log.Result(reason=log.END_REASON_ABANDONED, rule=rule)
    draft.end(log.MATCH_STATUS_ABORTED, result)


def _rule(draft: Draft, ruled: log.Ruled) -> None:
    seats, ranks = len(draft.before.seats), list(ruled.ranks)
    require(draft.action.note_digest, "reason", "is required")
    require(len(ranks) in (0, seats), "ranks", f"must give a rank to each of the {seats} seats")
    for rank in ranks:
        require_range(rank, 1, seats, "ranks")
    proper = ranks_by([-rank for rank in ranks])
    require(ranks == proper, "ranks", f"must start at 1 and skip only after ties, as in {proper}")
    if not draft.before.is_over:
        raise Refusal("GEN-19", "The match is not over. Call it off first, then rule on it.")

    reason = log.END_REASON_AWARDED if ranks else log.END_REASON_VOIDED
    winners = [seat for seat, rank in enumerate(ranks, start=1) if rank == 1]
    result = log.Result(reason=reason, rule="GEN-19", ranks=ranks, winners=winners)
    draft.end(draft.header.status, result)


Actors = tuple[log.ActorKind.ValueType, ...]

# For each kind of entry after the first: who may cause it, and the rule that judges it.
RULES: dict[type[Message], tuple[Actors, Callable[[Draft, Any], None]]] = {
    log.Played: ((SEAT, BOT, CLOCK, FORCED), _play),
    log.Joined: ((SEAT,), lobby.join),
    log.Left: ((SEAT, OPERATOR), lobby.leave),
    log.Reserved: ((OPERATOR,), lobby.reserve),
    log.BotSeated: ((OPERATOR, CLOCK), lobby.seat_bot),
    log.Started: ((OPERATOR, SEAT, CLOCK), lobby.start),
    log.Resigned: ((SEAT, CLOCK), _resign),
    log.Paused: ((OPERATOR,), _pause),
    log.Resumed: ((OPERATOR,), _resume),
    log.Credited: ((CLOCK,), _credit),
    log.Aborted: ((OPERATOR, CLOCK), _abort),
    log.Ruled: ((OPERATOR,), _rule),
    log.Proposed: ((SEAT,), proposals.propose),
    log.Answered: ((SEAT,), proposals.answer),
    log.Reclaimed: ((SEAT, OPERATOR), lobby.reclaim),
    log.Enrolled: ((SEAT,), keyed.enrol),
    log.SeatsClosed: ((OPERATOR, SEAT), lobby.close_seats),
    log.Revealed: ((SEAT,), keyed.admit_only),
    log.Rekeyed: ((OPERATOR,), keyed.admit_only),
    log.Reopened: ((CLOCK, OPERATOR), keyed.admit_only),
    log.Vacation: ((SEAT,), time_off.set_vacation),
    log.TimeGiven: ((OPERATOR,), time_off.give_time),
    log.ForcedMovesSet: ((SEAT,), _set_forced_moves),
}
