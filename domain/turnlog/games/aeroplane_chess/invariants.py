"""What is true of every position, and so is demanded of one that a caller supplies."""

from turnlog.aeroplane_chess.v1 import aeroplane_chess_pb2 as pb
from turnlog.engine import require, require_range
from turnlog.games.aeroplane_chess.board import FINISH, HANGAR, PLANES
from turnlog.games.aeroplane_chess.fleets import (
    Position,
    finished,
    movable,
    on_ring,
    perched,
    race_is_over,
)


def check(position: Position) -> None:
    state = position.state
    require(len(state.fleets) == position.seats, "fleets", "must hold one fleet for each seat")
    for index, own in enumerate(state.fleets):
        require(len(own.planes) == len(PLANES), f"fleets[{index}].planes", "must hold four planes")
        for number, progress in enumerate(own.planes):
            require_range(progress, HANGAR, FINISH, f"fleets[{index}].planes[{number}]")
    require_range(state.mover, 1, position.seats, "mover")
    require_range(state.decisions, 0, 10**15, "decisions")
    if state.HasField("last_roll"):
        require_range(state.last_roll.seat, 1, position.seats, "last_roll.seat")
        require_range(state.last_roll.face, 1, 6, "last_roll.face")
    _check_ring(position)
    _check_finishers(position)
    _check_turn(position)


def _check_ring(position: Position) -> None:
    perch = (position.state.mover, perched(position))
    on_a_stack = False
    for square, planes in on_ring(position, position.all_seats).items():
        below = [plane.seat for plane in planes if (plane.seat, plane.number) != perch]
        require(len(set(below)) <= 1, "fleets", f"two colours share square {square}")
        on_a_stack |= 1 < len(below) < len(planes) and perch[0] not in below
    require(
        perch[1] is None or (on_a_stack and position.board.stacks_block),
        "perched_plane",
        "must be a plane of the mover that stands on an enemy stack, where stacks block",
    )


def _check_finishers(position: Position) -> None:
    state = position.state
    home = [seat for seat in position.all_seats if finished(position, seat) == len(PLANES)]
    require(
        sorted(state.finishers) == home,
        "finishers",
        "must list exactly the seats whose four planes have finished",
    )
    require(bool(state.phase) != race_is_over(position), "phase", "is set until the race is over")
    require(not state.phase or state.mover not in home, "mover", "has already finished")


def _check_turn(position: Position) -> None:
    state = position.state
    penalty = position.options.third_six == pb.THIRD_SIX_PENALTY
    require_range(state.sixes, 0, 2 if penalty else 10**6, "sixes")
    moved = set(state.moved_planes)
    require(
        len(moved) == len(state.moved_planes) and moved <= set(PLANES),
        "moved_planes",
        "must name planes from 0 to 3, each at most once",
    )
    require(
        perched(position) in (None, *moved), "moved_planes", "must include the plane that perched"
    )
    if state.phase == pb.PHASE_MOVE:
        require_range(state.die, 1, 6, "die")
        require(movable(position), "die", "no plane can use this roll")
    else:
        require(not state.die, "die", "must be unset unless a move is awaited")
