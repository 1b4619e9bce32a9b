"""The forms for bids and trades, and where a space is on the drawing."""

from collections.abc import Iterable, Iterator, Sequence

from google.protobuf.message import Message

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.engine import Area, Choice, Form, Number, SomeOf, box
from turnlog.monopoly_common.model.position import (
    Position,
    contenders,
    deeds_of,
    passes,
    player,
    space_of,
)
from turnlog.monopoly_common.presentation.drawing import cell_of
from turnlog.monopoly_common.presentation.narration import DECK_NAMES, label, name


def space_area(position: Position, space: int) -> Area:
    return box(*cell_of(position, space).whole)


def area(position: Position, seat: int, command: Message) -> Area | None:
    if isinstance(command, pb.Buy):
        return space_area(position, space_of(position, seat).number)
    return None


def deed_choices(position: Position, deeds: Iterable[int], *, clickable: bool) -> list[Choice]:
    is_mortgaged = position.board.variant.is_mortgaged
    return [
        Choice(
            name(position, deed) + (" (mortgaged)" if is_mortgaged(position, deed) else ""),
            deed,
            space_area(position, deed) if clickable else None,
        )
        for deed in deeds
    ]


def forms(position: Position, seat: int, legal: Sequence[Message]) -> Iterator[Form]:
    for command in legal:
        match command:
            case pb.Bid():
                title = (
                    f"Bid, to build on {name(position, command.street)}"
                    if command.street
                    else "Bid"
                )
                amount = Number("amount", "Your bid", command.amount, player(position, seat).cash)
                yield Form(title, command, [amount])
            case pb.AcceptOffer():
                [offer] = [
                    offer for offer in position.state.common.offers if offer.id == command.id
                ]
                if (redeem := _redeeming(position, offer.give.deeds)).choices:
                    yield Form(label(position, command), command, [redeem])
            case pb.MakeOffer():
                others = [other for other in contenders(position) if other != seat]
                yield from filter(None, (_trade(position, seat, other) for other in others))


def _trade(position: Position, seat: int, other: int) -> Form | None:
    """None if neither has more than cash, which cannot be traded alone."""
    fields = [*_goods(position, seat, "give", "give"), *_goods(position, other, "take", "get")]
    if all(field.field.endswith(".cash") for field in fields):
        return None
    fields.append(_redeeming(position, _tradable(position, other)))
    return Form(f"Offer seat {other} a trade", pb.MakeOffer(recipient=other), fields)


def _goods(position: Position, owner: int, side: str, verb: str) -> Iterator[Number | SomeOf]:
    own = player(position, owner)
    if deeds := deed_choices(position, _tradable(position, owner), clickable=True):
        yield SomeOf(f"{side}.deeds", f"Deeds that you {verb}", deeds)
    if cards := [Choice(f"From {DECK_NAMES[deck]}", deck) for deck in own.jail_cards]:
        yield SomeOf(f"{side}.jail_cards", f"Jail cards that you {verb}", cards)
    if own.resources:
        yield Number(f"{side}.resources", f"Resources that you {verb}", 0, own.resources)
    yield Number(f"{side}.cash", f"Cash that you {verb}", 0, own.cash)


def _tradable(position: Position, seat: int) -> list[int]:
    check = position.board.variant.check_tradable
    return [deed for deed in deeds_of(position, seat) if passes(check, position, deed)]


def _redeeming(position: Position, deeds: Iterable[int]) -> SomeOf:
    mortgaged = [deed for deed in deeds if position.board.variant.is_mortgaged(position, deed)]
    return SomeOf("redeem", "Redeem at once", deed_choices(position, mortgaged, clickable=False))
