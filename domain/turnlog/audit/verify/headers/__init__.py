"""As much of the general rules as headers alone can show, for a record whose bodies are sealed.

docs/reference/header-rules.md lists the checks, and the Go verifier makes the same ones.
"""

from dataclasses import replace

from turnlog.audit.verify.headers import outcomes, timing
from turnlog.audit.verify.headers.step import Step
from turnlog.match.gameplay.versions import ENGINE_VERSION
from turnlog.match.model.actions import BOT, CLOCK, FORCED, OPERATOR, SEAT
from turnlog.match.model.callers import STAFF_ROLES
from turnlog.match.model.seating import Seats, empty_seats, has_player, seats_after
from turnlog.match.model.state import pause_in
from turnlog.match.model.times import millis
from turnlog.match.rules.judge import RULES
from turnlog.match.rules.seat_clocks import free_time_of
from turnlog.v1 import log_pb2 as log
from turnlog.v1.match_pb2 import SEAT_STATUS_OPEN, SEAT_STATUS_PLAYER, SEAT_STATUS_VACATED

MAX_SEATS = 1000
LOBBY, RUNNING, PAUSED = log.MATCH_STATUS_LOBBY, log.MATCH_STATUS_RUNNING, log.MATCH_STATUS_PAUSED

_STATUS_BEFORE = {
    **dict.fromkeys(("joined", "reserved", "enrolled", "started"), (LOBBY,)),
    **dict.fromkeys(("seats_closed", "revealed", "reopened"), (LOBBY,)),
    **dict.fromkeys(("played", "proposed", "answered"), (RUNNING,)),
    **dict.fromkeys(("resigned", "paused", "reclaimed", "rekeyed"), (RUNNING, PAUSED)),
    **dict.fromkeys(("vacation", "time_given"), (RUNNING, PAUSED)),
    **dict.fromkeys(
        ("left", "bot_seated", "aborted", "forced_moves_set"), (LOBBY, RUNNING, PAUSED)
    ),
    "resumed": (PAUSED,),
    "credited": (LOBBY, RUNNING),
}
"""No sealed record is of a match that is over, so none has a ruling."""
_STATUS_AFTER = {"started": RUNNING, "paused": PAUSED, "resumed": RUNNING}
_OF_A_SEAT = frozenset(_STATUS_BEFORE) - {
    "started", "seats_closed", "reopened", "paused", "resumed", "credited", "aborted",
}  # fmt: skip


class HeaderAudit:
    """Feed it a match's headers in order."""

    def __init__(self) -> None:
        self._terms, self._last, self._pause = log.Created(), log.Header(), log.Paused()
        self._seats: Seats = ()
        self._wait = 0

    def check(self, header: log.Header) -> None:
        if header.seq == 1:
            self._terms = header.created
        step = Step(self._terms, self._last, header, self._seats, ())
        step.require(not header.HasField("deleted"), "deleted")
        if header.seq == 1:
            _check_terms(step)
        else:
            _check_kind(step)
            _check_holder(step)
            _check_pause(step, self._pause)
        is_unasked = header.actor.kind in (CLOCK, BOT, FORCED) or self._terms.engine_version < 2
        has_caller = header.caller_role or header.caller_digest
        step.require(header.caller_role or not has_caller, "caller_role")
        step.require(not (is_unasked and has_caller), "caller_role")
        step = replace(step, after=seats_after(self._seats, header))
        outcomes.check_decisions(step)
        outcomes.check_proposal(step)
        self._wait = timing.check(step, self._wait)
        if step.change == "paused" or header.status != PAUSED:
            self._pause = pause_in(header) if step.change == "paused" else log.Paused()
        self._last, self._seats = header, step.after


def _check_terms(step: Step) -> None:
    terms, header, clock = step.terms, step.header, step.terms.clock
    step.require(header.actor == log.Actor(kind=OPERATOR), "actor")
    step.require(header.status == LOBBY and not header.HasField("result"), "status")
    has_time = free_time_of(clock) + millis(clock.bank) > 0 and clock.max_timeouts > 0
    are_sound = (
        1 <= terms.engine_version <= ENGINE_VERSION and terms.rules_version > 0,
        1 <= terms.seats <= MAX_SEATS and 0 <= terms.host_seat <= terms.seats,
        len(terms.seed_commitment) == 32 and terms.entry_limit > 0,
        millis(terms.lobby_timeout) > 0 and millis(terms.idle_timeout) > 0,
        has_time or not terms.HasField("clock"),
        terms.engine_version >= 3
        or not (terms.signed_play or terms.rematch_offers or terms.HasField("start_timeout")),
        terms.engine_version >= 3 or not (millis(clock.per_turn) or millis(clock.vacation)),
        not (millis(clock.per_turn) and millis(clock.per_decision)),
        terms.scripted or not terms.dice_from_services_only,
        terms.from_position or not (terms.shuffle_unseen or terms.resigned_seats),
        bool(terms.allowed_proposals) == (terms.proposal_limit > 0),
    )
    step.require(all(are_sound), "terms")


def _check_kind(step: Step) -> None:
    header, change, actor = step.header, step.change, step.header.actor
    step.require(step.last.status in _STATUS_BEFORE.get(change, ()), "change")
    details = getattr(header, change)
    step.require(actor.kind in RULES[type(details)][0], "actor")
    step.require(change == "played" or actor.seat == getattr(details, "seat", 0), "actor")
    if change in _OF_A_SEAT or actor.kind == SEAT:
        step.require(1 <= actor.seat <= len(step.before), "actor")
    else:
        step.require(not actor.seat, "actor")
    status = _STATUS_AFTER.get(change, step.last.status)
    step.require(header.status == status and change != "aborted", "status")
    step.require(not (step.plays and header.seq >= step.terms.entry_limit), "status")
    step.require(not header.HasField("result"), "result")


def _check_holder(step: Step) -> None:
    header, change, actor, terms = step.header, step.change, step.header.actor, step.terms
    in_lobby, empty = step.last.status == LOBBY, empty_seats(step.before)
    if change in ("started", "seats_closed"):
        step.require(list(getattr(header, change).dropped_seats) == empty, "dropped_seats")
        step.require(not (empty and terms.from_position), "dropped_seats")
        shift = sum(seat < terms.host_seat for seat in empty) if change == "started" else 0
        is_host = actor.seat == terms.host_seat - shift and terms.host_seat not in empty
        step.require(actor.kind != SEAT or is_host, "actor")
        has_keys = any(seat.public_key for seat in step.before)
        step.require(change != "started" or (actor.kind == CLOCK) == has_keys, "actor")
    if change not in _OF_A_SEAT:
        return
    seat, holds = step.before[actor.seat - 1], True
    if change in ("joined", "reserved"):
        holds = actor.seat in empty and len(header.joined.entropy) <= 64
    elif change == "enrolled":
        holds = seat.status == SEAT_STATUS_PLAYER
    elif change in ("played", "resigned", "proposed", "answered"):
        holds = bool(seat.bot) == (actor.kind == BOT) and seat.status != SEAT_STATUS_VACATED
        holds &= not (seat.resigned and change in ("resigned", "proposed"))
        holds &= actor.kind == CLOCK or not header.resigned.with_seats
        holds &= change != "proposed" or seat.proposals < terms.proposal_limit
        is_forced = any(d.forced and d.seat == actor.seat for d in step.last.awaited)
        holds &= is_forced or actor.kind != FORCED
    elif change == "vacation":
        holds = seat.status == SEAT_STATUS_PLAYER and not seat.resigned
    elif change == "time_given":
        holds = terms.engine_version >= 3 and terms.HasField("clock") and not seat.resigned
        holds &= millis(header.time_given.time) > 0
    elif change == "forced_moves_set":
        holds = terms.engine_version >= 3 and seat.status == SEAT_STATUS_PLAYER
        holds &= not seat.public_key and seat.forced_moves != header.forced_moves_set.enabled
    elif change == "bot_seated":
        bots = [terms.substitute] if actor.kind == CLOCK else [log.BOT_STANDARD, log.BOT_RANDOM]
        holds = header.bot_seated.bot in bots and bool(header.bot_seated.bot)
        holds &= in_lobby or not seat.resigned
    elif change == "reclaimed":
        holds = bool(seat.bot and seat.player_seq) and (actor.kind == OPERATOR or seat.timed_out)
    elif change == "left":
        left, is_removed = header.left, in_lobby and actor.kind == OPERATOR
        holds = has_player(seat) or (is_removed and seat.status != SEAT_STATUS_OPEN)
        if left.bot or left.resigned:
            holds &= not in_lobby and not seat.resigned
            holds &= (left.bot, left.resigned) == (terms.substitute, not terms.substitute)
    step.require(holds, "change")


def _check_pause(step: Step, pause: log.Paused) -> None:
    header, paused, was_paused = step.header, step.header.paused, step.last.status == PAUSED
    if paused.after_restore or paused.was_paused:
        was = was_paused and (pause.was_paused or not pause.after_restore)
        step.require(
            paused.by_staff and paused.after_restore and paused.was_paused == was, "change"
        )
    elif step.change == "paused" and was_paused:
        step.require(paused.by_staff and not pause.by_staff, "change")
    elif step.change == "resumed":
        step.require(header.resumed.after_restore == pause.after_restore, "change")
        is_guarded = pause.by_staff and step.terms.engine_version >= 3
        step.require(not is_guarded or header.caller_role in STAFF_ROLES, "caller_role")
