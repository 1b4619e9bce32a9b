"""The parts of a game that decide nothing: its bot, its words, its picture and its controls.

A part is any object with the functions of its protocol, and is usually a module.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar, Generic, NamedTuple, Protocol

from google.protobuf.message import Message

from turnlog.engine.controls import Area, Form
from turnlog.engine.drawing import Canvas
from turnlog.engine.proto_dict import phrase
from turnlog.engine.table import BoardT, OptionsT, Position, Setup, StateT


class Step(NamedTuple):
    """One line of the working behind an amount."""

    rule: str
    text: str


class Bot(Protocol):
    def choose(self, position: Any, seat: int, rng: Random, /) -> Message:
        """A good command for an awaited seat. The position is that seat's view."""


class Narration(Protocol):
    def describe(self, setup: Any, fact: Message, /) -> str:
        """A fact, redacted or whole, as a sentence. Empty for one that needs no telling."""

    def explain(self, setup: Any, fact: Message, /) -> Sequence[Step]:
        """The working behind a fact's amount, if it has any."""

    def label(self, setup: Any, command: Message, /) -> str:
        """A legal command as a line in a menu."""


class Terminal(Protocol):
    """It may also have `colours(position)`, which maps names to a colour such as "light blue"."""

    def figures(self, position: Any, seat: int, /) -> Mapping[str, int | str]:
        """A seat's holdings by name. The replay viewer lists them, and what each entry changed."""

    def show(self, position: Any, /) -> str:
        """The table, whole or as a viewer sees it, as plain text within `screen_width()`."""


class Drawing(Protocol):
    def draw_board(self, setup: Any, /) -> Canvas:
        """The empty board. Its size is the size of the whole drawing."""

    def draw(self, position: Any, canvas: Canvas, /) -> None:
        """Draw what moves, to be laid over the empty board."""


class Controls(Protocol):
    """The position is the seat's view."""

    def area(self, position: Any, seat: int, command: Message, /) -> Area | None:
        """Where on the drawing a click means this legal command, if anywhere."""

    def forms(self, position: Any, seat: int, legal: Sequence[Message], /) -> Iterable[Form]:
        """The seat's wide choices, given what `legal` lists. A `Wide` gets a plain form anyway."""


@dataclass(frozen=True, kw_only=True)
class OptionalParts:
    bot: Bot | None = None
    narration: Narration | None = None
    terminal: Terminal | None = None
    drawing: Drawing | None = None
    controls: Controls | None = None
    same_for_all: bool = False
    """Whether the drawing, the figures and the standing use nothing that `view` hides. A replay
    page then draws the spectator's view, once, for all its viewers."""


class WithOptionalParts(ABC, Generic[StateT, OptionsT, BoardT]):
    """How callers reach a game's parts. Each method has a plain answer for a part that is missing.

    A game that needs only one function of a part may override that method instead.
    """

    optional_parts: ClassVar[OptionalParts] = OptionalParts()

    @abstractmethod
    def default(self, position: Position[StateT, OptionsT, BoardT], seat: int) -> Message: ...

    @abstractmethod
    def standing(self, position: Position[StateT, OptionsT, BoardT]) -> Sequence[int]: ...

    def bot(self, position: Position[StateT, OptionsT, BoardT], seat: int, rng: Random) -> Message:
        part = self.optional_parts.bot
        return part.choose(position, seat, rng) if part else self.default(position, seat)

    def describe(self, setup: Setup[OptionsT, BoardT], fact: Message) -> str:
        part = self.optional_parts.narration
        return part.describe(setup, fact) if part else f"{phrase(fact)}."

    def explain(self, setup: Setup[OptionsT, BoardT], fact: Message) -> Sequence[Step]:
        part = self.optional_parts.narration
        return part.explain(setup, fact) if part else ()

    def label(self, setup: Setup[OptionsT, BoardT], command: Message) -> str:
        part = self.optional_parts.narration
        return part.label(setup, command) if part else phrase(command)

    def figures(
        self, position: Position[StateT, OptionsT, BoardT], seat: int
    ) -> Mapping[str, int | str]:
        if part := self.optional_parts.terminal:
            return part.figures(position, seat)
        return {"Standing": self.standing(position)[seat - 1]}

    def show(self, position: Position[StateT, OptionsT, BoardT]) -> str:
        if part := self.optional_parts.terminal:
            return part.show(position)
        return "\n".join(
            f"Seat {seat}: "
            + ", ".join(f"{name} {value}" for name, value in self.figures(position, seat).items())
            for seat in position.all_seats
        )

    def draw_board(self, setup: Setup[OptionsT, BoardT]) -> Canvas:
        part = self.optional_parts.drawing
        return part.draw_board(setup) if part else Canvas(0, 0)

    def draw(self, position: Position[StateT, OptionsT, BoardT], canvas: Canvas) -> None:
        if part := self.optional_parts.drawing:
            part.draw(position, canvas)
