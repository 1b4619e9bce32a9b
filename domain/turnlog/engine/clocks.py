"""Open decisions, their deadlines, and what the clock does when one passes."""

from collections.abc import Sequence

from turnlog.engine.acts import CLOCK, SEAT, Act
from turnlog.engine.envelope import envelopes
from turnlog.engine.errors import game_code
from turnlog.engine.game import Awaited
from turnlog.engine.moment import Moment
from turnlog.engine.seating import Seats
from turnlog.engine.times import millis, set_millis
from turnlog.v1 import log_pb2 as log


def open_decisions(header: log.Header, before: Moment, asks: Sequence[Awaited]) -> None:
    """List what is awaited. A decision that was already open keeps its id."""
    earlier = before.asks
    for ask in asks:
        still_open = ask in earlier
        opened = before.header.awaited[earlier.index(ask)].decision_id if still_open else header.seq
        header.awaited.add(seat=ask.seat, decision_id=opened, kind=ask.kind)


def run_clocks(
    header: log.Header, before: Moment, act: Act, asks: Sequence[Awaited], seats: Seats
) -> None:
    """Charge the clocks that stopped, start the new ones, and set the deadlines."""
    settings, now = before.terms.brief.clock, millis(header.time)
    free_time = millis(settings.per_decision)
    was_paused = before.header.status == log.MATCH_STATUS_PAUSED
    uncharged = now - before.entry.time if was_paused else millis(header.credited.downtime)
    was_open = {a.seat: (a, d) for a, d in zip(before.asks, before.header.awaited, strict=True)}
    is_open = {a.seat: (a, d) for a, d in zip(asks, header.awaited, strict=True)}

    for seat in seats:
        had = before.header.clocks[seat.seat - 1] if before.header.clocks else None
        bank, timeouts = (millis(had.bank), had.timeouts) if had else (millis(settings.bank), 0)
        start, timed_out = now, False
        acted = act.seat == seat.seat
        if acted and act.actor == SEAT:
            timeouts = 0
        if seat.seat in was_open:
            old_ask, old = was_open[seat.seat]
            began = millis(old.clock_start_time) + uncharged
            ran_out = acted and act.actor == CLOCK
            timeouts += ran_out and not old.timed_out
            if seat.seat in is_open and _same_clock(old_ask, is_open[seat.seat][0]):
                start, timed_out = began, old.timed_out or ran_out
            else:
                overrun = max(0, now - began - free_time)
                bank = max(0, bank - overrun) + millis(settings.increment)
        set_millis(header.clocks.add(timeouts=timeouts).bank, bank)
        if seat.seat in is_open:
            decision = is_open[seat.seat][1]
            decision.timed_out = timed_out
            set_millis(decision.clock_start_time, start)
            if header.status == log.MATCH_STATUS_RUNNING and not seat.bot:
                set_millis(decision.deadline, start + free_time + bank)


def _same_clock(old: Awaited, new: Awaited) -> bool:
    return old == new or (old.clock is not None and old.clock == new.clock)


def set_due_time(
    header: log.Header, before: Moment, asks: Sequence[Awaited], seats: Seats, now: int
) -> None:
    status = header.status
    if status == log.MATCH_STATUS_LOBBY:
        header.due_time.CopyFrom(before.header.due_time)
    elif status == log.MATCH_STATUS_RUNNING:
        if any(seats[ask.seat - 1].bot for ask in asks):
            due = now
        elif before.terms.clocked:
            due = min(millis(decision.deadline) for decision in header.awaited)
        else:
            due = now + before.terms.idle_timeout
        set_millis(header.due_time, due)


def awaited_bot(moment: Moment) -> int:
    """The first seat that play is waiting on and that a bot holds, or 0."""
    if moment.header.status != log.MATCH_STATUS_RUNNING:
        return 0
    return next((d.seat for d in moment.header.awaited if moment.seats[d.seat - 1].bot), 0)


def clock_act(moment: Moment, time: int) -> Act | None:
    """What the clock does at `time`, if anything is overdue (GEN-12 to GEN-14)."""
    header, terms = moment.header, moment.terms
    if not header.HasField("due_time"):
        return None
    if header.status == log.MATCH_STATUS_LOBBY or not terms.clocked:
        expired = millis(header.due_time) <= time and not awaited_bot(moment)
        return Act(CLOCK, log.Aborted()) if expired else None

    overdue = [d for d in header.awaited if d.HasField("deadline") and millis(d.deadline) <= time]
    if not overdue:
        return None
    decision = min(overdue, key=lambda d: millis(d.deadline))
    seat = decision.seat
    in_a_row = header.clocks[seat - 1].timeouts + (not decision.timed_out)
    if in_a_row < terms.brief.clock.max_timeouts:
        with game_code(terms.game.id):
            default = terms.game.default(moment.position, seat)
        return Act.sending(CLOCK, seat, envelopes(terms.game).command(default))
    if _everyone_else_is_absent(moment, seat):
        return Act(CLOCK, log.Aborted())
    if bot := terms.brief.substitute:
        return Act(CLOCK, log.BotSeated(seat=seat, bot=bot), seat)
    return Act(CLOCK, log.Resigned(seat=seat), seat)


def _everyone_else_is_absent(moment: Moment, seat: int) -> bool:
    return all(
        not moment.seats[other - 1].bot and moment.header.clocks[other - 1].timeouts
        for other in moment.seats_in_play()
        if other != seat
    )
