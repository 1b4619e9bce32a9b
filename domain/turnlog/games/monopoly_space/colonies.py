"""A seat's colony, and how well it is doing."""

from typing import TypeAlias

from turnlog import engine
from turnlog.engine import say
from turnlog.games.monopoly_space.board import Orbit
from turnlog.monopoly_common.model.position import deeds_of, player
from turnlog.monopoly_space.v1 import monopoly_space_pb2 as pb

Setup = engine.Setup[pb.Options, Orbit]
Position = engine.Position[pb.State, pb.Options, Orbit]
Table = engine.Table[pb.State, pb.Options, Orbit]

Size: TypeAlias = pb.DomeSize.ValueType

FULL_COLONY = {pb.DOME_SIZE_SMALL: 4, pb.DOME_SIZE_LARGE: 1}
SIZE_NAMES = {pb.DOME_SIZE_SMALL: say("small"), pb.DOME_SIZE_LARGE: say("large")}


def built(position: Position, seat: int, size: Size) -> int:
    colony = position.state.colonies[seat - 1]
    return colony.small_domes if size == pb.DOME_SIZE_SMALL else colony.large_domes


def domes(position: Position, seat: int) -> int:
    colony = position.state.colonies[seat - 1]
    return colony.small_domes + colony.large_domes


def is_complete(position: Position, seat: int) -> bool:
    return domes(position, seat) == sum(FULL_COLONY.values())


def score(position: Position, seat: int) -> tuple[int, int, int]:
    """SPC-65."""
    own, spaces = player(position, seat), position.board.spaces
    wealth = own.cash + sum(spaces[deed].price for deed in deeds_of(position, seat))
    return domes(position, seat), own.resources, wealth
