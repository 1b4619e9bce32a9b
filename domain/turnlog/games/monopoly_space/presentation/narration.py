"""Monopoly Space's own facts, questions and commands in words."""

from google.protobuf.message import Message

from turnlog.deeds.v1.deeds_pb2 import ENDING_ROUND_LIMIT, MatchEnded
from turnlog.engine import Action, Question, Step, Who, count, say, sentences
from turnlog.engine.words import template
from turnlog.games.monopoly_space.board import Orbit
from turnlog.games.monopoly_space.colonies import SIZE_NAMES, Position, Setup
from turnlog.games.monopoly_space.rules import properties, wild_times
from turnlog.monopoly_common.model.position import money
from turnlog.monopoly_common.model.spaces import Card, Space
from turnlog.monopoly_common.presentation import narration as shared
from turnlog.monopoly_common.presentation import questions
from turnlog.monopoly_common.presentation.names import name
from turnlog.monopoly_common.rules import deeds
from turnlog.monopoly_space.v1 import monopoly_space_pb2 as pb

WORKING = {
    **shared.LISTED,
    "base_rent": template("The base rent is {total}."),
    "set_rent": template("The owner holds the set, which raises it to {total}."),
    "dome_rent": template("The owner has a dome too, which raises it to {total}."),
    "domes": template("That is for each dome ({figure}): {total}."),
}


def _resources(number: int) -> str:
    return count(number, "resource")


def card_effect(card: Card) -> str:
    resources, amount = _resources(card.printed.count), money(card.printed.amount)
    return {
        "gain_resources": say("Gain {resources}.", resources=resources),
        "lose_resources": say("Lose {resources}, or as many as you have.", resources=resources),
        "take_resource": say("Take a resource from another player."),
        "pay_per_dome": say("Pay {amount} for each of your domes.", amount=amount),
        "gain_per_dome": say("Collect {amount} for each of your domes.", amount=amount),
    }[card.effect]


def rents(deed: Space) -> list[tuple[str, str]]:
    cases = say("Rent"), say("With the whole set"), say("With the set and a dome")
    return list(zip(cases, map(money, deed.printed.rents), strict=True))


def about(orbit: Orbit, space: Space) -> str:
    return {
        "warp_run": say("For {fare}, you may warp to a space ahead.", fare=money(orbit.warp_fare)),
        "gravity_loss": say(
            "Whoever lands here leaves a resource on the pile. Whoever passes takes the pile."
        ),
        "wild_times": say("Take a resource from another player."),
    }.get(space.kind) or say("Nothing happens here.")


def _holder(setup: Setup, holder: pb.Holder) -> object:
    if holder.pile:
        return say("the pile on {space}", space=name(setup, holder.pile))
    return Who(holder.seat) if holder.seat else say("the bank")


def _offer(terms: pb.ResourceOffer) -> str:
    who, price = Who(terms.seat), money(terms.price)
    if terms.limit > 1:
        return say(
            "{who} may buy up to {limit} resources at {price} each.",
            who=who,
            limit=terms.limit,
            price=price,
        )
    return say("{who} may buy a resource for {price}.", who=who, price=price)


def describe(setup: Setup, fact: Message) -> str:
    who = Who(getattr(fact, "seat", 0))
    match fact:
        case pb.DomeBuilt():
            size, cost = SIZE_NAMES[fact.size], _resources(fact.resources)
            return say(
                "{who} {:builds|build} a {size} dome with {cost}.", who=who, size=size, cost=cost
            )
        case MatchEnded() if fact.ending == ENDING_ROUND_LIMIT:
            return say("The last round is over. Domes count first, then resources, then wealth.")
        case pb.ResourcesOffered():
            return _offer(fact.offer)
        case pb.ResourcesBought(count=0):
            return say("{who} {:buys|buy} no resource.", who=who)
        case pb.ResourcesBought():
            bought, price = _resources(fact.count), money(fact.paid)
            return say(
                "{who} {:buys|buy} {resources} for {price}.", who=who, resources=bought, price=price
            )
        case pb.ResourceOfferSkipped():
            return say("{who} cannot pay for a resource.", who=who)
        case pb.ResourcesMoved():
            ends = {"giver": _holder(setup, fact.giver), "taker": _holder(setup, fact.taker)}
            return say(
                "{number:# resource goes|# resources go} from {giver} to {taker}.",
                number=fact.count,
                **ends,
            )
        case pb.ResourceOrdered(order=order):
            return say(
                "{who} must buy a resource for {taker}.",
                who=Who(order.payer),
                taker=_holder(setup, order.taker),
            )
        case pb.ResourceDelivered():
            return say("The resource goes to {taker}.", taker=_holder(setup, fact.taker))
        case pb.NobodyPicked():
            return say("{who} {:takes|take} no resource.", who=who)
        case pb.Warped():
            return say("{who} {:pays|pay} {fare} to warp.", who=who, fare=money(fact.paid))
        case pb.Stayed():
            return say("{who} {:does|do} not warp.", who=who)
        case pb.DeedSold():
            deed, amount = name(setup, fact.space), money(fact.received)
            return say(
                "{who} {:sells|sell} {deed} to the bank for {amount}.",
                who=who,
                deed=deed,
                amount=amount,
            )
    return shared.describe(setup, fact)


def explain(setup: Setup, fact: Message) -> list[Step]:
    match fact:
        case pb.DeedSold():
            sale = {
                "price": money(setup.board.spaces[fact.space].price),
                "total": money(fact.received),
            }
            return [Step("SPC-61", say("Half the price of {price} is {total}.", **sale))]
        case pb.ResourcesBought() if fact.count > 1:
            sale = {"each": money(fact.paid // fact.count), "total": money(fact.paid)}
            return [
                Step(
                    "SPC-36",
                    say(
                        "{number} resources at {each} each make {total}.", number=fact.count, **sale
                    ),
                )
            ]
    return shared.explain(setup, fact)


def question(position: Position, seat: int, kind: str) -> Question:
    who, orbit = Who(seat), position.board
    match kind:
        case "half_price":
            deed, price = deeds.on_offer(position).name, money(properties.bargain(position))
            offer = say("{deed} is for sale at half price: {price}.", deed=deed, price=price)
            return questions.sale(position, seat, offer)
        case "resource":
            text = _offer(position.state.resource_offers[0])
        case "warp":
            text = say(
                "For {fare}, {who} may warp to a space ahead.", fare=money(orbit.warp_fare), who=who
            )
        case "wild" if wild_times.holders(position, position.state.common.turn.seat):
            return Question(say("{who} may take a resource from another player.", who=who))
        case "wild":
            words = "Nobody else has a resource, so {who} may pick someone to pay {price} for one."
            return Question(say(words, who=who, price=money(orbit.resource_price)))
        case _:
            return questions.question(position, seat, kind)
    return Question(sentences(text, questions.purse(position, seat)))


def action(position: Position, seat: int, command: Message) -> Action:
    is_bargain = position.state.common.decision.kind == "half_price"
    if isinstance(command, pb.BuyResources) and command.count:
        price = money(command.count * position.state.resource_offers[0].price)
        return Action(
            say("Buy {resources} for {price}", resources=_resources(command.count), price=price)
        )
    return questions.action(
        position, seat, command, label, properties.bargain(position) if is_bargain else 0
    )


def label(setup: Setup, command: Message) -> str:
    match command:
        case pb.BuildDome():
            cost = _resources(setup.board.dome_costs[command.size])
            return say("Build a {size} dome with {cost}", size=SIZE_NAMES[command.size], cost=cost)
        case pb.BuyResources(count=0):
            return say("Buy no resource")
        case pb.BuyResources():
            return say("Buy {resources}", resources=_resources(command.count))
        case pb.PickSeat():
            return say("Get a resource from {who}", who=Who(command.seat))
        case pb.PickNobody():
            return say("Take no resource")
        case pb.Warp():
            return say(
                "Warp to {space} for {fare}",
                space=name(setup, command.space),
                fare=money(setup.board.warp_fare),
            )
        case pb.Stay():
            return say("Stay here")
        case pb.SellDeed():
            price = money(properties.half_price(setup, command.space))
            return say("Sell {deed} for {price}", deed=name(setup, command.space), price=price)
    return shared.label(setup, command)
