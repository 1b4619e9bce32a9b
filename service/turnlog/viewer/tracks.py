"""Keeps a page small: each value is stored once, and each entry as its difference from the last.

`assets/tracks.js` reads what this writes.
"""

from collections.abc import Hashable, Iterable

Piece = int | list[int]
"""A value's number in the pool, or [start, length] of a run to copy from the row before."""


class Pool:
    """Numbers each distinct value, in order of first use."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}

    def numbers(self, values: Iterable[Hashable]) -> list[int]:
        known = self._numbers
        return [known.setdefault(value, len(known)) for value in values]

    def values(self) -> list[Hashable]:
        return list(self._numbers)


class Track:
    """One row of pool numbers for each entry."""

    def __init__(self) -> None:
        self.rows: list[list[Piece]] = []
        self._last: list[int] = []

    def add(self, row: list[int]) -> None:
        self.rows.append(difference(self._last, row))
        self._last = row


def difference(before: list[int], row: list[int]) -> list[Piece]:
    if row and row == before:
        return [[0, len(row)]]
    places = {number: place for place, number in enumerate(before)}
    pieces: list[Piece] = []
    done = 0
    while done < len(row):
        start, length = places.get(row[done], len(before)), 0
        most = min(len(before) - start, len(row) - done)
        while length < most and before[start + length] == row[done + length]:
            length += 1
        pieces.append([start, length] if length > 1 else row[done])
        done += max(length, 1)
    return pieces
