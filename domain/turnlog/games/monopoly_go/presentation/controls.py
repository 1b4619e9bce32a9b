"""A click takes a block from the tray, or aims at a rival's. Every move is listed."""

from collections.abc import Sequence

from google.protobuf.message import Message

from turnlog.engine import Area, Form, box
from turnlog.games.monopoly_go.players import Position, colours_held
from turnlog.games.monopoly_go.presentation import drawing
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb


def area(position: Position, seat: int, command: Message) -> Area | None:
    match command:
        case pb.TakeBlock() | pb.CallMegaShutdown():
            return box(*drawing.tray_box(position, position.board.colours.index(command.colour)))
        case pb.StartHeist():
            return box(*drawing.corner(command.target), drawing.BOARD, drawing.BOARD)
        case pb.ShutDown():
            return _stack(position, command.target, command.colour)
        case pb.StealBlock():
            return _stack(position, position.state.target, command.colour)
    return None


def _stack(position: Position, seat: int, colour: str) -> Area:
    x, y, width = drawing.spot_base(position, seat, colours_held(position, seat).index(colour))
    return box(x, y - drawing.SPOT_HEIGHT, width, drawing.SPOT_HEIGHT)


def forms(position: Position, seat: int, legal: Sequence[Message]) -> Sequence[Form]:
    return ()
