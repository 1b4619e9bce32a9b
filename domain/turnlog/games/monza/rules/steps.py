"""Which space a car may enter next, and in which words any other is refused."""

from turnlog.engine import Refusal, quoted
from turnlog.games.monza.board import FINISH, START, Space
from turnlog.games.monza.cars import Position, exits, space_name, space_of


def space_ahead(position: Position, seat: int, name: str) -> Space:
    """The space of that name, if it is one step on from the seat's car."""
    there = position.board.spaces.get(name)
    if there is None:
        raise Refusal("MZ-9", "This track has no space called {name}.", name=quoted(name))
    if there not in exits(position, seat):
        raise _why_not(space_of(position, seat), there)
    return there


def _why_not(here: Space, there: Space) -> Refusal:
    both = {"here": space_name(here.id), "there": space_name(there.id)}
    if here.id == FINISH:
        return Refusal("MZ-19", "A move ends at the finish.")
    if there.is_tyre:
        return Refusal("MZ-15", "{there} is blocked by tyres.", there=there.id)
    if there.id == FINISH:
        message = "The finish is entered from a lane's last space, and {here} is not one."
        return Refusal("MZ-14", message, here=both["here"])
    if here.id == START:
        return Refusal("MZ-13", "From the start, a car enters the first space of a lane.")
    if there.lane == here.lane:
        return Refusal("MZ-10", "{there} is not the next space after {here} in its lane.", **both)
    if there.id == START or there.start > here.end:
        return Refusal("MZ-9", "{there} is not a space ahead of {here} that touches it.", **both)
    if there.end <= here.end:
        message = "A lane change must gain ground: {there} ends no further than {here}."
        return Refusal("MZ-11", message, **both)
    if abs(there.lane - here.lane) > 1:
        return Refusal("MZ-12", "{there} is not in a lane next to {here}.", **both)
    return Refusal("MZ-12", "{there} meets {here} only at a corner.", **both)
