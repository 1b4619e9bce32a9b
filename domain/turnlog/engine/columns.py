"""Tables for a terminal, where a Chinese or Japanese character takes two columns."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

import regex
from rich.cells import cell_len, set_cell_size

COLUMNS = 100
"""The width of a table that is sent in a view, and the most that any is given."""

# A line may break after any Chinese or Japanese character, but not before punctuation.
_WORD = regex.compile(r"(?V1)(?:[\p{ea=W}--\p{P}]\p{P}*|[^\s\p{ea=W}]+|\S)\s*")

_width = ContextVar("width", default=COLUMNS)


def screen_width() -> int:
    """How many columns a game's `show` should keep to."""
    return _width.get()


@contextmanager
def on_screen(width: int) -> Iterator[None]:
    token = _width.set(min(width, COLUMNS))
    try:
        yield
    finally:
        _width.reset(token)


def widest(texts: Iterable[str]) -> int:
    return max(map(cell_len, texts))


def clipped(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"


def wrapped(text: str, width: int, lines: int = 0) -> list[str]:
    """Lines of at most `width` columns. With `lines`, what does not fit in that many is clipped."""
    found, width = [""], max(width, 2)
    if len(text) <= width and text.isascii() and text.isprintable():
        return [text.strip()]
    for word in _WORD.findall(text):
        if found[-1] and cell_len((found[-1] + word).rstrip()) > width:
            found.append("")
        found[-1] += word
    if 0 < lines < len(found):
        found[lines - 1 :] = ["".join(found[lines - 1 :])]
    return [clipped(line.rstrip(), width) for line in found]


def padded(text: str, width: int, *, right: bool = False) -> str:
    """The text in exactly that many columns, clipped if it needs more."""
    text = clipped(text, width)
    return " " * (width - cell_len(text)) + text if right else set_cell_size(text, width)


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """A line for each row, with every column as wide as its widest cell."""
    widths = [widest(column) for column in zip(*rows, strict=True)]
    return ["  ".join(map(padded, row, widths)).rstrip() for row in rows]
