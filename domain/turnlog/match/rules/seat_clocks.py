"""What one entry does to each seat's bank, run of timeouts and deadline."""

from collections.abc import Sequence

from turnlog.engine.game import Awaited, Interruption
from turnlog.match.model.actions import CLOCK, SEAT, Action
from turnlog.match.model.seating import Seats
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import millis, set_millis
from turnlog.match.model.undoable import UndoableMove
from turnlog.v1 import log_pb2 as log
from turnlog.v1.match_pb2 import Seat


def is_imposed(interruption: Interruption | None, seat: int) -> bool:
    """Whether the seat is asked only because of another's side command (GEN-21)."""
    return interruption is not None and interruption.seat != seat


def _is_own(interruption: Interruption | None, seat: int) -> bool:
    return interruption is not None and interruption.seat in (seat, 0)


def time_given_back(header: log.Header, before: MatchState) -> int:
    """How much later every deadline falls with this entry, for a pause or an outage."""
    if before.header.status == log.MATCH_STATUS_PAUSED:
        return millis(header.time) - before.entry.time
    return millis(header.credited.downtime)


class SeatClocks:
    """Writes the clocks into `header`, whose `awaited` already lists `decisions`."""

    def __init__(
        self,
        header: log.Header,
        before: MatchState,
        action: Action,
        decisions: Sequence[Awaited],
        interruption: Interruption | None,
    ) -> None:
        self._header, self._before, self._action = header, before, action
        self._settings = before.config.settings.clock
        self._now, self._free_time = millis(header.time), millis(self._settings.per_decision)
        self._uncharged = time_given_back(header, before)
        if bots_waited := before.bots_wait_until:
            self._uncharged = self._now - before.entry.time
        self._returner = header.reclaimed.seat if bots_waited else 0
        """The decision at which it ran out of time is still open, and needs time anew."""
        self._was_open = _by_seat(before.decisions, before.header)
        self._is_open = _by_seat(decisions, header)
        self._earlier = earlier = before.interruption
        self._is_suspended = interruption is not None and interruption.suspends
        self._suspends_now = self._is_suspended and not (earlier and earlier.suspends)

    def write(self, seat: Seat) -> None:
        clock, earlier_clocks = self._header.clocks.add(), self._before.header.clocks
        if earlier_clocks:
            clock.CopyFrom(earlier_clocks[seat.seat - 1])
        else:
            set_millis(clock.bank, millis(self._settings.bank))
        number = seat.seat
        is_asked = number in self._was_open or number in self._is_open
        if not (is_asked or self._earlier or clock.timeouts):
            return  # Most seats take no part in most entries.
        self._count_timeouts(number, clock)
        running = self._stop(number, clock) if number in self._was_open else None
        if clock.HasField("suspended") and not self._is_suspended:
            running = self._now - millis(clock.suspended.used), clock.suspended.timed_out
            clock.ClearField("suspended")
        if number in self._is_open:
            running = None if number == self._returner else running
            decision = self._is_open[number][1]
            start, decision.timed_out = running or (self._now, False)
            set_millis(decision.clock_start_time, start)
            if self._header.status == log.MATCH_STATUS_RUNNING and not seat.bot:
                set_millis(decision.deadline, start + self._free_time + millis(clock.bank))

    def _count_timeouts(self, seat: int, clock: log.SeatClock) -> None:
        if self._ran_out(seat):
            came_back = (
                self._header.HasField("bot_seated") and self._before.seats[seat - 1].reclaims
            )
            is_new = bool(came_back) or not self._was_open[seat][1].timed_out
            clock.timeouts += is_new and not is_imposed(self._earlier, seat)
        elif clock.timeouts and (self._action.actor, self._action.seat) == (SEAT, seat):
            needs_answer = self._before.config.general.only_answers_end_timeouts
            if self._has_answered(seat) or not needs_answer:
                clock.timeouts = 0

    def _ran_out(self, seat: int) -> bool:
        if self._action.actor != CLOCK or seat not in self._was_open:
            return False
        return seat == self._action.seat or seat in self._header.resigned.with_seats

    def _has_answered(self, seat: int) -> bool:
        """Whether the seat's command closed a decision that it had not opened itself."""
        if seat not in self._was_open or self._suspends_now or _is_own(self._earlier, seat):
            return False
        return seat not in self._is_open or self._is_open[seat][0] != self._was_open[seat][0]

    def _stop(self, seat: int, clock: log.SeatClock) -> tuple[int, bool] | None:
        """Charge the seat's clock if it stops. If it runs on, give its start and `timed_out`."""
        asked, decision = self._was_open[seat]
        start = millis(decision.clock_start_time) + self._uncharged
        timed_out = decision.timed_out or self._ran_out(seat)
        if seat in self._is_open and asked.shares_clock_with(self._is_open[seat][0]):
            return start, timed_out
        if timed_out and is_imposed(self._earlier, seat):
            return None  # Or a rival could empty the bank of a seat that is not on turn.
        used = self._now - start
        bank = max(0, millis(clock.bank) - max(0, used - self._free_time))
        if self._suspends_now:
            set_millis(clock.suspended.used, min(used, self._free_time))
            clock.suspended.timed_out = timed_out
        elif not _is_own(self._earlier, seat) and (timed_out or not self._is_bots(seat)):
            bank += millis(self._settings.increment)
        set_millis(clock.bank, bank)
        return None

    def _is_bots(self, seat: int) -> bool:
        """A bot earns no increments for a player who may come back (GEN-26)."""
        held = self._before.seats[seat - 1]
        return bool(held.bot and held.player_seq) and self._before.config.general.has_seat_choices


def restore_clocks(
    header: log.Header, before: MatchState, move: UndoableMove, seats: Seats
) -> None:
    """After a take-back, each seat has what it had before `move` or has now, whichever is less."""
    now, free_time = millis(header.time), millis(before.config.settings.clock.per_decision)
    for seat in seats:
        then = _reading(move.header, seat.seat, move.time, free_time)
        current = _reading(before.header, seat.seat, now, free_time)
        bank, used = min(then[0], current[0]), max(then[1], current[1])
        clock = header.clocks.add()
        clock.CopyFrom(move.header.clocks[seat.seat - 1])
        clock.timeouts = max(clock.timeouts, before.header.clocks[seat.seat - 1].timeouts)
        set_millis(clock.bank, bank)
        if clock.HasField("suspended"):
            set_millis(clock.suspended.used, used)
        for decision, earlier in zip(header.awaited, move.header.awaited, strict=True):
            if decision.seat == seat.seat:
                decision.timed_out = earlier.timed_out
                set_millis(decision.clock_start_time, now - used)
                if not seat.bot:
                    set_millis(decision.deadline, now - used + free_time + bank)


def _reading(header: log.Header, seat: int, time: int, free_time: int) -> tuple[int, int]:
    """What is left of the seat's bank at `time`, and how much of its free time is used."""
    clock = header.clocks[seat - 1]
    started = [millis(d.clock_start_time) for d in header.awaited if d.seat == seat]
    used = time - started[0] if started else 0
    bank = max(0, millis(clock.bank) - max(0, used - free_time))
    return bank, max(min(used, free_time), millis(clock.suspended.used))


def _by_seat(
    decisions: Sequence[Awaited], header: log.Header
) -> dict[int, tuple[Awaited, log.Decision]]:
    return {a.seat: (a, d) for a, d in zip(decisions, header.awaited, strict=True)}
