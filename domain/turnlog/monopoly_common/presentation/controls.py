"""The forms for bids and trades, and where a space is on the drawing."""

from collections.abc import Iterable, Iterator, Sequence

from google.protobuf.message import Message

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.engine import Choice, Form, Number, SomeOf, Who, say
from turnlog.monopoly_common.model.position import (
    Position,
    contenders,
    deeds_of,
    passes,
    player,
    space_of,
)
from turnlog.monopoly_common.presentation.drawing import place_of
from turnlog.monopoly_common.presentation.names import DECK_NAMES, name
from turnlog.monopoly_common.presentation.narration import label


def area(position: Position, seat: int, command: Message) -> str | None:
    return place_of(space_of(position, seat).number) if isinstance(command, pb.Buy) else None


def deed_choices(position: Position, deeds: Iterable[int], *, clickable: bool) -> list[Choice]:
    is_mortgaged = position.board.variant.is_mortgaged
    return [
        Choice(
            say("{deed} (mortgaged)", deed=name(position, deed))
            if is_mortgaged(position, deed)
            else name(position, deed),
            deed,
            place_of(deed) if clickable else None,
        )
        for deed in deeds
    ]


def forms(position: Position, seat: int, legal: Sequence[Message]) -> Iterator[Form]:
    for command in legal:
        match command:
            case pb.Bid():
                title = (
                    say("Bid, to build on {street}", street=name(position, command.street))
                    if command.street
                    else say("Bid")
                )
                amount = Number(
                    "amount", say("Your bid"), command.amount, player(position, seat).cash
                )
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
    fields = [*_goods(position, seat, "give"), *_goods(position, other, "take")]
    if all(field.field.endswith(".cash") for field in fields):
        return None
    fields.append(_redeeming(position, _tradable(position, other)))
    return Form(say("Offer {who} a trade", who=Who(other)), pb.MakeOffer(recipient=other), fields)


def _goods(position: Position, owner: int, side: str) -> Iterator[Number | SomeOf]:
    own, verb = player(position, owner), say("give") if side == "give" else say("get")
    if deeds := deed_choices(position, _tradable(position, owner), clickable=True):
        yield SomeOf(f"{side}.deeds", say("Deeds that you {verb}", verb=verb), deeds)
    if cards := [
        Choice(say("From {deck}", deck=DECK_NAMES[deck]), deck) for deck in own.jail_cards
    ]:
        yield SomeOf(f"{side}.jail_cards", say("Jail cards that you {verb}", verb=verb), cards)
    if own.resources:
        yield Number(
            f"{side}.resources", say("Resources that you {verb}", verb=verb), 0, own.resources
        )
    yield Number(f"{side}.cash", say("Cash that you {verb}", verb=verb), 0, own.cash)


def _tradable(position: Position, seat: int) -> list[int]:
    check = position.board.variant.check_tradable
    return [deed for deed in deeds_of(position, seat) if passes(check, position, deed)]


def _redeeming(position: Position, deeds: Iterable[int]) -> SomeOf:
    mortgaged = [deed for deed in deeds if position.board.variant.is_mortgaged(position, deed)]
    return SomeOf(
        "redeem", say("Redeem at once"), deed_choices(position, mortgaged, clickable=False)
    )
