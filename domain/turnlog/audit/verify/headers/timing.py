"""When the clock may act, and what a credit, an idle deadline and the due time may be."""

from turnlog.audit.verify.chain import Failed
from turnlog.audit.verify.headers.seat_clocks import check_clocks
from turnlog.audit.verify.headers.step import Step, time_in
from turnlog.engine.words import Verbatim, say
from turnlog.match.model.actions import BOT, CLOCK, FORCED, SEAT
from turnlog.match.model.config import START_TIMEOUT
from turnlog.match.model.times import millis
from turnlog.v1 import log_pb2 as log
from turnlog.v1.verdict_pb2 import FAULT_KIND_RULES


def check(step: Step, wait: int) -> int:
    """`wait` is how long the lobby waits, outages apart. The result is the same after the entry."""
    header, terms = step.header, step.terms
    step.require(header.HasField("time") and header.time.nanos % 1_000_000 == 0, "time")
    if step.change == "credited":
        _check_credit(step, wait)
    elif header.actor.kind == CLOCK and step.change != "started":
        _check_overdue(step)
    step.require(header.actor.kind != BOT or step.now >= step.bots_wait_until, "time")
    if step.change in ("created", "reopened"):
        wait = millis(terms.lobby_timeout)
    elif step.change == "seats_closed" and terms.engine_version >= 3:
        wait = millis(terms.start_timeout) or START_TIMEOUT
    check_clocks(step)
    for decision in header.awaited:
        _check_idle_deadline(step, decision)
    _check_idle(step)
    _check_awaited_return(step)
    step.require(time_in(header, "due_time") == _due_time(step, wait), "due_time")
    return wait


def _is_idle(step: Step) -> bool:
    return step.terms.engine_version >= 3 and not step.terms.HasField("clock")


def _credit_from(step: Step) -> int:
    since = time_in(step.last.idle, "credit_from")
    return millis(step.last.time) if since is None else since


def _check_credit(step: Step, wait: int) -> None:
    since = _credit_from(step)
    if step.last.status == log.MATCH_STATUS_LOBBY:
        since = millis(step.last.due_time) - wait
    step.require(0 < millis(step.header.credited.downtime) <= step.now - since, "change")


def _check_overdue(step: Step) -> None:
    header, last, is_clocked = step.header, step.last, step.terms.HasField("clock")
    due, seats = time_in(last, "due_time"), [header.actor.seat, *header.resigned.with_seats]
    if step.change != "reopened":
        times = {
            d.seat: time
            for d in last.awaited
            if (time := time_in(d, "deadline" if is_clocked else "idle_deadline")) is not None
            and not (d.forced or step.before[d.seat - 1].resigned)
        }
        first = min(times.values(), default=None)
        due = first if due is not None and all(times.get(s) == first for s in seats) else None
    if due is None or step.now < due:
        message = say(
            "The clock acted before the deadline, in entry {seq}.", seq=Verbatim(header.seq)
        )
        raise Failed(header.seq, FAULT_KIND_RULES, message)
    if step.change in ("resigned", "bot_seated"):
        step.require((step.change == "bot_seated") == bool(step.terms.substitute), "change")
        for decision in (d for d in last.awaited if is_clocked and d.seat in seats):
            in_a_row = last.clocks[decision.seat - 1].timeouts + (not decision.timed_out)
            step.require(in_a_row >= step.terms.clock.max_timeouts, "change")


def _times_left(step: Step, seat: int) -> list[int]:
    """What may remain for a decision that an interruption has put off."""
    left = [millis(each.left) for each in step.last.idle.interrupted if each.seat == seat]
    if (earlier := step.earlier(seat)) and earlier.HasField("idle_deadline"):
        left.append(max(0, millis(earlier.idle_deadline) + step.given_back - step.now))
    return left


def _check_idle_deadline(step: Step, decision: log.Decision) -> None:
    seat, earlier = decision.seat, step.earlier(decision.seat)
    is_forced = (step.header.actor.kind, step.header.actor.seat) == (FORCED, seat)
    is_kept = decision.decision_id != step.header.seq or is_forced
    allowed: list[int | None]
    if not _is_idle(step) or step.after[seat - 1].bot:
        allowed = [None]
    elif is_kept and earlier and earlier.HasField("idle_deadline"):
        allowed = [millis(earlier.idle_deadline) + step.given_back]
    else:
        lengths = (millis(step.terms.idle_timeout), *_times_left(step, seat))
        allowed = [step.now + length for length in lengths]
    step.require(time_in(decision, "idle_deadline") in allowed, "awaited")


def _check_idle(step: Step) -> None:
    header, idle = step.header, step.header.idle
    mover = header.actor.seat if step.change == "played" and header.actor.kind == SEAT else 0
    unmoved = [seat for seat in step.last.idle.unmoved_seats if seat != mover]
    if step.change == "started" and _is_idle(step):
        unmoved = [seat.seat for seat in step.after if not seat.bot]
    step.require(list(idle.unmoved_seats) == unmoved, "idle")
    may_owe = _is_idle(step) and step.last.status > log.MATCH_STATUS_LOBBY
    since = _credit_from(step) if may_owe and step.change != "credited" else None
    runs_on = any(
        d.decision_id != header.seq
        and d.HasField("idle_deadline")
        and earlier.HasField("idle_deadline")
        for d in header.awaited
        if (earlier := step.earlier(d.seat))
    )
    step.require(time_in(idle, "credit_from") in ((since,) if runs_on else (None, since)), "idle")
    for each in idle.interrupted:
        step.require(millis(each.left) in _times_left(step, each.seat), "idle")


def _check_awaited_return(step: Step) -> None:
    if not step.header.HasField("awaited_return"):
        return
    awaited, earlier = step.header.awaited_return, step.last.awaited_return
    deadline = step.now + millis(step.terms.idle_timeout)
    if awaited.seat == earlier.seat:
        deadline = millis(earlier.deadline) + (step.given_back if step.bots_wait_until else 0)
    is_away = any(seat.seat == awaited.seat and seat.timed_out for seat in step.after)
    holds = is_away and step.terms.engine_version >= 3 and millis(awaited.deadline) == deadline
    step.require(holds, "awaited_return")


def _due_time(step: Step, wait: int) -> int | None:
    header, carried = step.header, millis(step.last.due_time)
    carried += millis(header.credited.downtime)
    if header.status == log.MATCH_STATUS_LOBBY:
        waits_anew = step.change == "seats_closed" and step.terms.engine_version >= 3
        return step.now + wait if waits_anew or step.change in ("created", "reopened") else carried
    if header.status != log.MATCH_STATUS_RUNNING:
        return None
    if any(d.forced for d in header.awaited):
        return step.now
    if any(step.after[d.seat - 1].bot for d in header.awaited):
        return max(step.now, millis(header.awaited_return.deadline))
    if header.clocks or _is_idle(step):
        return min(
            (millis(d.deadline) + millis(d.idle_deadline) for d in header.awaited), default=0
        )
    awaited_a_bot = step.last.status == log.MATCH_STATUS_RUNNING and any(
        step.before[d.seat - 1].bot for d in step.last.awaited
    )
    is_aside = step.change in ("proposed", "answered", "reclaimed", "rekeyed")
    if step.change == "credited" or (is_aside and not awaited_a_bot):
        return carried
    return step.now + millis(step.terms.idle_timeout)
