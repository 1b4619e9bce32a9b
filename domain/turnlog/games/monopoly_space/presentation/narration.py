"""Monopoly Space's own facts, commands and holdings in words."""

from google.protobuf.message import Message

from turnlog.engine import Step, count
from turnlog.games.monopoly_space.colonies import SIZE_NAMES, Position, Setup, built, is_complete
from turnlog.games.monopoly_space.rules import properties, wild_times
from turnlog.monopoly_common.model.position import contenders, money, player
from turnlog.monopoly_common.model.spaces import Card, Space
from turnlog.monopoly_common.presentation import narration as shared
from turnlog.monopoly_common.presentation import summary
from turnlog.monopoly_common.presentation.narration import name
from turnlog.monopoly_common.rules import deeds
from turnlog.monopoly_space.v1 import monopoly_space_pb2 as pb

WORKING = {
    **shared.LISTED,
    "base_rent": "The base rent is {total}.",
    "set_rent": "The owner holds the set, which raises it to {total}.",
    "dome_rent": "The owner has a dome too, which raises it to {total}.",
    "domes": "That is for each dome ({figure}): {total}.",
}


def card_effect(card: Card) -> str:
    resources, amount = count(card.printed.count, "resource"), money(card.printed.amount)
    return {
        "gain_resources": f"Gain {resources}.",
        "lose_resources": f"Lose {resources}, or as many as you have.",
        "take_resource": "Take a resource from another seat.",
        "pay_per_dome": f"Pay {amount} for each of your domes.",
        "gain_per_dome": f"Collect {amount} for each of your domes.",
    }[card.effect]


def _holder(setup: Setup, holder: pb.Holder) -> str:
    if holder.pile:
        return f"the pile on {name(setup, holder.pile)}"
    return f"seat {holder.seat}" if holder.seat else "the bank"


def _offer(terms: pb.ResourceOffer) -> str:
    price = money(terms.price)
    what = f"up to {terms.limit} resources at {price} each" if terms.limit > 1 else ""
    return f"Seat {terms.seat} may buy {what or f'a resource for {price}'}."


def describe(setup: Setup, fact: Message) -> str:
    match fact:
        case pb.DomeBuilt():
            cost = count(fact.resources, "resource")
            return f"Seat {fact.seat} builds a {SIZE_NAMES[fact.size]} dome with {cost}."
        case pb.ResourcesOffered():
            return _offer(fact.offer)
        case pb.ResourcesBought() if fact.count:
            return f"Seat {fact.seat} buys {count(fact.count, 'resource')} for {money(fact.paid)}."
        case pb.ResourcesBought():
            return f"Seat {fact.seat} buys no resource."
        case pb.ResourceOfferSkipped():
            return f"Seat {fact.seat} cannot pay for a resource."
        case pb.ResourcesMoved():
            moved = count(fact.count, "resource goes", "resources go")
            return f"{moved} from {_holder(setup, fact.giver)} to {_holder(setup, fact.taker)}."
        case pb.ResourceOrdered():
            taker = _holder(setup, fact.order.taker)
            return f"Seat {fact.order.payer} must buy a resource for {taker}."
        case pb.ResourceDelivered():
            return f"The resource goes to {_holder(setup, fact.taker)}."
        case pb.NobodyPicked():
            return f"Seat {fact.seat} takes no resource."
        case pb.Warped():
            return f"Seat {fact.seat} pays {money(fact.paid)} to warp."
        case pb.Stayed():
            return f"Seat {fact.seat} does not warp."
        case pb.DeedSold():
            deed = name(setup, fact.space)
            return f"Seat {fact.seat} sells {deed} to the bank for {money(fact.received)}."
    return shared.describe(setup, fact)


def explain(setup: Setup, fact: Message) -> list[Step]:
    match fact:
        case pb.DeedSold():
            price = money(setup.board.spaces[fact.space].price)
            return [Step("SPC-61", f"Half the price of {price} is {money(fact.received)}.")]
        case pb.ResourcesBought() if fact.count > 1:
            each, in_all = money(fact.paid // fact.count), money(fact.paid)
            return [Step("SPC-36", f"{fact.count} resources at {each} each make {in_all}.")]
    return shared.explain(setup, fact)


def label(setup: Setup, command: Message) -> str:
    match command:
        case pb.BuildDome():
            cost = count(setup.board.dome_costs[command.size], "resource")
            return f"Build a {SIZE_NAMES[command.size]} dome with {cost}"
        case pb.BuyResources():
            return f"Buy {count(command.count, 'resource') if command.count else 'no resource'}"
        case pb.PickSeat():
            return f"Get a resource from seat {command.seat}"
        case pb.PickNobody():
            return "Take no resource"
        case pb.Warp():
            return f"Warp to {name(setup, command.space)} for {money(setup.board.warp_fare)}"
        case pb.Stay():
            return "Stay here"
        case pb.SellDeed():
            price = money(properties.half_price(setup, command.space))
            return f"Sell {name(setup, command.space)} for {price}"
    return shared.label(setup, command)


def figures(position: Position, seat: int) -> summary.Figures:
    colony = {
        f"{word.capitalize()} domes": built(position, seat, size)
        for size, word in SIZE_NAMES.items()
    }
    resources = player(position, seat).resources
    return {**summary.figures(position, seat), "Resources": resources, **colony}


def news(position: Position) -> list[str]:
    racing = [seat for seat in contenders(position) if is_complete(position, seat)]
    race = [f"Seat {seat} has a complete colony, and wins if it reaches GO." for seat in racing]
    return [*_stakes(position), *race]


def _stakes(position: Position) -> list[str]:
    match position.state.common.decision.kind:
        case "half_price":
            price = money(properties.bargain(position))
            return [f"{deeds.on_offer(position).name} is for sale at half price: {price}."]
        case "resource":
            return [_offer(position.state.resource_offers[0])]
        case "wild" if not wild_times.holders(position, position.state.common.turn.seat):
            price = money(position.board.resource_price)
            return [f"No other seat has a resource, so the one picked pays {price} for one."]
    return []


def _note_on(position: Position, space: Space) -> str:
    pile = position.state.piles[space.number]
    return f"pile of {pile}" if pile else ""


def show(position: Position) -> str:
    return summary.show(position, figures, _note_on, news(position))


def colours(position: Position) -> dict[str, str]:
    return summary.colours(position)
