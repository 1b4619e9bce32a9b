"""The spaces and cards of a checked board."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Space:
    number: int
    name: str
    kind: str
    colour: str
    """The colour group, if it is in one."""
    price: int
    """0 unless it is a deed."""
    printed: Any
    """The game's own message, with the fields that only its rules read."""


@dataclass(frozen=True, slots=True)
class Card:
    effect: str
    next_kind: str
    printed: Any
