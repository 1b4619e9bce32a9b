"""A click on a space warps there, or sells its deed."""

from collections.abc import Iterator, Sequence

from google.protobuf.message import Message

from turnlog.engine import Form
from turnlog.games.monopoly_space.colonies import Position
from turnlog.monopoly_common.presentation import controls as shared
from turnlog.monopoly_common.presentation.drawing import place_of
from turnlog.monopoly_space.v1 import monopoly_space_pb2 as pb


def area(position: Position, seat: int, command: Message) -> str | None:
    if isinstance(command, pb.Warp | pb.SellDeed):
        return place_of(command.space)
    return shared.area(position, seat, command)


def forms(position: Position, seat: int, legal: Sequence[Message]) -> Iterator[Form]:
    return shared.forms(position, seat, legal)
