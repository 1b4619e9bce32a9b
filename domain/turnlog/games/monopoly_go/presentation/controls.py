"""A click takes a block from the tray, aims at a rival's or sets a dial. Every move is listed."""

from collections.abc import Sequence

from google.protobuf.message import Message

from turnlog.engine import Form
from turnlog.games.monopoly_go.players import Position
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb


def area(position: Position, seat: int, command: Message) -> str | None:
    match command:
        case pb.TakeBlock() | pb.CallMegaShutdown():
            return f"tray {command.colour}"
        case pb.StartHeist():
            return f"name {command.target}"
        case pb.SetDial():
            return f"dial {seat}.{command.image}"
        case pb.ShutDown():
            return f"stack {command.target}.{command.colour}"
        case pb.StealBlock():
            return f"stack {position.state.target}.{command.colour}"
    return None


def forms(position: Position, seat: int, legal: Sequence[Message]) -> Sequence[Form]:
    return ()
