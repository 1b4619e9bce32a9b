"""The forms for bids and trades, and where a space is on the drawing."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from google.protobuf.message import Message

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.engine import Choice, Form, Number, SomeOf, Verbatim, Who, say, tell
from turnlog.engine.words import Language, Reader, current_reader, reading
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
    is_mortgaged, language = position.board.variant.is_mortgaged, current_reader().language
    return [
        _deed_choice(name(position, deed), deed, is_mortgaged(position, deed), clickable, language)
        for deed in deeds
    ]


@lru_cache(maxsize=1024)
def _deed_choice(
    title: str, deed: int, is_mortgaged: bool, clickable: bool, language: Language
) -> Choice:
    with reading(Reader(language)):
        words = say("{deed} (mortgaged)", deed=title) if is_mortgaged else tell(title)
        return Choice(Verbatim(words), deed, place_of(deed) if clickable else None)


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
                yield from _trades(position, seat)


def _trades(position: Position, seat: int) -> Iterator[Form]:
    """Cash cannot be traded alone, so there is no form where neither has anything else."""
    giving = [*_goods(position, seat, "give", _tradable(position, seat))]
    for other in contenders(position):
        if other == seat:
            continue
        deeds = _tradable(position, other)
        fields = [*giving, *_goods(position, other, "take", deeds)]
        if not all(field.field.endswith(".cash") for field in fields):
            title, offer = say("Offer {who} a trade", who=Who(other)), pb.MakeOffer(recipient=other)
            yield Form(title, offer, [*fields, _redeeming(position, deeds)])


def _goods(
    position: Position, owner: int, side: str, deeds: list[int]
) -> Iterator[Number | SomeOf]:
    own, labels = player(position, owner), _labels(side, current_reader().language)
    if deeds:
        yield SomeOf(
            f"{side}.deeds", labels["deeds"], deed_choices(position, deeds, clickable=True)
        )
    if decks := own.jail_cards[:]:
        cards = [Choice(say("From {deck}", deck=DECK_NAMES[deck]), deck) for deck in decks]
        yield SomeOf(f"{side}.jail_cards", labels["jail_cards"], cards)
    if own.resources:
        yield Number(f"{side}.resources", labels["resources"], 0, own.resources)
    yield Number(f"{side}.cash", labels["cash"], 0, own.cash)


@lru_cache(maxsize=64)
def _labels(side: str, language: Language) -> dict[str, str]:
    with reading(Reader(language)):
        verb = say("give") if side == "give" else say("get")
        return {
            "deeds": Verbatim(say("Deeds that you {verb}", verb=verb)),
            "jail_cards": Verbatim(say("Jail cards that you {verb}", verb=verb)),
            "resources": Verbatim(say("Resources that you {verb}", verb=verb)),
            "cash": Verbatim(say("Cash that you {verb}", verb=verb)),
        }


def _tradable(position: Position, seat: int) -> list[int]:
    check = position.board.variant.check_tradable
    return [deed for deed in deeds_of(position, seat) if passes(check, position, deed)]


def _redeeming(position: Position, deeds: Iterable[int]) -> SomeOf:
    mortgaged = [deed for deed in deeds if position.board.variant.is_mortgaged(position, deed)]
    return SomeOf(
        "redeem", say("Redeem at once"), deed_choices(position, mortgaged, clickable=False)
    )
