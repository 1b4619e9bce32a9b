"""The trade commands that a seat is shown. Offers are too many to list, so it gets one example."""

from collections.abc import Iterator

from google.protobuf.message import Message

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.engine import Bound, Wide
from turnlog.monopoly_common.model.position import Position, contenders, passes, player
from turnlog.monopoly_common.rules.payments import liquid_value
from turnlog.monopoly_common.trading import trades
from turnlog.monopoly_common.trading.liabilities import liabilities


def choices(position: Position, seat: int) -> Iterator[Message | Wide]:
    may_offer = player(position, seat).offers_made < trades.OFFERS_A_TURN
    for offer in position.state.common.offers:
        if offer.sender == seat:
            may_offer = False
            yield pb.WithdrawOffer(id=offer.id)
        elif offer.recipient == seat:
            acceptance = pb.AcceptOffer(id=offer.id)
            if passes(trades.checked_acceptance, position, seat, acceptance):
                yield acceptance
            yield pb.RejectOffer(id=offer.id)
    if may_offer and (example := next(_examples(position, seat), None)):
        yield example


def _examples(position: Position, seat: int) -> Iterator[Wide]:
    """Offers to buy one thing for cash, and after those, offers to sell one."""
    others = [other for other in contenders(position) if other != seat]
    for other in others:
        for goods, price, least, most in _sales(position, other, seat):
            offer = pb.MakeOffer(recipient=other, give=pb.Goods(cash=price), take=goods)
            yield Wide(offer, [Bound("give.cash", least, most)])
    for other in others:
        for goods, price, least, most in _sales(position, seat, other):
            offer = pb.MakeOffer(recipient=other, give=goods, take=pb.Goods(cash=price))
            yield Wide(offer, [Bound("take.cash", least, most)])


def _sales(position: Position, seller: int, buyer: int) -> Iterator[tuple[pb.Goods, int, int, int]]:
    """Each thing that could be sold, with a likely price and the least and most allowed."""
    variant = position.board.variant
    for goods, asking in _wares(position, seller):
        raisable = sum(variant.raisable(position, deed) for deed in goods.deeds)
        fees = variant.transfer_fees(position, goods.deeds, ())
        least, most = 0, player(position, buyer).cash - fees
        new_owners = dict.fromkeys(goods.deeds, buyer)
        if debt := liabilities(position, seller, new_owners):
            least = max(0, debt + raisable - liquid_value(position, seller))
        if debt := liabilities(position, buyer, new_owners):
            most = min(most, liquid_value(position, buyer) + raisable - fees - debt)
        if least <= most:
            yield goods, min(most, max(least, asking)), least, most


def _wares(position: Position, seat: int) -> Iterator[tuple[pb.Goods, int]]:
    track, own = position.board, player(position, seat)
    for deed, owner in enumerate(position.state.common.owners[:]):
        if owner == seat and passes(track.variant.check_tradable, position, deed):
            yield pb.Goods(deeds=[deed]), track.spaces[deed].price
    for deck in own.jail_cards:
        yield pb.Goods(jail_cards=[deck]), track.jail_fine
    if own.resources:
        yield pb.Goods(resources=1), track.jail_fine
