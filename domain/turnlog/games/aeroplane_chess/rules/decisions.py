"""What the seat on turn is asked, what it may answer, and what a timeout answers."""

from collections.abc import Iterator

from google.protobuf.message import Message

from turnlog.aeroplane_chess.v1 import aeroplane_chess_pb2 as pb
from turnlog.engine import Awaited, Refusal
from turnlog.games.aeroplane_chess.fleets import Position, Table, fleet, movable
from turnlog.games.aeroplane_chess.rules import turns
from turnlog.games.aeroplane_chess.rules.flight import Flight

KINDS = {pb.PHASE_ROLL: "roll", pb.PHASE_MOVE: "move"}


def decide(table: Table, seat: int, command: Message) -> None:
    rolled = table.state.phase == pb.PHASE_MOVE
    if isinstance(command, pb.Move):
        if not rolled:
            raise Refusal("AIR-4", "Roll the die before you move.")
        turns.move(table, seat, command)
    elif rolled:
        raise Refusal(
            "AIR-5", "You must play your {die} before you roll again.", die=table.state.die
        )
    else:
        turns.roll(table, seat)


def awaited(position: Position) -> list[Awaited]:
    state = position.state
    return [Awaited(state.mover, KINDS[state.phase], state.decisions)] if state.phase else []


def legal(position: Position, seat: int) -> Iterator[Message]:
    if seat == position.state.mover:
        yield from [pb.Roll()] if position.state.phase == pb.PHASE_ROLL else moves(position)


def moves(position: Position) -> Iterator[pb.Move]:
    if position.state.phase != pb.PHASE_MOVE:
        return
    for plane in movable(position):
        flying, staying = pb.Move(plane=plane), pb.Move(plane=plane, stay=True)
        yield flying
        if position.options.optional_flight and (
            Flight(position, staying).facts != Flight(position, flying).facts
        ):
            yield staying


def default(position: Position, seat: int) -> Message:
    if position.state.phase == pb.PHASE_ROLL:
        return pb.Roll()
    return pb.Move(plane=max(movable(position), key=lambda plane: fleet(position, seat)[plane]))
