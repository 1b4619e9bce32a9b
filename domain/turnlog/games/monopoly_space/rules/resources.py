"""Resources from the bank: bought by choice, or paid for by force."""

from turnlog.deeds.v1.deeds_pb2 import REASON_RESOURCE
from turnlog.engine import Refusal, copy_of, count, say
from turnlog.games.monopoly_space.colonies import Position, Table
from turnlog.monopoly_common.model.position import BANK, ask, has_rolled, player, require_cash
from turnlog.monopoly_common.model.variant import Question
from turnlog.monopoly_common.rules.payments import charge, listed, payment
from turnlog.monopoly_space.v1 import monopoly_space_pb2 as pb

MOST_AT_ONCE = 3


def shift(table: Table, rule: str, giver: pb.Holder, taker: pb.Holder, number: int) -> None:
    if number:
        table.emit(rule, pb.ResourcesMoved(giver=giver, taker=taker, count=number))


def offer(table: Table, rule: str, seat: int, *, price: int = 0, limit: int = 1) -> None:
    price = price or table.board.resource_price
    terms = pb.ResourceOffer(seat=seat, price=price, limit=limit, rule=rule)
    table.emit(rule, pb.ResourcesOffered(offer=terms))


def put_next_offer(table: Table) -> bool:
    if not table.state.resource_offers:
        return False
    terms = table.state.resource_offers[0]
    # A bankrupt seat has no cash, so this skips it too.
    if player(table, terms.seat).cash < terms.price:
        table.emit("SPC-41", pb.ResourceOfferSkipped(seat=terms.seat))
    else:
        ask(table, terms.seat, "resource", terms.rule)
    return True


def buy(table: Table, seat: int, command: pb.BuyResources) -> None:
    terms = table.state.resource_offers[0]
    if not 0 <= command.count <= terms.limit:
        raise Refusal(
            terms.rule, "You may buy up to {count} here.", count=count(terms.limit, "resource")
        )
    cost = command.count * terms.price
    require_cash(
        table, seat, cost, say("Buying {resources}", resources=count(command.count, "resource"))
    )
    table.emit(terms.rule, pb.ResourcesBought(seat=seat, count=command.count, paid=cost))


def order(table: Table, rule: str, payer: int, taker: pb.Holder) -> None:
    """Make `payer` buy a resource for `taker`. It arrives when the bank has been paid (SPC-49)."""
    table.emit(rule, pb.ResourceOrdered(order=pb.ResourceOrder(payer=payer, taker=taker)))
    price = listed(rule, table.board.resource_price)
    charge(table, rule, payment(table, payer, BANK, REASON_RESOURCE, price))


def deliver(table: Table) -> bool:
    if not table.state.HasField("resource_order"):
        return False
    table.emit("SPC-49", pb.ResourceDelivered(taker=copy_of(table.state.resource_order.taker)))
    return True


def choices(position: Position, seat: int) -> list[pb.BuyResources]:
    terms = position.state.resource_offers[0]
    most = min(terms.limit, player(position, seat).cash // terms.price)
    return [pb.BuyResources(count=number) for number in range(most, -1, -1)]


def _is_offered(position: Position, seat: int) -> bool:
    first = [terms.seat for terms in position.state.resource_offers[:1]]
    return first == [seat] and has_rolled(position, position.state.common.turn.seat)


RESOURCE = Question(
    reminder=say("First say how many resources you will buy, if any."),
    answers={pb.BuyResources: buy},
    choices=choices,
    default=lambda position, seat: pb.BuyResources(),
    fits=_is_offered,
)
