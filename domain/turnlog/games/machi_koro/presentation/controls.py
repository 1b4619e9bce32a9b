"""A click buys a card, builds a landmark or picks a town. A swap is a form."""

from collections.abc import Iterable, Iterator, Sequence

from google.protobuf.message import Message

from turnlog.engine import Area, Choice, Form, OneOf, Who, box, say
from turnlog.games.machi_koro.presentation.drawing import WIDE, landmark_key
from turnlog.games.machi_koro.towns import Position
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb


def area(position: Position, seat: int, command: Message) -> Area | str | None:
    match command:
        case pb.Buy():
            return command.establishment
        case pb.Build():
            return landmark_key(seat, command.landmark)
        case pb.TakeFrom():
            return box(0, WIDE.town_top(position, command.seat), WIDE.width, WIDE.town_height)
    return None


def forms(position: Position, seat: int, legal: Sequence[Message]) -> Iterator[Form]:
    def cards(ids: Iterable[str]) -> list[Choice]:
        return [Choice(position.board.establishments[id_].name, id_) for id_ in dict.fromkeys(ids)]

    swaps = [command for command in legal if isinstance(command, pb.Swap)]
    for other in dict.fromkeys(swap.seat for swap in swaps):
        theirs = [swap for swap in swaps if swap.seat == other]
        fields = [
            OneOf("give", say("You give"), cards(swap.give for swap in theirs)),
            OneOf("take", say("You take"), cards(swap.take for swap in theirs)),
        ]
        yield Form(say("Swap a card with {who}", who=Who(other)), theirs[0], fields)
