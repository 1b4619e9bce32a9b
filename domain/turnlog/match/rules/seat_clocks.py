"""What one entry does to each seat's bank, run of timeouts and deadline."""

from collections.abc import Sequence

from turnlog.engine.errors import game_code
from turnlog.engine.game import AnyPosition, Awaited, Interruption
from turnlog.match.model.actions import CLOCK, FORCED, SEAT, Action
from turnlog.match.model.seating import Seats
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import millis, set_millis
from turnlog.match.model.undoable import UndoableMove
from turnlog.v1 import log_pb2 as log
from turnlog.v1.match_pb2 import Seat

Running = tuple[int, bool] | None
"""When a clock that runs on began, and whether it has run out."""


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


def free_time_of(settings: log.Clock) -> int:
    return millis(settings.per_decision) or millis(settings.per_turn)


def time_away(clock: log.SeatClock, time: int) -> int:
    """For how much longer the seat is away. Its open decision's clock starts that much later."""
    return max(0, millis(clock.away_until) - time) if clock.HasField("away_until") else 0


def _is_same_turn(before: MatchState, position: AnyPosition | None) -> bool | None:
    """None if the game does not say where its turns end."""
    game = before.config.game
    if before.state is None:
        return False
    with game_code(game.id):
        earlier = game.turn(before.position)
        return None if earlier is None else position is None or game.turn(position) == earlier


class SeatClocks:
    """Writes the clocks into `header`, whose `awaited` already lists `decisions`."""

    def __init__(
        self,
        header: log.Header,
        before: MatchState,
        action: Action,
        decisions: Sequence[Awaited],
        position: AnyPosition | None,
    ) -> None:
        """`position` is the one after the entry, if anything was played."""
        self._header, self._before, self._action = header, before, action
        self._settings = before.config.settings.clock
        self._now, self._free_time = millis(header.time), free_time_of(self._settings)
        self._uncharged = time_given_back(header, before)
        if bots_waited := before.bots_wait_until:
            self._uncharged = self._now - before.entry.time
        self._returner = header.reclaimed.seat if bots_waited else 0
        """The decision at which it ran out of time is still open, and needs time anew."""
        self._was_open = _by_seat(before.decisions, before.header)
        self._is_open = _by_seat(decisions, header)
        self._earlier = earlier = before.interruption
        self._interruption = interruption = before.interruption_in(position)
        self._is_per_turn = millis(self._settings.per_turn) > 0
        self._is_same_turn = self._is_per_turn and _is_same_turn(before, position)
        self._has_vacations = millis(self._settings.vacation) > 0
        self._is_suspended = interruption is not None and interruption.suspends
        self._suspends_now = self._is_suspended and not (earlier and earlier.suspends)

    def write(self, seat: Seat) -> None:
        clock, earlier_clocks = self._header.clocks.add(), self._before.header.clocks
        if earlier_clocks:
            clock.CopyFrom(earlier_clocks[seat.seat - 1])
        else:
            set_millis(clock.bank, millis(self._settings.bank))
            if self._has_vacations:
                clock.vacation.CopyFrom(self._settings.vacation)
        number = seat.seat
        was_away, is_away = self._carry_vacation(number, clock) if self._has_vacations else (0, 0)
        if self._action.seat == number and self._header.HasField("time_given"):
            set_millis(clock.bank, millis(clock.bank) + millis(self._header.time_given.time))
        is_asked = number in self._was_open or number in self._is_open
        if not (is_asked or self._earlier or clock.timeouts or self._is_per_turn):
            return  # Most seats take no part in most entries.
        self._count_timeouts(number, clock)
        running = self._stop(number, clock, was_away) if number in self._was_open else None
        if clock.HasField("suspended") and not self._is_suspended:
            running = self._now - millis(clock.suspended.used), clock.suspended.timed_out
            clock.ClearField("suspended")
        if self._is_per_turn:
            running = self._carry_turn(number, clock, running)
        if number in self._is_open:
            running = None if number == self._returner else running
            decision = self._is_open[number][1]
            start, decision.timed_out = running or (self._now, False)
            set_millis(decision.clock_start_time, start + is_away)
            if self._header.status == log.MATCH_STATUS_RUNNING and not seat.bot:
                deadline = start + self._free_time + millis(clock.bank)
                set_millis(
                    decision.deadline, max(deadline, self._now) + is_away if is_away else deadline
                )

    def _carry_vacation(self, seat: int, clock: log.SeatClock) -> tuple[int, int]:
        """For how much longer the seat is away, before this entry and after it (GEN-46)."""
        was_away = is_away = time_away(clock, self._now - self._uncharged)
        if self._action.seat == seat and self._header.vacation.away:
            is_away = millis(clock.vacation)
        elif self._has_moved(seat) or self._header.vacation.seat == seat:
            is_away = 0
        if is_away:
            clock.ClearField("vacation")
            set_millis(clock.away_until, self._now + is_away)
        elif clock.HasField("away_until"):
            clock.ClearField("away_until")
            set_millis(clock.vacation, was_away)
        return was_away, is_away

    def _carry_turn(self, seat: int, clock: log.SeatClock, running: Running) -> Running:
        """A seat that is asked again in one turn goes on with what it had left (GEN-45)."""
        has_run_out = clock.turn.timed_out or (running is not None and running[1])
        if has_run_out and (self._has_moved(seat) or self._header.reclaimed.seat == seat):
            clock.ClearField("turn")
            return None
        if not clock.HasField("turn"):
            return running
        if not self._turn_goes_on(seat):
            clock.ClearField("turn")
            if not self._is_bots(seat):
                set_millis(clock.bank, millis(clock.bank) + millis(self._settings.increment))
        elif running is None and seat in self._is_open:
            if self._interruption is None or clock.turn.timed_out:
                running = self._now - millis(clock.turn.used), clock.turn.timed_out
            if self._interruption is None:
                clock.ClearField("turn")
        return running

    def _turn_goes_on(self, seat: int) -> bool:
        return seat in self._is_open if self._is_same_turn is None else self._is_same_turn

    def _has_moved(self, seat: int) -> bool:
        action = self._action
        return (action.actor, action.seat) == (SEAT, seat) and action.command is not None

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

    def _stop(self, seat: int, clock: log.SeatClock, was_away: int) -> Running:
        """Charge the seat's clock, unless it runs on."""
        asked, decision = self._was_open[seat]
        start = millis(decision.clock_start_time) + self._uncharged - was_away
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
        elif self._is_per_turn and self._earlier is None and self._turn_goes_on(seat):
            set_millis(clock.turn.used, min(used, self._free_time))
            clock.turn.timed_out = timed_out
        elif self._earns_increment(seat, timed_out):
            bank += millis(self._settings.increment)
        set_millis(clock.bank, bank)
        return None

    def _earns_increment(self, seat: int, timed_out: bool) -> bool:
        was_forced = (self._action.actor, self._action.seat) == (FORCED, seat)
        return not (was_forced or _is_own(self._earlier, seat)) and (
            timed_out or not self._is_bots(seat)
        )

    def _is_bots(self, seat: int) -> bool:
        """A bot earns no increments for a player who may come back (GEN-26)."""
        held = self._before.seats[seat - 1]
        return bool(held.bot and held.player_seq) and self._before.config.general.has_seat_choices


def restore_clocks(
    header: log.Header, before: MatchState, move: UndoableMove, seats: Seats
) -> None:
    """After a take-back, each seat has what it had before `move` or has now, whichever is less."""
    now, free_time = millis(header.time), free_time_of(before.config.settings.clock)
    for seat in seats:
        then = _reading(move.header, seat.seat, move.time, free_time)
        current = _reading(before.header, seat.seat, now, free_time)
        bank, used = min(then[0], current[0]), max(then[1], current[1])
        clock, latest = header.clocks.add(), before.header.clocks[seat.seat - 1]
        earlier_clock = move.header.clocks[seat.seat - 1]
        clock.CopyFrom(latest)
        clock.timeouts = max(clock.timeouts, earlier_clock.timeouts)
        set_millis(clock.bank, bank)
        for name in ("suspended", "turn"):
            clock.ClearField(name)
            if earlier_clock.HasField(name):
                getattr(clock, name).CopyFrom(getattr(earlier_clock, name))
                set_millis(getattr(clock, name).used, used)
        start = now - used + time_away(clock, now)
        for decision, earlier in zip(header.awaited, move.header.awaited, strict=True):
            if decision.seat == seat.seat:
                decision.timed_out = earlier.timed_out
                set_millis(decision.clock_start_time, start)
                if not seat.bot:
                    set_millis(decision.deadline, start + free_time + bank)


def _reading(header: log.Header, seat: int, time: int, free_time: int) -> tuple[int, int]:
    """What is left of the seat's bank at `time`, and how much of its free time is used."""
    clock = header.clocks[seat - 1]
    started = [millis(d.clock_start_time) for d in header.awaited if d.seat == seat]
    used = time + time_away(clock, time) - started[0] if started else 0
    bank = max(0, millis(clock.bank) - max(0, used - free_time))
    return bank, max(min(used, free_time), millis(clock.suspended.used), millis(clock.turn.used))


def _by_seat(
    decisions: Sequence[Awaited], header: log.Header
) -> dict[int, tuple[Awaited, log.Decision]]:
    return {a.seat: (a, d) for a, d in zip(decisions, header.awaited, strict=True)}
