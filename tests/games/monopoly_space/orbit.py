"""Builds a Monopoly Space position."""

from tests.monopoly_common.tables import arrange
from turnlog.games.monopoly_space import MonopolySpace

GAME = MonopolySpace()
BROWNS, ORANGES = (1, 3), (16, 18, 19)


def orbit(*, resources=(), domes=(), piles=None, **position):
    """`resources` and `domes` go by seat. A fifth dome is the large one."""
    table = arrange(GAME, **position)
    for own, number in zip(table.state.common.players, resources, strict=False):
        own.resources = number
    for colony, number in zip(table.state.colonies, domes, strict=False):
        colony.large_domes, colony.small_domes = (1, 4) if number == 5 else (0, number)
    for space, number in (piles or {}).items():
        table.state.piles[space] = number
    return table


def resources(table):
    return tuple(own.resources for own in table.state.common.players)
