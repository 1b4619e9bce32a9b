"""Where things lie on a square board, at full size and on a phone."""

from functools import cache
from typing import NamedTuple


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2


class Cell(NamedTuple):
    whole: Box
    band: Box
    """The strip along its inner edge."""
    face: Box
    """The rest of it."""
    flag: tuple[float, float]
    """A point just outside it, toward the middle of the board."""


class Layout(NamedTuple):
    size: int
    depth: int
    """Of a space, from the board's edge inward."""
    band: int
    pawn: int
    """A pawn's height."""
    rows: Box
    """The first seat's row, in the middle of the board."""
    is_compact: bool
    """If so, a space's name and price are left to its card."""

    def cell(self, spaces: int, space: int, is_deed: bool) -> Cell:
        """GO is at the bottom right, and play runs clockwise."""
        return _cell(self, spaces, space, self.band if is_deed else 0)

    def row_top(self, seat: int) -> float:
        return self.rows.y + (seat - 1) * self.rows.height


FULL = Layout(760, 98, 16, 30, Box(140, 268, 480, 31), is_compact=False)
COMPACT = Layout(390, 47, 12, 22, Box(64, 126, 262, 25), is_compact=True)


@cache
def _cell(layout: Layout, spaces: int, space: int, band: int) -> Cell:
    size, depth, per_side = layout.size, layout.depth, -(-spaces // 4)
    side, place = divmod(space, per_side)
    width = (size - 2 * depth) / (per_side - 1) if place else depth
    x, y = size - depth - place * width, size - depth

    def turned(box: Box) -> Box:
        for _ in range(side):
            box = Box(size - box.y - box.height, box.x, box.height, box.width)
        return box

    return Cell(
        turned(Box(x, y, width, depth)),
        turned(Box(x, y, width, band)),
        turned(Box(x, y + band, width, depth - band)),
        turned(Box(x + width / 2, y - 8, 0, 0) if place else Box(x + 9, y + 9, 0, 0)).centre,
    )
