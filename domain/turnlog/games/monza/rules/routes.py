"""The paths that the mover can pay for."""

from collections.abc import Iterator
from typing import NamedTuple

from google.protobuf.message import Message

from turnlog.games.monza.board import FINISH, Space
from turnlog.games.monza.cars import (
    Position,
    exits,
    may_turbo,
    space_of,
    turbo_is_unused,
    unspent,
)
from turnlog.monza.v1 import monza_pb2 as pb

Colours = tuple[pb.Colour.ValueType, ...]


class Route(NamedTuple):
    """A path, and the dice and tiles that are left at its end."""

    lanes: tuple[int, ...]
    path: tuple[Space, ...]
    end: Space
    dice: Colours
    tiles: Colours


def standing_still(position: Position, seat: int, tiles: Colours = ()) -> Route:
    return Route((), (), space_of(position, seat), tuple(sorted(unspent(position))), tiles)


def one_step_longer(position: Position, seat: int, routes: list[Route]) -> list[Route]:
    """Each way to add a step, paid by a die if one fits and otherwise by a tile.

    Of the routes that reach one space with the same means left, only the first by lane letters
    is kept. Six dice leave at most 64 different remainders, so that bounds the search on any track.
    """
    longer: dict[tuple[str, Colours, Colours], Route] = {}
    for route in routes:
        for space in exits(position, seat, route.end.id):
            dice, tiles = route.dice, route.tiles
            if space.colour in dice:
                dice = _without(dice, space.colour)
            elif space.colour in tiles:
                tiles = _without(tiles, space.colour)
            else:
                continue
            found = Route((*route.lanes, space.lane), (*route.path, space), space, dice, tiles)
            key = (space.id, dice, tiles)
            longer[key] = min(found, longer.get(key, found))
    return list(longer.values())


def _without(colours: Colours, colour: pb.Colour.ValueType) -> Colours:
    index = colours.index(colour)
    return colours[:index] + colours[index + 1 :]


def _by_dice(position: Position, seat: int) -> Iterator[Route]:
    routes = [standing_still(position, seat)]
    while routes:
        yield from routes
        routes = one_step_longer(position, seat, routes)


def furthest(position: Position, seat: int) -> Route:
    """The default drive: furthest on dice alone, then fewest steps, then first by lane letters."""
    return min(_by_dice(position, seat), key=lambda r: (-r.end.end, len(r.path), r.lanes))


def earns_turbo(position: Position, route: Route) -> bool:
    return turbo_is_unused(position) and not route.dice and route.end.id != FINISH


def command_for(position: Position, route: Route) -> Message:
    """Drive the route, and end the move there unless a turbo roll can follow."""
    if not route.path:
        return pb.RollTurbo() if may_turbo(position) else pb.Stop()
    drive, dice = pb.Drive(stop=not earns_turbo(position, route)), unspent(position)
    for space in route.path:
        drive.steps.add(space=space.id, tile=space.colour not in dice)
        if space.colour in dice:
            dice.remove(space.colour)
    return drive


def dice_left_by(position: Position, route: Route) -> list[int]:
    """The indices of the dice that the route does not spend. The lowest are spent first."""
    indices, left = [], list(route.dice)
    for index, die in reversed(list(enumerate(position.state.dice))):
        if die.face in left:
            left.remove(die.face)
            indices.append(index)
    return sorted(indices)
