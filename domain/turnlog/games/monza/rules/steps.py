"""Which space a car may enter next, and in which words any other is refused."""

from turnlog.engine import Refusal, quoted
from turnlog.games.monza.board import FINISH, START, Space
from turnlog.games.monza.cars import Position, exits, space_of


def space_ahead(position: Position, seat: int, name: str) -> Space:
    """The space of that name, if it is one step on from the seat's car."""
    there = position.board.spaces.get(name)
    if there is None:
        raise Refusal("MZ-9", "This track has no space called {name}.", name=quoted(name))
    if there not in exits(position, seat):
        raise Refusal(*_why_not(space_of(position, seat), there))
    return there


def _why_not(here: Space, there: Space) -> tuple[str, str]:
    if here.id == FINISH:
        return "MZ-19", "A move ends at the finish."
    if there.is_tyre:
        return "MZ-15", f"{there.id} is blocked by tyres."
    if there.id == FINISH:
        return "MZ-14", f"The finish is entered from a lane's last space, and {here.id} is not one."
    if here.id == START:
        return "MZ-13", "From the start, a car enters the first space of a lane."
    if there.lane == here.lane:
        return "MZ-10", f"{there.id} is not the next space after {here.id} in its lane."
    if there.id == START or there.start > here.end:
        return "MZ-9", f"{there.id} is not a space ahead of {here.id} that touches it."
    if there.end <= here.end:
        return (
            "MZ-11",
            f"A lane change must gain ground: {there.id} ends no further than {here.id}.",
        )
    if abs(there.lane - here.lane) > 1:
        return "MZ-12", f"{there.id} is not in a lane next to {here.id}."
    return "MZ-12", f"{there.id} meets {here.id} only at a corner."
