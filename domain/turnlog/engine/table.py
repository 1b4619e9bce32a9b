"""What the rules are handed: a setup, a position on it, or a table to play on."""

from collections.abc import Callable
from typing import Generic, TypeVar

from google.protobuf.message import Message

from turnlog.engine.chance import Dice

StateT = TypeVar("StateT", bound=Message)
OptionsT = TypeVar("OptionsT", bound=Message)
BoardT = TypeVar("BoardT")

SPECTATOR = 0
"""The viewer who holds no seat. Seats are numbered from 1."""


class Setup(Generic[OptionsT, BoardT]):
    """What never changes in a match. Matches with equal options share one, so never alter it."""

    __slots__ = ("board", "options", "rules_version", "seats")

    def __init__(self, options: OptionsT, board: BoardT, seats: int, rules_version: int) -> None:
        self.options = options
        self.board = board
        self.seats = seats
        self.rules_version = rules_version

    @property
    def all_seats(self) -> range:
        return range(1, self.seats + 1)

    def seats_after(self, seat: int) -> list[int]:
        """The other seats, by rising number from `seat`, wrapping."""
        return [*range(seat + 1, self.seats + 1), *range(1, seat)]


class Position(Setup[OptionsT, BoardT], Generic[StateT, OptionsT, BoardT]):
    """A state to read. `resigned` holds the seats that gave up, earliest first."""

    __slots__ = ("is_over", "resigned", "state")

    def __init__(
        self,
        setup: Setup[OptionsT, BoardT],
        state: StateT,
        resigned: tuple[int, ...] = (),
        is_over: bool = False,
    ) -> None:
        # Several are made for each command, so the calls up to Setup are spared.
        self.options, self.board = setup.options, setup.board
        self.seats, self.rules_version = setup.seats, setup.rules_version
        self.state = state
        self.resigned = resigned
        self.is_over = is_over
        """For words and drawings: a match may have ended while its state still awaits a move."""


class Table(Position[StateT, OptionsT, BoardT]):
    """A private copy of the state, which rules change only through `emit`."""

    __slots__ = ("_record", "dice")

    def __init__(
        self,
        position: Position[StateT, OptionsT, BoardT],
        dice: Dice,
        record: Callable[[StateT, str, Message], None],
    ) -> None:
        super().__init__(position, copy_of(position.state), position.resigned)
        self.dice = dice
        self._record = record

    def emit(self, rule: str, fact: Message) -> None:
        """Record that `rule` caused `fact`, and apply it to the state at once."""
        self._record(self.state, rule, fact)


def copy_of(message: StateT) -> StateT:
    copy = type(message)()
    copy.CopyFrom(message)
    return copy
