"""Open decisions, their deadlines, and what the clock does when one passes."""

from collections.abc import Sequence

from turnlog.engine.errors import game_code
from turnlog.engine.game import Awaited
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.actions import CLOCK, SEAT, Action
from turnlog.match.model.seating import Seats
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import millis, set_millis
from turnlog.v1 import log_pb2 as log


def open_decisions(header: log.Header, before: MatchState, decisions: Sequence[Awaited]) -> None:
    """List what is awaited. A decision that was already open keeps its id."""
    earlier = before.decisions
    for asked in decisions:
        still_open = asked in earlier
        opened = (
            before.header.awaited[earlier.index(asked)].decision_id if still_open else header.seq
        )
        header.awaited.add(seat=asked.seat, decision_id=opened, kind=asked.kind)


def run_clocks(
    header: log.Header,
    before: MatchState,
    action: Action,
    decisions: Sequence[Awaited],
    seats: Seats,
) -> None:
    """Charge the clocks that stopped, start the new ones, and set the deadlines."""
    settings, now = before.config.settings.clock, millis(header.time)
    free_time = millis(settings.per_decision)
    was_paused = before.header.status == log.MATCH_STATUS_PAUSED
    uncharged = now - before.entry.time if was_paused else millis(header.credited.downtime)
    was_open = {
        a.seat: (a, d) for a, d in zip(before.decisions, before.header.awaited, strict=True)
    }
    is_open = {a.seat: (a, d) for a, d in zip(decisions, header.awaited, strict=True)}

    for seat in seats:
        had = before.header.clocks[seat.seat - 1] if before.header.clocks else None
        bank, timeouts = (millis(had.bank), had.timeouts) if had else (millis(settings.bank), 0)
        start, timed_out = now, False
        acted = action.seat == seat.seat
        if acted and action.actor == SEAT:
            timeouts = 0
        if seat.seat in was_open:
            was_asked, old = was_open[seat.seat]
            began = millis(old.clock_start_time) + uncharged
            ran_out = acted and action.actor == CLOCK
            timeouts += ran_out and not old.timed_out
            if seat.seat in is_open and _same_clock(was_asked, is_open[seat.seat][0]):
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
    header: log.Header, before: MatchState, decisions: Sequence[Awaited], seats: Seats, now: int
) -> None:
    status = header.status
    if status == log.MATCH_STATUS_LOBBY:
        header.due_time.CopyFrom(before.header.due_time)
    elif status == log.MATCH_STATUS_RUNNING:
        if any(seats[asked.seat - 1].bot for asked in decisions):
            due = now
        elif before.config.clocked:
            due = min(millis(decision.deadline) for decision in header.awaited)
        else:
            due = now + before.config.idle_timeout
        set_millis(header.due_time, due)


def has_running_clock(match_state: MatchState) -> bool:
    """Whether the match loses time while the server is down, and so is owed it (GEN-15)."""
    return match_state.config.clocked and match_state.header.status == log.MATCH_STATUS_RUNNING


def awaited_bot(match_state: MatchState) -> int:
    """The first seat that play is waiting on and that a bot holds, or 0."""
    if match_state.header.status != log.MATCH_STATUS_RUNNING:
        return 0
    return next(
        (d.seat for d in match_state.header.awaited if match_state.seats[d.seat - 1].bot), 0
    )


def clock_action(match_state: MatchState, time: int) -> Action | None:
    """What the clock does at `time`, if anything is overdue (GEN-12 to GEN-14)."""
    header, config = match_state.header, match_state.config
    if not header.HasField("due_time"):
        return None
    if header.status == log.MATCH_STATUS_LOBBY or not config.clocked:
        expired = millis(header.due_time) <= time and not awaited_bot(match_state)
        return Action(CLOCK, log.Aborted()) if expired else None

    overdue = [d for d in header.awaited if d.HasField("deadline") and millis(d.deadline) <= time]
    if not overdue:
        return None
    decision = min(overdue, key=lambda d: millis(d.deadline))
    seat = decision.seat
    in_a_row = header.clocks[seat - 1].timeouts + (not decision.timed_out)
    if in_a_row < config.settings.clock.max_timeouts:
        with game_code(config.game.id):
            default = config.game.default(match_state.position, seat)
        return Action.sending(CLOCK, seat, envelopes(config.game).command(default))
    if _everyone_else_is_absent(match_state, seat):
        return Action(CLOCK, log.Aborted())
    if bot := config.settings.substitute:
        return Action(CLOCK, log.BotSeated(seat=seat, bot=bot), seat)
    return Action(CLOCK, log.Resigned(seat=seat), seat)


def _everyone_else_is_absent(match_state: MatchState, seat: int) -> bool:
    return all(
        not match_state.seats[other - 1].bot and match_state.header.clocks[other - 1].timeouts
        for other in match_state.seats_in_play()
        if other != seat
    )
