"""Builds a Monopoly position."""

from tests.monopoly_common.tables import arrange
from turnlog.games.monopoly import Monopoly

GAME = Monopoly()
BROWNS, LIGHT_BLUES, PINKS, ORANGES = (1, 3), (6, 8, 9), (11, 13, 14), (16, 18, 19)
REDS, YELLOWS, GREENS, DARK_BLUES = (21, 23, 24), (26, 27, 29), (31, 32, 34), (37, 39)


def town(*, built=None, mortgaged=(), **position):
    """`built` gives the levels of whole groups, as in {BROWNS: (2, 1)}."""
    table = arrange(GAME, **position)
    table.state.mortgaged.extend(mortgaged)
    for group, levels in (built or {}).items():
        for street, level in zip(group, levels, strict=True):
            table.state.levels[street] = level
    return table


def short_of_houses(left, *, built=None, **position):
    """C, who has no cash, has built until the bank has only `left` houses (at most 4)."""
    standing = sum(level for levels in (built or {}).values() for level in levels if level < 5)
    to_place, streets = 32 - left - standing, PINKS + YELLOWS + GREENS
    spread = [to_place // 9 + (index < to_place % 9) for index in range(9)]
    table = town(c=streets, built={streets: spread, **(built or {})}, **position)
    table.state.common.players[2].cash = 0
    return table


def levels(table, group):
    return tuple(table.state.levels[street] for street in group)
