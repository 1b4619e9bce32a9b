"""Where a seat could put its next building."""

from collections.abc import Iterator

from turnlog.games.monopoly.board import HOTEL
from turnlog.games.monopoly.estate import Building, Group, Position, whole_groups
from turnlog.monopoly.v1 import monopoly_pb2 as pb


def next_building(position: Position, street: int) -> Building:
    is_full = position.state.levels[street] == HOTEL - 1
    return pb.BUILDING_HOTEL if is_full else pb.BUILDING_HOUSE


def clear_groups(position: Position, seat: int) -> Iterator[Group]:
    """The groups that MON-28 lets the seat build on."""
    mortgaged = position.state.mortgaged
    for group in whole_groups(position, seat):
        if not any(street in mortgaged for street in group):
            yield group


def open_sites(position: Position, seat: int) -> Iterator[int]:
    """The streets next in line for a level, whatever the seat's cash and the bank's stock."""
    levels = position.state.levels
    for group in clear_groups(position, seat):
        lowest = min(levels[street] for street in group)
        if lowest < HOTEL:
            yield from (street for street in group if levels[street] == lowest)


def sites_for(position: Position, seat: int, building: Building) -> list[int]:
    return [s for s in open_sites(position, seat) if next_building(position, s) == building]
