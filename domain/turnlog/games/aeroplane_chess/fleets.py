"""Lookups on the planes, in the game's own words."""

from collections.abc import Sequence
from typing import NamedTuple

from turnlog import engine
from turnlog.aeroplane_chess.v1 import aeroplane_chess_pb2 as pb
from turnlog.engine import Refusal, listing
from turnlog.games.aeroplane_chess.board import FINISH, HANGAR, PLANES, RING, Airfield, square

Setup = engine.Setup[pb.Options, Airfield]
Position = engine.Position[pb.State, pb.Options, Airfield]
Table = engine.Table[pb.State, pb.Options, Airfield]


class Plane(NamedTuple):
    seat: int
    number: int
    progress: int


def fleet(position: Position, seat: int) -> Sequence[int]:
    return position.state.fleets[seat - 1].planes


def finished(position: Position, seat: int) -> int:
    return sum(progress == FINISH for progress in fleet(position, seat))


def perched(position: Position) -> int | None:
    return position.state.perched_plane if position.state.HasField("perched_plane") else None


def on_ring(position: Position, seats: Sequence[int]) -> dict[int, list[Plane]]:
    """The planes of these seats, by the ring square that they stand on."""
    squares: dict[int, list[Plane]] = {}
    for seat in seats:
        colour = position.board.colours[seat]
        for number, progress in enumerate(fleet(position, seat)):
            if progress in RING:
                here = squares.setdefault(square(colour, progress), [])
                here.append(Plane(seat, number, progress))
    return squares


def bar_to_moving(position: Position, plane: int) -> Refusal | None:
    """Why the mover cannot play its roll with this plane, if it cannot."""
    seat, die, must_move = position.state.mover, position.state.die, perched(position)
    progress = fleet(position, seat)[plane]
    if must_move not in (None, plane):
        return Refusal(
            "AIR-19",
            "Plane {must_move} is perched on a stack, so it must move next.",
            must_move=must_move + 1,
        )
    if progress == FINISH:
        return Refusal("AIR-33", "Plane {plane} has finished.", plane=plane + 1)
    if progress == HANGAR and die not in position.board.launch_rolls:
        rolls = listing(position.board.launch_rolls, "or")
        return Refusal(
            "AIR-8",
            "Plane {plane} is in the hangar, and needs a {rolls} to leave.",
            plane=plane + 1,
            rolls=rolls,
        )
    if progress + die > FINISH and position.options.overshoot == pb.OVERSHOOT_FORBID:
        return Refusal(
            "AIR-32",
            "Plane {plane} needs {most} or less, not {die}.",
            plane=plane + 1,
            most=FINISH - progress,
            die=die,
        )
    if progress + die == FINISH and seat in position.resigned and finished(position, seat) == 3:
        return Refusal("AIR-36", "A seat that has resigned cannot finish its last plane.")
    return None


def movable(position: Position) -> list[int]:
    state = position.state
    may_launch = state.die in position.board.launch_rolls
    planes = zip(PLANES, fleet(position, state.mover), strict=True)
    # Most planes are in the hangar for most rolls, and wording each one's refusal takes time.
    out = [plane for plane, progress in planes if may_launch or progress != HANGAR]
    return [plane for plane in out if bar_to_moving(position, plane) is None]


def race_is_over(position: Position) -> bool:
    finishers = position.state.finishers
    if not finishers or not position.options.play_on:
        return bool(finishers)
    return sum(s not in finishers and s not in position.resigned for s in position.all_seats) <= 1
