"""A position for a bot to try moves on. It writes no entries and no hashes."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, Self

from google.protobuf.message import Message

from turnlog.engine import Awaited, Dice, Position, Refusal, Table, copy_of
from turnlog.engine.errors import Unsupported
from turnlog.engine.game import AnyGame, AnyPosition, Game
from turnlog.engine.proto_dict import is_map
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.gameplay.play import MAX_DEFAULTS, legal_commands, seen_by
from turnlog.match.gameplay.results import result_of
from turnlog.match.gameplay.versions import game_rules
from turnlog.match.model.config import ENTRY_LIMIT, MatchConfig
from turnlog.match.model.seat_terms import minds_its_secrets
from turnlog.v1.log_pb2 import Opening, Result
from turnlog.v1.match_pb2 import Match, View

Chooser = Callable[[Any, int, Random], Message]
"""A bot: `choose(position, seat, rng)` gives a command. The position is the seat's view."""


def position_of(game: AnyGame, match: Match, view: View) -> AnyPosition:
    """What a server's View shows, as a bot takes it. `match` is from GetMatch, after the start."""
    config = MatchConfig.of(game, match.terms, Opening())
    state = envelopes(config.game).unwrap(view.state)
    return Position(config.setup, state, tuple(view.resigned_seats))


def require_lookahead(game: AnyGame) -> None:
    if type(game).view is not Game.view and not minds_its_secrets(game, "sample_hidden"):
        raise Unsupported(
            f"{game.name} has secrets and no `sample_hidden`, so no bot can look ahead in it."
        )


class Lookahead:
    """One way that a match could stand, with dice of its own. It has no clocks or proposals."""

    __slots__ = ("_dice", "_rng", "game", "position")

    def __init__(self, game: AnyGame, position: AnyPosition, rng: Random) -> None:
        """`position` has nothing hidden. To start from what a seat sees, use `from_view`."""
        self.game = game_rules(game, position.rules_version)
        self.position = position
        """Each step replaces it, so one that you keep does not change."""
        self._rng = rng
        self._dice = _FreshDice(rng, self.game.die_sides)

    @classmethod
    def from_view(cls, game: AnyGame, view: AnyPosition, seat: int, rng: Random) -> Self:
        """Guess at what is hidden from the seat. Each call guesses anew."""
        game = game_rules(game, view.rules_version)
        require_lookahead(game)
        return cls(game, Position(view, game.sample_hidden(view, seat, rng), view.resigned), rng)

    def copy(self, rng: Random | None = None) -> Self:
        """The same position, cards included, with fresh dice. Equal `rng`s give equal dice."""
        return type(self)(self.game, self.position, rng or Random(self._rng.getrandbits(64)))

    @property
    def result(self) -> Result | None:
        """The winners, ranks, teams and scores, or None while play goes on."""
        return result_of(self.game, self.position)

    @property
    def decisions(self) -> Sequence[Awaited]:
        return () if self.result else self.game.awaited(self.position)

    def legal(self, seat: int) -> list[Message]:
        """A choice that is too wide to list appears as one example."""
        is_out = self.result or seat in self.position.resigned
        return [] if is_out else legal_commands(self.game, self.position, seat)

    def view(self, viewer: int) -> AnyPosition:
        return seen_by(self.game, self.position, viewer)

    def step(self, seat: int, command: Message) -> None:
        """Play a command, or raise Refusal and leave the position as it was."""
        game, decisions = self.game, self.decisions
        if not decisions:
            raise Refusal("GEN-2", "The match is over.")
        if seat not in self.position.all_seats:
            raise ValueError(f"There is no seat {seat}.")
        if seat in self.position.resigned:
            raise Refusal("GEN-6", "You have resigned.")
        table = _SilentTable(game, self.position, self._dice)
        if all(decision.seat != seat for decision in decisions):
            game.out_of_turn(table, seat, command)
        game.decide(table, seat, command)
        if table.resigned:
            self._next_seat(table)
        self.position = Position(table, table.state, table.resigned)

    def rollout(self, choose: Chooser | None = None, limit: int = ENTRY_LIMIT) -> int:
        """Play on to the end, or for `limit` commands, and return how many that took.

        `choose` plays every seat. Without it, each sends a random legal command.
        """
        game, rng = self.game, self._rng
        table = _SilentTable(game, self.position, self._dice)
        # protobuf builds a Python object at each access to a part, unless one is still alive.
        parts = _parts_of(table.state)
        outcome, awaited, decide = game.outcome, game.awaited, game.decide
        needs_view = choose is not None and type(game).view is not Game.view
        choose, played = choose or game.random_command, 0
        while played < limit:
            if table.resigned:
                seat = self._next_seat(table)
            else:
                seat = 0 if outcome(table) else awaited(table)[0].seat
            if not seat:
                break
            seen = seen_by(game, table, seat) if needs_view else table
            decide(table, seat, choose(seen, seat, rng))
            played += 1
        if table.resigned:
            self._next_seat(table)
        del parts
        self.position = Position(table, table.state, table.resigned)
        return played

    def _next_seat(self, table: "_SilentTable") -> int:
        """Play the defaults of resigned seats (GEN-6). Then 0 means that the match is over."""
        game = self.game
        for _ in range(MAX_DEFAULTS):
            if result_of(game, table):
                return 0
            seats = [decision.seat for decision in game.awaited(table)]
            absent = next((seat for seat in seats if seat in table.resigned), 0)
            if not absent:
                return seats[0]
            game.decide(table, absent, game.default(table, absent))
        raise RuntimeError(f"The code of {game.id} awaits only resigned seats, without end.")


class _SilentTable(Table[Any, Any, Any]):
    __slots__ = ("_evolve",)

    def __init__(self, game: AnyGame, position: AnyPosition, dice: Dice) -> None:
        Position.__init__(self, position, copy_of(position.state), position.resigned)
        self.dice = dice
        self._evolve = game.evolve

    def emit(self, rule: str, fact: Message) -> None:
        self._evolve(self.state, fact)


class _FreshDice(Dice):
    """Each seat has a stream of its own, so lines of play that share a seed share their luck."""

    __slots__ = ("_seed", "_streams")

    def __init__(self, rng: Random, sides: int) -> None:
        self._sides = sides
        self._seed = rng.getrandbits(64) << 8
        self._streams: dict[int, Callable[[], float]] = {}

    def _draw(self, sides: int, seat: int) -> int:
        stream = self._streams.get(seat)
        if stream is None:
            stream = self._streams[seat] = Random(self._seed + seat).random
        return int(stream() * sides) + 1

    def roll(self, seat: int) -> int:
        stream = self._streams.get(seat)
        return int(stream() * self._sides) + 1 if stream else self._draw(self._sides, seat)


def _parts_of(message: Message) -> list[object]:
    """Its lists, maps and inner messages, at every depth."""
    parts: list[object] = [message]
    for field in message.DESCRIPTOR.fields:
        if field.is_repeated:
            parts.append(items := getattr(message, field.name))
            if field.message_type is not None and not is_map(field):
                parts += map(_parts_of, items)
        elif field.message_type is not None and message.HasField(field.name):
            parts += _parts_of(getattr(message, field.name))
    return parts
