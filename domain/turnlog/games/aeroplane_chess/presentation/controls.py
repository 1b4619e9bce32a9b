"""A click on a plane flies it. Every move is listed, so there are no forms."""

from collections.abc import Sequence

from google.protobuf.message import Message

from turnlog.aeroplane_chess.v1 import aeroplane_chess_pb2 as pb
from turnlog.engine import Form
from turnlog.games.aeroplane_chess.fleets import Position, fleet
from turnlog.games.aeroplane_chess.presentation.names import place_key


def area(position: Position, seat: int, command: Message) -> str | None:
    if not isinstance(command, pb.Move):
        return None
    progress = fleet(position, seat)[command.plane]
    return place_key(position.board.colours[seat], progress, command.plane)


def forms(position: Position, seat: int, legal: Sequence[Message]) -> Sequence[Form]:
    return ()
