"""A bot that weighs each move's ground gained, planes sent back and risk of capture."""

from random import Random

from google.protobuf.message import Message

from turnlog.aeroplane_chess.v1 import aeroplane_chess_pb2 as pb
from turnlog.games.aeroplane_chess.board import (
    FINISH,
    HANGAR,
    HOME_ENTRY,
    PAD,
    RING,
    SQUARES,
    square,
)
from turnlog.games.aeroplane_chess.fleets import Position, fleet
from turnlog.games.aeroplane_chess.rules import decisions
from turnlog.games.aeroplane_chess.rules.flight import Flight

LAUNCH_WORTH = 20
"""What being out of the hangar is worth, in steps."""
FINISH_WORTH = 12
"""What the exact roll for the finish is worth, in steps."""


def choose(position: Position, seat: int, rng: Random) -> Message:
    if position.state.phase == pb.PHASE_ROLL:
        return pb.Roll()
    return max(decisions.moves(position), key=lambda move: _gain(position, seat, move))


def _gain(position: Position, seat: int, move: pb.Move) -> float:
    flight = Flight(position, move)
    harm = sum(
        _worth(fact.origin)
        for _, fact in flight.facts
        if isinstance(fact, pb.PlaneSentBack) and fact.seat != seat
    )
    before, after = (
        _worth(progress) * _chance_of_surviving(position, seat, move.plane, progress)
        for progress in (fleet(position, seat)[move.plane], flight.progress)
    )
    return after - before + harm / (position.seats - 1)


def _worth(progress: int) -> int:
    """Every place in the home column is one exact roll from the finish, so all are alike."""
    if progress == HANGAR:
        return 0
    return LAUNCH_WORTH + min(progress, HOME_ENTRY + 1) + FINISH_WORTH * (progress == FINISH)


def _chance_of_surviving(position: Position, seat: int, plane: int, progress: int) -> float:
    """Counts only enemies that are one walk behind, and takes a stack to be safe."""
    others = (p for number, p in enumerate(fleet(position, seat)) if number != plane)
    if progress not in RING or (position.board.stacks_block and progress in others):
        return 1
    colours, chance = position.board.colours, 1.0
    here = square(colours[seat], progress)
    for enemy in position.seats_after(seat):
        needed = (here - square(colours[enemy], PAD)) % SQUARES
        rolls = {needed - p for p in fleet(position, enemy) if p >= PAD and needed in RING}
        chance *= 1 - sum(1 <= roll <= 6 for roll in rolls) / 6
    return chance
