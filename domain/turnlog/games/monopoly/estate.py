"""What a seat owns and what it is worth, in the game's own words."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from turnlog import engine
from turnlog.engine import say
from turnlog.games.monopoly.board import HOTEL, Town
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.monopoly_common.model.position import deeds_of, player

Setup = engine.Setup[pb.Options, Town]
Position = engine.Position[pb.State, pb.Options, Town]
Table = engine.Table[pb.State, pb.Options, Town]

Building: TypeAlias = pb.Building.ValueType
Group = tuple[int, ...]

NOUNS = {pb.BUILDING_HOUSE: say("house"), pb.BUILDING_HOTEL: say("hotel")}


def principal(setup: Setup, deed: int) -> int:
    return setup.board.spaces[deed].price // 2


def interest(setup: Setup, deed: int) -> int:
    return -(-principal(setup, deed) // 10)


def redemption(setup: Setup, deed: int) -> int:
    return principal(setup, deed) + interest(setup, deed)


def refund(setup: Setup, street: int) -> int:
    """What the bank pays for one level."""
    return setup.board.house_costs[street] // 2


def is_built_on(position: Position, deed: int) -> bool:
    """Whether any street of the deed's group has a building."""
    levels = position.state.levels
    return any(levels[street] for street in position.board.group_of[deed])


def whole_groups(position: Position, seat: int) -> Iterator[Group]:
    owners = position.state.common.owners[:]
    for group in position.board.colour_groups.values():
        if owners[group[0]] == seat and all(owners[street] == seat for street in group):
            yield group


def houses_in(levels: Iterable[int]) -> int:
    return sum(level for level in levels if level != HOTEL)


def stock(position: Position, building: Building) -> int:
    """How many the bank has."""
    levels = position.state.levels[:]
    hotels = levels.count(HOTEL)
    standing = hotels if building == pb.BUILDING_HOTEL else sum(levels) - hotels * HOTEL
    return position.board.supply[building] - standing


def buildings_of(position: Position, seat: int) -> tuple[int, int]:
    """The seat's houses and hotels."""
    on_board = position.state.levels[:]
    levels = [on_board[deed] for deed in deeds_of(position, seat)]
    return houses_in(levels), levels.count(HOTEL)


def raisable(position: Position, deed: int) -> int:
    state = position.state
    if deed in state.mortgaged:
        return 0
    return principal(position, deed) + state.levels[deed] * refund(position, deed)


def worth(position: Position, seat: int) -> int:
    """MON-65."""
    state, town = position.state, position.board
    total, levels, mortgaged = player(position, seat).cash, state.levels, state.mortgaged[:]
    for deed in deeds_of(position, seat):
        if deed in mortgaged:
            total += principal(position, deed)
        else:
            total += town.spaces[deed].price + levels[deed] * town.house_costs[deed]
    return total
