"""A match on the player's screen: within its width, and in colour if it is a terminal."""

import re
import shutil
from collections.abc import Mapping

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from turnlog.engine.columns import COLUMNS, on_screen, wrapped
from turnlog.engine.game import AnyGame, AnyPosition
from turnlog.engine.text import one_line

LEAST_WIDTH = 40
SHORTEST_CLIPPED = 7
# These can be read on a dark background and on a light one. White is bold, for the same reason.
STYLES = {
    "red": "color(160)",
    "orange": "color(208)",
    "yellow": "color(178)",
    "green": "color(34)",
    "teal": "color(37)",
    "light blue": "color(74)",
    "blue": "color(33)",
    "dark blue": "color(27)",
    "purple": "color(135)",
    "pink": "color(205)",
    "brown": "color(130)",
    "white": "bold",
}


class Screen:
    """Colour only repeats what the text says. NO_COLOR turns it off."""

    def __init__(self, game: AnyGame, seat: int) -> None:
        self._game = game
        self._console = Console(soft_wrap=True)
        self._own = rf"\b[Yy]our?\b|\b[Ss]eat {seat}\b|\[{seat}\]"
        self._learn({})

    def width(self) -> int:
        if not self._console.is_terminal:
            return COLUMNS
        return max(shutil.get_terminal_size().columns, LEAST_WIDTH)

    def show(self, position: AnyPosition) -> None:
        if colours := getattr(self._game.optional_parts.terminal, "colours", None):
            self._learn(colours(position))
        with on_screen(self.width()):
            table = self._game.show(position)
        for line in table.split("\n"):
            self._print(one_line(line))

    def write(self, sentence: str, lead: str = "") -> None:
        """On a terminal it is broken between words, and lined up after the lead."""
        line = lead + one_line(sentence)
        is_too_long = self._console.is_terminal and cell_len(line) > self.width()
        if not is_too_long:
            self._print(line)
            return
        indent = " " * (len(lead) + 2)
        first, *others = wrapped(one_line(sentence), self.width() - len(indent))
        for part in (lead + first, *(indent + other for other in others)):
            self._print(part)

    def _learn(self, colours: Mapping[str, str]) -> None:
        self._styles = dict(STYLES)
        for name, colour in colours.items():
            if name and colour in STYLES:
                clipped = (f"{name[:end]}…" for end in range(SHORTEST_CLIPPED, len(name)))
                self._styles |= dict.fromkeys((name, *clipped), STYLES[colour])
        longest_first = sorted(self._styles, key=len, reverse=True)
        self._names = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)")

    def _print(self, line: str) -> None:
        if not self._console.is_terminal:
            print(line)
            return
        text = Text(line)
        for name in self._names.finditer(line):
            text.stylize(self._styles[name[0]], *name.span())
        text.highlight_regex(self._own, "bold")
        self._console.print(text)
