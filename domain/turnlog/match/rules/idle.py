"""How long each seat may be silent in a match without a clock (GEN-40)."""

from turnlog.engine.game import Interruption
from turnlog.match.model.seating import Seats
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import duration, millis, set_millis
from turnlog.match.rules.seat_clocks import is_imposed, time_given_back
from turnlog.v1 import log_pb2 as log


def set_deadlines(
    header: log.Header, before: MatchState, seats: Seats, interruption: Interruption | None
) -> None:
    """Write them into `header`, whose `awaited` already lists the open decisions."""
    now, later_by = millis(header.time), time_given_back(header, before)
    running = {
        decision.seat: millis(decision.idle_deadline) + later_by
        for decision in before.header.awaited[:]
        if decision.HasField("idle_deadline")
    }
    left = _time_left(before, interruption, running, now)
    runs_on = bool(left)
    for decision in header.awaited[:]:
        seat = decision.seat
        if seats[seat - 1].bot:
            continue
        was_forced = header.actor.kind == log.ACTOR_KIND_FORCED and header.actor.seat == seat
        if (decision.decision_id != header.seq or was_forced) and seat in running:
            deadline, runs_on = running[seat], True
        elif seat in left and not is_imposed(interruption, seat):
            deadline = now + left[seat]
        else:
            deadline = now + before.config.idle_timeout
        set_millis(decision.idle_deadline, deadline)
    if interruption is not None and interruption.suspends:
        for seat, time in sorted(left.items()):
            header.idle.interrupted.add(seat=seat, left=duration(time))
    if runs_on:
        keep_credit_open(header, before)
    if unmoved := _unmoved_seats(header, before, seats):
        header.idle.unmoved_seats.extend(unmoved)


def _time_left(
    before: MatchState, interruption: Interruption | None, running: dict[int, int], now: int
) -> dict[int, int]:
    """For each seat whose decision is suspended. The seat that interrupted goes on using it."""
    earlier = before.interruption
    was_suspended = earlier is not None and earlier.suspends
    if not was_suspended and not (interruption is not None and interruption.suspends):
        return {}
    left = {each.seat: millis(each.left) for each in before.header.idle.interrupted}
    for seat, deadline in running.items():
        if (seat in left or not was_suspended) and not is_imposed(earlier, seat):
            left[seat] = max(0, deadline - now)
    return left


def keep_credit_open(header: log.Header, before: MatchState) -> None:
    """An outage is credited only when a deadline falls due, which may be many entries later."""
    if not header.HasField("credited"):
        set_millis(header.idle.credit_from, credit_from(before))


def credit_from(match_state: MatchState) -> int:
    idle = match_state.header.idle
    return millis(idle.credit_from) if idle.HasField("credit_from") else match_state.entry.time


def _unmoved_seats(header: log.Header, before: MatchState, seats: Seats) -> list[int]:
    if header.HasField("started"):
        return [seat.seat for seat in seats if not seat.bot]
    if not before.header.HasField("idle"):
        return []
    has_moved = header.HasField("played") and header.actor.kind == log.ACTOR_KIND_SEAT
    mover = header.actor.seat if has_moved else 0
    return [seat for seat in before.header.idle.unmoved_seats[:] if seat != mover]


def has_everyone_moved(match_state: MatchState) -> bool:
    """Those who have since gone, or whose place is settled, do not count."""
    unmoved, seats = match_state.header.idle.unmoved_seats, match_state.seats
    return all(seats[seat - 1].bot for seat in match_state.seats_in_play() if seat in unmoved)
