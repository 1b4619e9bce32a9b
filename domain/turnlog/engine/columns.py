"""Tables for a terminal, where a Chinese or Japanese character takes two columns."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from rich.cells import cell_len, set_cell_size

COLUMNS = 100
"""The width of a table that is sent in a view, and the most that any is given."""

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


def padded(text: str, width: int) -> str:
    """The text in exactly that many columns, clipped if it needs more."""
    return set_cell_size(clipped(text, width), width)


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """A line for each row, with every column as wide as its widest cell."""
    widths = [widest(column) for column in zip(*rows, strict=True)]
    return ["  ".join(map(padded, row, widths)).rstrip() for row in rows]
