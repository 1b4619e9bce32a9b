"""The parts of a game that decide nothing: its bot, its words, its picture and its controls.

A part is any object with the functions of its protocol, and is usually a module.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, cast

from google.protobuf.message import Message

from turnlog.engine.controls import Area, Form
from turnlog.engine.drawing import Canvas
from turnlog.engine.proto_dict import phrase
from turnlog.engine.questions import Action, Question
from turnlog.engine.rulebook import Rulebook
from turnlog.engine.table import BoardT, OptionsT, Position, Setup, StateT
from turnlog.engine.words import Who, listing, say


class Step(NamedTuple):
    """One line of the working behind an amount."""

    rule: str
    text: str


class Bot(Protocol):
    def choose(self, position: Any, seat: int, rng: Random, /) -> Message:
        """A good command for an awaited seat. The position is that seat's view."""


class Narration(Protocol):
    """It may also have `question(position, seat, kind)`, which gives the `Question` of an open
    decision, and `action(position, seat, command)`, which gives a legal command's `Action`."""

    def describe(self, setup: Any, fact: Message, /) -> str:
        """A fact, redacted or whole, as a sentence. Empty for one that needs no telling."""

    def explain(self, setup: Any, fact: Message, /) -> Sequence[Step]:
        """The working behind a fact's amount, if it has any."""

    def label(self, setup: Any, command: Message, /) -> str:
        """A legal command as a line in a menu."""


class Terminal(Protocol):
    """It may also have `colours(position)`, which maps names to a colour such as "light blue"."""

    def figures(self, position: Any, seat: int, /) -> Mapping[str, int | str]:
        """A seat's figures and holdings by name, for its panel and for the replay viewer."""

    def show(self, position: Any, /) -> str:
        """The table, whole or as a viewer sees it, as plain text within `screen_width()`."""


class Drawing(Protocol):
    """It may also have `paths(position, fact)`, which gives the key of each piece that the fact
    moves and the points on its way, and `marker(setup, seat, canvas)`, for the seat's panel."""

    def draw_board(self, setup: Any, /) -> Canvas:
        """The empty board. Its size is the size of the whole drawing."""

    def draw(self, position: Any, canvas: Canvas, /) -> None:
        """Draw what moves, to be laid over the empty board."""


class Controls(Protocol):
    """The position is the seat's view."""

    def area(self, position: Any, seat: int, command: Message, /) -> Area | str | None:
        """Where a click means this legal command, if anywhere: an area, or a place's key."""

    def forms(self, position: Any, seat: int, legal: Sequence[Message], /) -> Iterable[Form]:
        """The seat's wide choices, given what `legal` lists. A `Wide` gets a plain form anyway."""


@dataclass(frozen=True, kw_only=True)
class OptionalParts:
    bot: Bot | None = None
    narration: Narration | None = None
    terminal: Terminal | None = None
    drawing: Drawing | None = None
    compact_drawing: Drawing | None = None
    """For a phone. Its text must be at least 11 px high when it is 390 px wide."""
    controls: Controls | None = None
    same_for_all: bool = False
    """Whether the drawing, the figures and the standing use nothing that `view` hides. A replay
    page then draws the spectator's view, once, for all its viewers."""


class WithOptionalParts(ABC, Generic[StateT, OptionsT, BoardT]):
    """How callers reach a game's parts. Each method has a plain answer for a part that is missing.

    A game that needs only one function of a part may override that method instead.
    """

    optional_parts: ClassVar[OptionalParts] = OptionalParts()
    rulebook: ClassVar[Rulebook]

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

    def question(
        self, position: Position[StateT, OptionsT, BoardT], seat: int, kind: str
    ) -> Question:
        """For any viewer. The position is that viewer's view."""
        if ask := getattr(self.optional_parts.narration, "question", None):
            return cast(Question, ask(position, seat, kind))
        known = self.rulebook.decisions.get(kind)
        return Question(known.asks if known else kind)

    def action(
        self, position: Position[StateT, OptionsT, BoardT], seat: int, command: Message
    ) -> Action:
        if put := getattr(self.optional_parts.narration, "action", None):
            return cast(Action, put(position, seat, command))
        return Action(self.label(position, command))

    def figures(
        self, position: Position[StateT, OptionsT, BoardT], seat: int
    ) -> Mapping[str, int | str]:
        if part := self.optional_parts.terminal:
            return part.figures(position, seat)
        return {say("Standing"): self.standing(position)[seat - 1]}

    def show(self, position: Position[StateT, OptionsT, BoardT]) -> str:
        if part := self.optional_parts.terminal:
            return part.show(position)
        return "\n".join(
            say("{who}: {figures}", who=Who(seat), figures=_in_a_line(self.figures(position, seat)))
            for seat in position.all_seats
        )

    def draw_board(self, setup: Setup[OptionsT, BoardT]) -> Canvas:
        part = self.optional_parts.drawing
        return part.draw_board(setup) if part else Canvas(0, 0)

    def draw(self, position: Position[StateT, OptionsT, BoardT], canvas: Canvas) -> None:
        if part := self.optional_parts.drawing:
            part.draw(position, canvas)


def _in_a_line(figures: Mapping[str, int | str]) -> str:
    return listing((say("{name} {value}", name=n, value=v) for n, v in figures.items()), "")
