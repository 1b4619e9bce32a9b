"""What a game tells a player about a decision, and about the things that it concerns."""

from collections.abc import Sequence
from typing import NamedTuple


class Card(NamedTuple):
    """What there is to know of one thing, such as a deed, a space or the terms of an offer."""

    title: str
    facts: Sequence[tuple[str, int | str]] = ()
    """Labels with their values."""
    text: str = ""
    colour: str = ""
    """For a band across its top, such as "#1f63b5"."""


class Question(NamedTuple):
    """What is being decided, with the numbers that it takes to decide it."""

    text: str
    card: Card | None = None


class Action(NamedTuple):
    """A legal command, as it is put to its seat."""

    label: str
    card: Card | None = None
    confirmation: str = ""
    """Set if it cannot be undone and costs dearly: what to ask before it is sent."""
    path: Sequence[str] = ()
    """The keys of the places by which it would move a piece."""
