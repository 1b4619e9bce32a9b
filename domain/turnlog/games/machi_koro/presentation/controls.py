"""A click buys a card, builds a landmark or picks a town. A swap is a form."""

from collections.abc import Iterable, Iterator, Sequence

from google.protobuf.message import Message

from turnlog.engine import Area, Choice, Form, OneOf, box
from turnlog.games.machi_koro.presentation import drawing
from turnlog.games.machi_koro.towns import Position
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb


def area(position: Position, seat: int, command: Message) -> Area | None:
    match command:
        case pb.Buy():
            index = list(position.board.establishments).index(command.establishment)
            return box(*drawing.card_corner(index), drawing.CARD_WIDTH, drawing.CARD_HEIGHT)
        case pb.Build():
            index = list(position.board.landmarks).index(command.landmark)
            return box(*drawing.landmark_box(position, seat, index))
        case pb.TakeFrom():
            top, width = (
                drawing.town_top(position, command.seat),
                drawing.WIDTH - 2 * drawing.MARGIN,
            )
            return box(drawing.MARGIN, top, width, drawing.TOWN_HEIGHT)
    return None


def forms(position: Position, seat: int, legal: Sequence[Message]) -> Iterator[Form]:
    def cards(ids: Iterable[str]) -> list[Choice]:
        return [Choice(position.board.establishments[id_].name, id_) for id_ in dict.fromkeys(ids)]

    swaps = [command for command in legal if isinstance(command, pb.Swap)]
    for other in dict.fromkeys(swap.seat for swap in swaps):
        theirs = [swap for swap in swaps if swap.seat == other]
        fields = [
            OneOf("give", "You give", cards(swap.give for swap in theirs)),
            OneOf("take", "You take", cards(swap.take for swap in theirs)),
        ]
        yield Form(f"Swap a card with seat {other}", theirs[0], fields)
