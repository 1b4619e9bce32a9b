"""A player who never answers, and sends every side command that might put off its forfeit."""

from contextlib import suppress
from random import Random

from google.protobuf.message import Message

from turnlog.engine.errors import Refusal
from turnlog.engine.game import AnyGame
from turnlog.match.aggregate import Match
from turnlog.match.bots import bot_command
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.gameplay.play import legal_commands
from turnlog.match.model.actions import OPERATOR, SEAT, Action
from turnlog.match.model.times import SECOND, millis, set_millis
from turnlog.match.rules.clocks import clock_action
from turnlog.match.rules.forced import forced_action
from turnlog.testing.probes import expect
from turnlog.v1 import log_pb2 as log

PER_DECISION = 30 * SECOND
VACATION = 100 * SECOND
MAX_TIMEOUTS = 3
HONEST_COMMANDS = (0, 60, 240)
"""How long everyone plays properly first, so that the staller has something to stall with."""
TRICKS_A_DEADLINE = 12
MOST_ENTRIES = 3_000
SALT = bytes(16)


def a_staller_forfeits_alone(game: AnyGame, seats: int, options: Message | None, seed: int) -> None:
    for commands, is_slow in (*((n, False) for n in HONEST_COMMANDS), (HONEST_COMMANDS[1], True)):
        wanted = log.Created(seats=seats)
        if options is not None:
            envelopes(game).wrap(options, wanted.options)
        match = StalledMatch(game, wanted, seed + commands, is_slow=is_slow)
        match.play_honestly(commands)
        match.stall(seat=(seed + commands) % seats + 1)


class StalledMatch:
    """A match on a clock, judged by the same code as a real one.

    The other seats answer their own decisions at once, and ignore those that the staller opens.
    A slow match has a clock for each turn, and its staller takes vacations and has forced moves.
    """

    def __init__(
        self,
        game: AnyGame,
        wanted: log.Created,
        seed: int,
        opening: log.Opening | None = None,
        *,
        is_slow: bool = False,
    ) -> None:
        self._rng, self._time = Random(seed), 0
        self._is_slow, clock = is_slow, wanted.clock
        clock.max_timeouts = MAX_TIMEOUTS
        set_millis(clock.per_turn if is_slow else clock.per_decision, PER_DECISION)
        if is_slow:
            set_millis(clock.vacation, VACATION)
        self._match = Match.create(
            game,
            "stalled",
            wanted,
            seed=self._rng.randbytes(32),
            time=0,
            salt=SALT,
            opening=opening,
        )
        self._game = self._match.head.config.game
        self._side_kinds: set[type[Message]] = set()
        """The kinds of command that have been seen to be legal for a seat that is not awaited."""
        for seat in range(1, wanted.seats + 1):
            self._append(Action(SEAT, log.Joined(seat=seat), seat))
        self._append(Action(OPERATOR, log.Started()))

    def play_honestly(self, commands: int) -> None:
        for _ in range(commands):
            if not self._match.head.is_over:
                self._play_as_bot(self._match.head.decisions[0].seat)

    def stall(self, seat: int) -> None:
        """Raise unless the seat is soon out, or the match over, with no other seat timed out."""
        last, waited, tricks, opened = self._match.head.seq + MOST_ENTRIES, 0, 0, 0
        most = MAX_TIMEOUTS * PER_DECISION + VACATION * self._is_slow
        self._try(seat, log.ForcedMovesSet(seat=seat, enabled=True))
        while not (head := self._match.head).is_over and seat in head.seats_in_play():
            expect(head.seq < last, f"seat {seat} stalls for {MOST_ENTRIES:,} entries")
            if action := forced_action(head):
                self._append(action)
                continue
            interruption = self._game.interruption(head.position)
            is_its_doing = interruption is not None and interruption.seat in (seat, 0)
            rivals = [
                d.seat for d in head.header.awaited if d.seat != seat and d.decision_id != opened
            ]
            is_kept_waiting = is_its_doing or not rivals
            if is_kept_waiting:
                last_moment = max(self._time, millis(head.header.due_time) - 1)
                if interruption is None and head.decision_of(seat):
                    waited += last_moment - self._time
                self._time = last_moment
                expect(waited <= most, f"seat {seat} outlasts its timeouts")
                self._try(seat, log.Vacation(seat=seat, away=False))
                if self._try(seat, log.Vacation(seat=seat, away=True)):
                    continue

            if tricks < TRICKS_A_DEADLINE and (trick := self._trick(seat, is_its_doing)):
                self._append(trick)
                tricks, opened = tricks + 1, self._match.head.seq
            elif is_kept_waiting:
                self._run_out_the_clock(seat)
                tricks = 0
            else:
                self._play_as_bot(rivals[0])

    def _try(self, seat: int, request: Message) -> bool:
        if self._is_slow:
            with suppress(Refusal):
                self._append(Action(SEAT, request, seat))
                return True
        return False

    def _trick(self, seat: int, is_its_doing: bool) -> Action | None:
        """A side command, or an answer to a decision that the staller opened itself."""
        head, game = self._match.head, self._game
        commands = legal_commands(game, head.position, seat)
        asked = next((decision for decision in head.decisions if decision.seat == seat), None)
        if asked is None:
            self._side_kinds.update(map(type, commands))
        for command in self._rng.sample(commands, len(commands)):
            action = Action.sending(SEAT, seat, envelopes(game).command(command))
            if asked is None or is_its_doing:
                return action
            stays_open = asked in self._match.judge(action, self._time, SALT).decisions
            # Some decisions, such as a debt, are answered by side commands.
            can_answer = type(game.default(head.position, seat)) in self._side_kinds
            if stays_open or (type(command) in self._side_kinds and not can_answer):
                return action
        return None

    def _run_out_the_clock(self, staller: int) -> None:
        self._time = millis(self._match.head.header.due_time)
        while action := clock_action(self._match.head, self._time):
            blamed = [action.seat, *getattr(action.change, "with_seats", ())]
            is_default = isinstance(action.change, log.Played)
            expect(is_default or blamed == [staller], f"seat {staller} makes another seat forfeit")
            self._append(action)

    def _play_as_bot(self, seat: int) -> None:
        head, game = self._match.head, self._game
        for idle in (s for s in head.seats_in_play() if not head.decision_of(s)):
            self._side_kinds.update(map(type, legal_commands(game, head.position, idle)))
        command = bot_command(game, head.position, seat, log.BOT_STANDARD, self._rng)
        self._append(Action.sending(SEAT, seat, envelopes(game).command(command)))

    def _append(self, action: Action) -> None:
        self._match.append(action, self._time, SALT)
        self._match.collect_entries()
