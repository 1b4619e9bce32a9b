"""Each seat's bank, vacation and deadline. Where only the game knows which of several values is
due, such as whether two decisions share a clock, any of them passes."""

from turnlog.audit.verify.headers.step import Step, time_in
from turnlog.match.model.actions import CLOCK, SEAT
from turnlog.match.model.times import millis
from turnlog.match.model.undoable import taken_back_to
from turnlog.match.rules.seat_clocks import free_time_of, time_away
from turnlog.v1 import log_pb2 as log


def check_clocks(step: Step) -> None:
    _check_banks(step)
    for decision in step.header.awaited:
        _check_deadline(step, decision)


def _old_clock(step: Step, seat: int) -> log.SeatClock:
    if step.last.clocks:
        return step.last.clocks[seat - 1]
    settings = step.terms.clock
    vacation = settings.vacation if millis(settings.vacation) else None
    return log.SeatClock(bank=settings.bank, vacation=vacation)


def _was_away(step: Step, seat: int) -> int:
    return time_away(_old_clock(step, seat), step.now - step.uncharged)


def _has_moved(step: Step, seat: int) -> bool:
    actor = step.header.actor
    return (step.change, actor.kind, actor.seat) == ("played", SEAT, seat)


def _running_since(step: Step, earlier: log.Decision) -> int:
    return millis(earlier.clock_start_time) + step.uncharged - _was_away(step, earlier.seat)


def _check_banks(step: Step) -> None:
    header, settings, actor = step.header, step.terms.clock, step.header.actor
    runs = step.terms.HasField("clock") and header.status != log.MATCH_STATUS_LOBBY
    step.require(len(header.clocks) == len(step.after) * runs, "clocks")
    step.require(runs or step.change != "vacation", "change")
    free, increment = free_time_of(settings), millis(settings.increment)
    for seat, clock in enumerate(header.clocks, start=1):
        old = _old_clock(step, seat)
        banks = [millis(old.bank) + millis(header.time_given.time) * (actor.seat == seat)]
        used, timeouts = [0, millis(old.suspended.used), millis(old.turn.used)], [old.timeouts]
        if earlier := step.earlier(seat):
            spent = step.now - _running_since(step, earlier)
            if earlier.decision_id not in (d.decision_id for d in header.awaited if d.seat == seat):
                left = max(0, banks[0] - max(0, spent - free))
                banks += [left, left + increment]
                used.append(min(spent, free))
            if actor.kind == CLOCK and seat in (actor.seat, *header.resigned.with_seats):
                timeouts.append(old.timeouts + 1)
        if old.HasField("turn"):
            banks += [bank + increment for bank in banks]
        may_end_run = step.plays or step.terms.engine_version < 2
        if (actor.kind, actor.seat) == (SEAT, seat) and may_end_run:
            timeouts.append(0)
        step.require(clock.HasField("bank"), "clocks")
        step.require(millis(settings.per_turn) or not clock.HasField("turn"), "clocks")
        _check_vacation(step, seat, clock)
        if not (step.plays or taken_back_to(header)):
            is_same = clock.HasField("suspended") == old.HasField("suspended")
            step.require(is_same and clock.suspended == old.suspended, "clocks")
            is_kept = old.HasField("turn") and clock.turn.timed_out == old.turn.timed_out
            step.require(is_kept or not clock.HasField("turn"), "clocks")
        if taken_back_to(header):
            step.require(0 <= millis(clock.bank) <= banks[0], "clocks")
        else:
            step.require(millis(clock.bank) in banks and clock.timeouts in timeouts, "clocks")
            step.require(
                {millis(clock.suspended.used), millis(clock.turn.used)} <= {*used}, "clocks"
            )


def _check_vacation(step: Step, seat: int, clock: log.SeatClock) -> None:
    old, asked = _old_clock(step, seat), step.header.vacation
    left, until = time_in(old, "vacation"), time_in(old, "away_until")
    away = was_away = _was_away(step, seat)
    if asked.seat == seat:
        is_away = time_away(old, step.now - step.given_back) > 0
        step.require(asked.away != is_away and (left or not asked.away), "change")
        away = (left or 0) if asked.away else 0
    elif _has_moved(step, seat):
        away = 0
    if not taken_back_to(step.header) and (away or until is not None):
        left, until = (None, step.now + away) if away else (was_away, None)
    step.require(
        (time_in(clock, "vacation"), time_in(clock, "away_until")) == (left, until), "clocks"
    )


def _check_deadline(step: Step, decision: log.Decision) -> None:
    header, seat, free = step.header, decision.seat, free_time_of(step.terms.clock)
    start, deadline = time_in(decision, "clock_start_time"), time_in(decision, "deadline")
    if not header.clocks:
        step.require((start, deadline, decision.timed_out) == (None, None, False), "awaited")
        return
    step.require(start is not None, "awaited")
    away = time_away(header.clocks[seat - 1], step.now)
    start = millis(decision.clock_start_time) - away
    due = start + free + millis(header.clocks[seat - 1].bank)
    if taken_back_to(header):
        step.require(step.now - free <= start <= step.now, "awaited")
    else:
        step.require(start in _starts(step, decision), "awaited")
        if (earlier := step.earlier(seat)) and not step.plays and header.actor.seat != seat:
            step.require(decision.timed_out == earlier.timed_out, "awaited")
        due = max(due, step.now) if away else due
    is_running = header.status == log.MATCH_STATUS_RUNNING and not step.after[seat - 1].bot
    step.require(deadline == (due + away if is_running else None), "awaited")


def _starts(step: Step, decision: log.Decision) -> list[int]:
    """The times from which a decision's clock may count."""
    header, seat, settings = step.header, decision.seat, step.terms.clock
    is_new, is_per_turn = decision.decision_id == header.seq, millis(settings.per_turn) > 0
    is_afresh = is_new or header.reclaimed.seat == seat or (is_per_turn and _has_moved(step, seat))
    starts, old = [step.now] if is_afresh else [], _old_clock(step, seat)
    if earlier := step.earlier(seat):
        starts.append(since := _running_since(step, earlier))
        if is_new and is_per_turn:
            starts.append(max(since, step.now - free_time_of(settings)))
    if old.HasField("suspended"):
        starts.append(step.now - millis(old.suspended.used))
    if old.HasField("turn"):
        starts.append(step.now - millis(old.turn.used))
    return starts
