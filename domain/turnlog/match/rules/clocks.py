"""Open decisions, their deadlines, and what the clock does when one passes."""

from collections.abc import Callable, Sequence
from typing import Literal

from turnlog.engine.errors import GameFault, Refusal, game_code
from turnlog.engine.game import AnyPosition, Awaited
from turnlog.engine.table import SPECTATOR
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.gameplay.play import seen_by
from turnlog.match.model.actions import CLOCK, Action
from turnlog.match.model.seating import Seats
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import millis, set_millis
from turnlog.match.rules import idle
from turnlog.match.rules.seat_clocks import is_imposed
from turnlog.v1 import log_pb2 as log

_NOT_PLAY = frozenset({"proposed", "answered", "reclaimed", "rekeyed"})
"""The kinds of entry that do not keep an idle match alive."""


def open_decisions(
    header: log.Header, before: MatchState, decisions: Sequence[Awaited], *, all_new: bool = False
) -> None:
    """List what is awaited. A decision that was already open keeps its id."""
    earlier = () if all_new else before.decisions
    for asked in decisions:
        still_open = asked in earlier
        opened = (
            before.header.awaited[earlier.index(asked)].decision_id if still_open else header.seq
        )
        header.awaited.add(seat=asked.seat, decision_id=opened, kind=asked.kind)


def mark_decisions(
    header: log.Header, before: MatchState, decisions: Sequence[Awaited], position: AnyPosition
) -> None:
    """Say which may draw. A decision keeps the mark that it opened with (GEN-35)."""
    game = before.config.game
    for asked, decision in zip(decisions, header.awaited, strict=True):
        earlier = before.decision_of(asked.seat)
        if earlier is not None and earlier.decision_id == decision.decision_id:
            decision.may_draw = earlier.may_draw
        else:
            with game_code(game.id):
                decision.may_draw = game.may_draw(seen_by(game, position, SPECTATOR), asked)


def set_due_time(
    header: log.Header, before: MatchState, decisions: Sequence[Awaited], seats: Seats, now: int
) -> None:
    status = header.status
    if status == log.MATCH_STATUS_LOBBY:
        due, config = _expiry_after_credit(header, before), before.config
        if header.HasField("seats_closed") and config.general.marks_draws:
            due = now + config.start_timeout
        elif header.HasField("reopened"):
            due = now + millis(config.settings.lobby_timeout)
        set_millis(header.due_time, due)
    elif status == log.MATCH_STATUS_RUNNING:
        awaited = header.awaited[:]
        if any(decision.forced for decision in awaited):
            due = now
        elif any(seats[asked.seat - 1].bot for asked in decisions):
            due = max(now, millis(header.awaited_return.deadline))
        elif before.config.clocked:
            due = min(millis(decision.deadline) for decision in awaited)
        elif before.config.general.silence_forfeits:
            due = min(millis(decision.idle_deadline) for decision in awaited)
        elif header.HasField("credited"):
            due = _expiry_after_credit(header, before)
        elif header.WhichOneof("change") in _NOT_PLAY and not awaited_bot(before):
            due = millis(before.header.due_time)
        else:
            due = now + before.config.idle_timeout
        set_millis(header.due_time, due)


def _expiry_after_credit(header: log.Header, before: MatchState) -> int:
    return millis(before.header.due_time) + millis(header.credited.downtime)


def has_running_clock(match_state: MatchState) -> bool:
    """Whether the match loses time while the server is down, and so is owed it (GEN-15)."""
    is_running = match_state.header.status == log.MATCH_STATUS_RUNNING
    if is_running and match_state.config.clocked:
        return True
    return match_state.config.general.credits_expiries and _expiry(match_state) is not None


def _expiry(match_state: MatchState) -> int | None:
    """When time next runs out in a lobby, or in a match without a clock."""
    header = match_state.header
    if not header.HasField("due_time"):
        return None
    if awaited_bot(match_state) and not match_state.bots_wait_until:
        return min((deadline for deadline, _ in _deadlines(match_state)), default=None)
    return millis(header.due_time)


def downtime_owed(match_state: MatchState, time: int, downtime_since: Callable[[int], int]) -> int:
    """What to credit before anything else is judged at `time`, in milliseconds (GEN-15).

    An expiry is credited only once it falls due, so that a restart adds no entry to the lobbies
    and the unhurried matches that lose nothing by it.
    """
    header = match_state.header
    if not (header.status == log.MATCH_STATUS_RUNNING and match_state.config.clocked):
        if time < millis(header.due_time) or not has_running_clock(match_state):
            return 0
        if time < (_expiry(match_state) or 0):
            return 0
    since, credited = creditable_period(match_state)
    return max(0, min(downtime_since(since), time - since) - credited)


def creditable_period(match_state: MatchState) -> tuple[int, int]:
    """The time from which downtime counts, and how much of it has been credited already."""
    if match_state.header.status != log.MATCH_STATUS_LOBBY:
        return idle.credit_from(match_state), 0
    config, signing = match_state.config, match_state.signing
    since, timeout = match_state.first_entry.time, millis(config.settings.lobby_timeout)
    if signing is not None and signing.lobby_time:
        since, timeout = signing.lobby_time, config.start_timeout if signing.closed_seq else timeout
    return since, millis(match_state.header.due_time) - since - timeout


def may_reopen(match_state: MatchState) -> bool:
    """Whether a start is waiting for first links for the first time (GEN-44)."""
    signing, is_waiting = match_state.signing, any(seat.owes_link for seat in match_state.seats)
    return is_waiting and signing is not None and signing.has_marks and not signing.has_reopened


def awaited_bot(match_state: MatchState) -> int:
    """The first seat that play is waiting on and that a bot holds, or 0."""
    if match_state.header.status != log.MATCH_STATUS_RUNNING:
        return 0
    return next(
        (d.seat for d in match_state.header.awaited if match_state.seats[d.seat - 1].bot), 0
    )


def due_bot(match_state: MatchState, time: int) -> int:
    """The same, unless the bots are still waiting for a player to come back (GEN-41)."""
    return awaited_bot(match_state) if time >= match_state.bots_wait_until else 0


def clock_action(match_state: MatchState, time: int) -> Action | None:
    """What the clock does at `time`, if anything is overdue (GEN-12 to GEN-14, GEN-40)."""
    header, config = match_state.header, match_state.config
    if not header.HasField("due_time"):
        return None
    has_deadlines = config.clocked or config.general.silence_forfeits
    if header.status == log.MATCH_STATUS_LOBBY or not has_deadlines:
        expired = millis(header.due_time) <= time and not awaited_bot(match_state)
        withheld = [seat.seat for seat in match_state.seats if seat.owes_link]
        change = log.Reopened if may_reopen(match_state) else log.Aborted
        return Action(CLOCK, change(withheld_seats=withheld)) if expired else None

    overdue = first_overdue(match_state, time)
    if not overdue:
        return None
    seat = overdue[0].seat
    if not _is_last_timeout(match_state, overdue[0]):
        with game_code(config.game.id):
            default = config.game.default(match_state.position, seat)
        return Action.sending(CLOCK, seat, envelopes(config.game).command(default))
    together = overdue if config.general.joint_forfeits else overdue[:1]
    if _is_abandoned(match_state, [decision.seat for decision in together]):
        return Action(CLOCK, log.Aborted())
    if bot := config.settings.substitute:
        return Action(CLOCK, log.BotSeated(seat=seat, bot=bot), seat)
    others = [d.seat for d in together[1:] if _is_last_timeout(match_state, d)]
    return Action(CLOCK, log.Resigned(seat=seat, with_seats=others), seat)


def first_overdue(match_state: MatchState, time: int) -> list[log.Decision]:
    """The decisions that share the earliest deadline, if it has passed, in the game's order."""
    deadlines = _deadlines(match_state)
    first = min([time, *(deadline for deadline, _ in deadlines)])
    return [decision for deadline, decision in deadlines if deadline == first]


def _deadlines(match_state: MatchState) -> list[tuple[int, log.Decision]]:
    field: Literal["deadline", "idle_deadline"]
    field = "deadline" if match_state.config.clocked else "idle_deadline"
    return [
        (millis(getattr(decision, field)), decision)
        for decision in match_state.header.awaited
        if decision.HasField(field)
        and not (decision.forced or decision.seat in match_state.resigned)
    ]


def _is_last_timeout(match_state: MatchState, decision: log.Decision) -> bool:
    if is_imposed(match_state.interruption, decision.seat):
        return False
    if not match_state.config.clocked:
        return True
    in_a_row = match_state.header.clocks[decision.seat - 1].timeouts + (not decision.timed_out)
    return in_a_row >= match_state.config.settings.clock.max_timeouts


def _is_abandoned(match_state: MatchState, overdue: Sequence[int]) -> bool:
    others = [match_state.seats[s - 1] for s in match_state.seats_in_play() if s not in overdue]
    if not match_state.config.clocked:
        return all(seat.timed_out for seat in others) or not idle.has_everyone_moved(match_state)
    clocks = match_state.header.clocks
    return all(not seat.bot and clocks[seat.seat - 1].timeouts for seat in others)


def call_off_action(match_state: MatchState, error: Exception) -> Action | None:
    """What the clock does if its action, or a bot's default, raised `error` (GEN-23)."""
    is_refused_by_game = isinstance(error, Refusal) and not error.rule.startswith("GEN-")
    is_fault = is_refused_by_game or isinstance(error, GameFault)
    if is_fault and match_state.config.general.calls_off_on_fault:
        return Action(CLOCK, log.Aborted(game_fault=True))
    return None
