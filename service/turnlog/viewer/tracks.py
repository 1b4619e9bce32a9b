"""Keeps a page small: each value is stored once, and each entry as its difference from the last.

`clients/web/src/viewer/tracks.ts` reads what this writes.
"""

from collections.abc import Hashable, Iterable
from functools import lru_cache

Row = tuple[int, ...]
Piece = int | tuple[int, int]
"""A value's number in the pool, or the start and length of a run to copy from the row before."""


class Pool:
    """Numbers each distinct value, in order of first use."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}

    def numbers(self, values: Iterable[Hashable]) -> Row:
        known = self._numbers
        return tuple([known.setdefault(value, len(known)) for value in values])

    def values(self) -> list[Hashable]:
        return list(self._numbers)


class Track:
    """One row of pool numbers for each entry."""

    def __init__(self) -> None:
        self.rows: list[tuple[Piece, ...]] = []
        self._last: Row = ()

    def add(self, row: Row) -> None:
        self.rows.append(difference(self._last, row))
        self._last = row


@lru_cache(maxsize=64)
def difference(before: Row, row: Row) -> tuple[Piece, ...]:
    """Cached, because most viewers of an entry see the same change."""
    if row and row == before:
        return ((0, len(row)),)
    places = {number: place for place, number in enumerate(before)}
    pieces: list[Piece] = []
    done = 0
    while done < len(row):
        start, length = places.get(row[done], len(before)), 0
        most = min(len(before) - start, len(row) - done)
        while length < most and before[start + length] == row[done + length]:
            length += 1
        pieces.append((start, length) if length > 1 else row[done])
        done += max(length, 1)
    return tuple(pieces)
