"""How a person enters a move: forms for wide choices, and the places on the board to click."""

from collections.abc import Sequence
from functools import lru_cache
from math import cos, sin, tau
from typing import NamedTuple

from google.protobuf.message import Message

Point = tuple[float, float]
Area = tuple[Point, ...]
"""The corners of a part of the drawing."""


@lru_cache(maxsize=1024)
def box(x: float, y: float, width: float, height: float) -> Area:
    return (x, y), (x + width, y), (x + width, y + height), (x, y + height)


def disc(x: float, y: float, radius: float) -> Area:
    return tuple(
        (x + radius * cos(tau * n / 16), y + radius * sin(tau * n / 16)) for n in range(16)
    )


class Choice(NamedTuple):
    label: str
    value: object
    """As protobuf's JSON has it: a number, text, a boolean, or a list or dict of those."""
    area: Area | str | None = None
    """Where a click on the board picks it: an area, or the key of a `Canvas.place`."""
    path: Sequence[str] = ()
    """The keys of the places by which it would move a piece."""


class Number(NamedTuple):
    """`field` is a field of the form's command. Dots lead into nested messages: "give.cash"."""

    field: str
    label: str
    minimum: int
    maximum: int


class OneOf(NamedTuple):
    """The first choice is the one to start from."""

    field: str
    label: str
    choices: Sequence[Choice]


class SomeOf(NamedTuple):
    """For a repeated field. With no choices, it is left out of its form."""

    field: str
    label: str
    choices: Sequence[Choice]


class Form(NamedTuple):
    title: str
    command: Message
    """With what the form leaves fixed, and the numbers and lists to start from."""
    fields: Sequence[Number | OneOf | SomeOf]
