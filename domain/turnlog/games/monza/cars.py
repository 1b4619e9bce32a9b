"""Lookups on the cars and the dice, in the game's own words."""

from turnlog import engine
from turnlog.engine.words import template
from turnlog.games.monza.board import FINISH, START, Space
from turnlog.games.monza.race import Race
from turnlog.monza.v1 import monza_pb2 as pb

Setup = engine.Setup[pb.Options, Race]
Position = engine.Position[pb.State, pb.Options, Race]
Table = engine.Table[pb.State, pb.Options, Race]

DICE, TURBO_DICE = 6, 2
MOST_STEPS = 14
COLOUR_NAMES = {
    pb.COLOUR_RED: template("red"),
    pb.COLOUR_BLUE: template("blue"),
    pb.COLOUR_GREEN: template("green"),
    pb.COLOUR_YELLOW: template("yellow"),
    pb.COLOUR_WHITE: template("white"),
    pb.COLOUR_PURPLE: template("purple"),
}


def colour_name(colour: pb.Colour.ValueType) -> str:
    return COLOUR_NAMES[colour]


def space_name(space: str) -> str:
    return {START: template("the start"), FINISH: template("the finish")}.get(space, space)


def car(position: Position, seat: int) -> pb.Car:
    return position.state.cars[seat - 1]


def space_of(position: Position, seat: int) -> Space:
    return position.board.spaces[car(position, seat).space]


def seats_on(position: Position, space: str) -> list[int]:
    return [seat for seat, own in enumerate(position.state.cars, start=1) if own.space == space]


def exits(position: Position, seat: int, space: str = "") -> list[Space]:
    """The steps that lead on from the seat's car, or from another space."""
    ahead = position.board.exits[space or car(position, seat).space]
    if seat in position.resigned:
        return [space for space in ahead if space.id != FINISH]  # MZ-47
    return ahead


def unspent(position: Position) -> list[pb.Colour.ValueType]:
    return [die.face for die in position.state.dice if not die.spent]


def die_steps(position: Position, seat: int) -> list[Space]:
    faces = unspent(position)
    return [space for space in exits(position, seat) if space.colour in faces]


def tile_steps(position: Position, seat: int) -> list[Space]:
    tiles = car(position, seat).accelerators
    return [space for space in exits(position, seat) if space.colour in tiles]


def bonus_steps(position: Position, seat: int) -> list[Space]:
    return [s for s in exits(position, seat) if s.id == FINISH or not seats_on(position, s.id)]


def may_reroll(position: Position, seat: int) -> bool:
    return car(position, seat).extra_roll and not car(position, seat).steps


def turbo_is_unused(position: Position) -> bool:
    return position.board.professional and len(position.state.dice) == DICE


def may_turbo(position: Position) -> bool:
    return turbo_is_unused(position) and not unspent(position)


def can_go_on(position: Position, seat: int) -> bool:
    """Whether the mover has any command but Stop (MZ-19)."""
    return car(position, seat).space != FINISH and bool(
        die_steps(position, seat)
        or tile_steps(position, seat)
        or may_reroll(position, seat)
        or may_turbo(position)
    )


def count_of(own: pb.Car) -> int:
    """What breaks a tie between cars that finish in the same round (MZ-27, MZ-49)."""
    return own.steps - own.uncounted_steps


def finishers(position: Position) -> dict[int, int]:
    """The count of each seat that has finished and not resigned."""
    seats = (seat for seat in seats_on(position, FINISH) if seat not in position.resigned)
    return {seat: count_of(car(position, seat)) for seat in seats}


def winners(position: Position) -> list[int]:
    counts = finishers(position)
    return [seat for seat, count in counts.items() if count == min(counts.values())]
