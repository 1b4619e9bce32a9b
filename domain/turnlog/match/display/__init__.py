"""What a view adds for a front end that knows no rules: words, a picture, forms and panels."""

from collections.abc import Sequence
from typing import NamedTuple

from turnlog.engine.columns import clipped
from turnlog.engine.game import AnyGame
from turnlog.engine.words import ENGLISH, Language, Reader
from turnlog.match.gameplay.versions import is_plugin
from turnlog.match.model.seating import renumbered

NAME_COLUMNS = 10
"""Drawings and text tables leave room for "Seat 2", and not much more."""


class Display(NamedTuple):
    """What to add to a view. See `Display` in display.proto."""

    board: bool = False
    forms: bool = False
    seat_names: tuple[str, ...] = ()
    language: Language = ENGLISH
    scene: bool = False
    compact: bool = False
    questions: bool = False
    panels: bool = False

    def reader(self, game: AnyGame, viewer: int, *, short_names: bool = False) -> Reader:
        names = self.seat_names
        if short_names:
            names = tuple(clipped(name, NAME_COLUMNS) for name in names)
        return Reader(self.language, max(viewer, 0), names, is_plugin(game))

    def without_seats(self, dropped: Sequence[int]) -> "Display":
        named = enumerate(self.seat_names, start=1)
        return self._replace(seat_names=tuple(n for seat, n in named if renumbered(seat, dropped)))


PLAIN = Display()
