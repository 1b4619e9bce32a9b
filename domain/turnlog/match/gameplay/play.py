"""One step of play: what a game's rules and the general rules make of a command."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from google.protobuf.message import Message

from turnlog.engine.chance import Dice, Source
from turnlog.engine.errors import GameFault, Invalid, Refusal, game_code, require
from turnlog.engine.game import AnyGame, AnyPosition, AnySetup, AnyTable, Awaited, Wide
from turnlog.engine.proto_dict import require_known
from turnlog.engine.table import Position, Setup, Table, copy_of
from turnlog.engine.text import count_range
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.gameplay.results import result_of, teams_of
from turnlog.match.gameplay.versions import LATEST, GeneralRules, game_rules
from turnlog.v1.log_pb2 import Body, Result

MAX_DEFAULTS = 10_000
"""Defaults for resigned seats in one entry. Only a game that never moves on needs so many."""

MAX_OPTIONS_BYTES = 64 * 1024


def complete_options(game: AnyGame, options: Message | None = None) -> Any:
    """The options with the game's own board filled in, if the caller gave none."""
    completed: Any = game.messages.Options() if options is None else copy_of(options)
    require_known(completed, "options")
    with game_code(game.id):
        board = game.default_board(completed)
    if board is not None and not completed.HasField("board"):
        completed.board.CopyFrom(board)
    size = completed.ByteSize()
    require(
        size <= MAX_OPTIONS_BYTES,
        "options",
        f"has {size:,} bytes; the limit is {MAX_OPTIONS_BYTES:,}",
    )
    return completed


def set_up(game: AnyGame, options: Message, seats: int, rules_version: int = 0) -> AnySetup:
    """Check completed options for a number of seats, and prepare the board."""
    rules_version = rules_version or game.rules_version
    game = game_rules(game, rules_version)
    allowed = count_range(game.seats[0], game.seats[-1], "seat")
    require(seats in game.seats, "seats", f"{game.name} takes {allowed}, not {seats:,}")
    serialised = options.SerializeToString(deterministic=True)
    return _shared_setup(game, serialised, seats, rules_version)


@lru_cache(maxsize=256)
def _shared_setup(game: AnyGame, serialised: bytes, seats: int, rules_version: int) -> AnySetup:
    options = game.messages.Options.FromString(serialised)
    try:
        with game_code(game.id):
            setup = Setup(options, game.prepare(options, seats), seats, rules_version)
    except Invalid as fault:
        raise fault.within("options") from None
    teams_of(game, setup)  # Faulty teams must fail the creation of a match, and not its end.
    return setup


def check_position(game: AnyGame, position: AnyPosition, general: GeneralRules = LATEST) -> None:
    """Refuse a caller's starting position unless play can go on from it."""
    require_known(position.state, "position")
    try:
        game.check(position)
        require(result_of(game, position, general) is None, "", "the match is already over in it")
        awaited = game.awaited(position)
        require(awaited, "", "no seat is awaited in it")
        for decision in awaited:
            trial = Play(game, position, Body(), lambda n, sides: n % sides + 1)
            game.decide(trial.table, decision.seat, game.default(position, decision.seat))
    except Invalid as fault:
        raise fault.within("position") from None
    except Exception as error:
        raise Invalid("position", f"{game.name} cannot be played from it") from error


class Play:
    """Plays on a copy of a position, and writes the events and draws into `body`."""

    __slots__ = ("_body", "_game", "_general", "awaited", "result", "table")

    def __init__(
        self,
        game: AnyGame,
        position: AnyPosition,
        body: Body,
        source: Source,
        script: Sequence[int] = (),
        general: GeneralRules = LATEST,
    ) -> None:
        self._general = general
        self._game = game
        self._body = body
        dice = Dice(body, source, game.die_sides, script)
        self.table: AnyTable = Table(position, dice, _Recorder(game, body))
        self.awaited: Sequence[Awaited] = ()
        self.result: Result | None = None

    @property
    def position(self) -> AnyPosition:
        return Position(self.table, self.table.state, self.table.resigned)

    def begin(self, *, from_position: bool = False, shuffle_unseen: bool = False) -> None:
        with game_code(self._game.id):
            if not from_position:
                self._game.setup(self.table)
            elif shuffle_unseen:
                self._game.shuffle_unseen(self.table)
            self._carry_on()

    def command(self, seat: int, command: Message, awaited: Sequence[Awaited]) -> None:
        game, table = self._game, self.table
        self._require_playing(seat)
        try:
            if all(decision.seat != seat for decision in awaited):
                game.out_of_turn(table, seat, command)
            game.decide(table, seat, command)
            self._carry_on()
        except Refusal as refusal:
            # The refusal would tell the seat something about dice that it has not earned.
            if self._body.draws and refusal.rule != "GEN-11":
                raise GameFault(f"The code of {game.id} refused a command after a draw.") from None
            raise
        except GameFault:
            raise
        except Exception as error:
            raise GameFault.caused_by(game.id, error) from error

    def resign(
        self, seat: int, with_seats: Sequence[int] = (), overdue: Sequence[Awaited] = ()
    ) -> None:
        """`overdue` are decisions of seats that stay, whose defaults keep their place in line."""
        game, table = self._game, self.table
        self._require_playing(seat)
        with game_code(game.id):
            if seat in game.out_of_play(table):
                raise Refusal("GEN-6", "Your place is settled, so there is nothing to resign.")
            for leaving in (seat, *with_seats):
                table.resigned += (leaving,)
                if leaving == seat or game.outcome(table) is None:
                    game.resign(table, leaving)
            self._carry_on(overdue)

    def _require_playing(self, seat: int) -> None:
        if seat in self.table.resigned:
            raise Refusal("GEN-6", "You have resigned.")

    def _carry_on(self, overdue: Sequence[Awaited] = ()) -> None:
        """Play the defaults of resigned seats, until the match ends or waits for another seat."""
        game, table = self._game, self.table
        for _ in range(MAX_DEFAULTS):
            self.result = result_of(game, table, self._general)
            self.awaited = () if self.result else game.awaited(table)
            if not self.awaited and self.result is None:
                raise GameFault(f"The code of {game.id} awaits nobody, and gives no outcome.")
            due = [
                decision.seat
                for decision in self.awaited
                if decision.seat in table.resigned
                or (overdue and any(map(decision.shares_clock_with, overdue)))
            ]
            if not due or due[0] not in table.resigned:
                table.dice.settle()
                return
            game.decide(table, due[0], game.default(table, due[0]))
        raise GameFault(f"The code of {game.id} awaits only resigned seats, without end.")


class _Recorder:
    __slots__ = ("_events", "_evolve", "_wrap")

    def __init__(self, game: AnyGame, body: Body) -> None:
        self._events = body.events
        self._evolve = game.evolve
        self._wrap = envelopes(game).event

    def __call__(self, state: Message, rule: str, fact: Message) -> None:
        self._wrap(rule, fact, self._events.add())
        self._evolve(state, fact)


def seen_by(game: AnyGame, position: AnyPosition, viewer: int) -> AnyPosition:
    return Position(position, game.view(position, viewer), position.resigned, position.is_over)


def legal_commands(game: AnyGame, position: AnyPosition, seat: int) -> list[Message]:
    """What `legal` lists, with each wide choice as its example."""
    return [c.example if isinstance(c, Wide) else c for c in game.legal(position, seat)]
