"""The things on the table, and their terms, in words."""

from collections.abc import Sequence

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.engine import Who, count, listing, say
from turnlog.monopoly_common.model.position import Setup, money
from turnlog.monopoly_common.model.spaces import Card

DECK_NAMES = {pb.DECK_CHANCE: say("Chance"), pb.DECK_COMMUNITY_CHEST: say("Community Chest")}


def name(setup: Setup, space: int) -> str:
    return setup.board.names[space]


def names(setup: Setup, spaces: Sequence[int]) -> str:
    return listing(name(setup, space) for space in spaces)


def seats(numbers: Sequence[int]) -> str:
    return listing(map(Who, numbers))


def goods(setup: Setup, things: pb.Goods) -> str:
    items = [name(setup, deed) for deed in things.deeds]
    items += [say("the {deck} jail card", deck=DECK_NAMES[deck]) for deck in things.jail_cards]
    items += [count(things.resources, "resource")] if things.resources else []
    items += [money(things.cash)] if things.cash else []
    return listing(items) if items else say("nothing")


def terms(setup: Setup, offer: pb.Offer | pb.MakeOffer) -> str:
    return say("{give} for {take}", give=goods(setup, offer.give), take=goods(setup, offer.take))


def redeeming(setup: Setup, act: str, deeds: Sequence[int]) -> str:
    return say("{act}, redeeming {deeds}", act=act, deeds=names(setup, deeds)) if deeds else act


def proposal(setup: Setup, offer: pb.Offer | pb.MakeOffer) -> str:
    """The terms, and what the sender means to redeem."""
    return redeeming(setup, terms(setup, offer), offer.redeem)


def bid_terms(setup: Setup, amount: int, street: int) -> str:
    if not street:
        return money(amount)
    return say("{amount} to build on {street}", amount=money(amount), street=name(setup, street))


def payment(setup: Setup, due: pb.Payment) -> dict[str, object]:
    """The values of a sentence about it. `payer` picks the form of a verb, whoever it is."""

    def party(seat: int) -> object:
        return Who(seat) if seat else say("the pot") if due.pot else say("the bank")

    space = name(setup, due.space)
    reason = {
        pb.REASON_SALARY: say("as salary"),
        pb.REASON_CARD: say("for the card"),
        pb.REASON_FINE: say("to leave jail"),
        pb.REASON_RESOURCE: say("for a resource"),
        pb.REASON_PRIZE: say("for rolling double ones"),
    }.get(due.reason) or _reason_at(due, space)
    payer, payee = listing([party(due.payer)]), party(due.payee)
    return {"payer": payer, "payee": payee, "amount": money(due.amount), "reason": reason}


def _reason_at(due: pb.Payment, space: str) -> str:
    match due.reason:
        case pb.REASON_RENT:
            return say("in rent for {space}", space=space)
        case pb.REASON_INTEREST:
            return say("in interest on {space}", space=space)
        case pb.REASON_POT:
            return say("for landing on {space}", space=space)
    return say("for {space}", space=space)


def _kind_name(setup: Setup, kind: str) -> str:
    """The name that all the spaces of a kind share, or else the kind's own."""
    printed = {space.name for space in setup.board.spaces if space.kind == kind}
    known = {"railroad": say("railroad"), "utility": say("utility")}
    return printed.pop() if len(printed) == 1 else known.get(kind, kind.replace("_", " "))


def card_effect(setup: Setup, card: Card) -> str:
    printed, amount = card.printed, money(card.printed.amount)
    match card.effect:
        case "advance":
            return say("Advance to {space}.", space=name(setup, printed.space))
        case "advance_to_next":
            return say("Advance to the next {kind}.", kind=_kind_name(setup, card.next_kind))
        case "move_forward":
            return say("Move forward {spaces}.", spaces=count(printed.count, "space"))
        case "move_back":
            return say("Move back {spaces}.", spaces=count(printed.count, "space"))
        case "go_to_jail":
            return say("Go to jail.")
        case "jail_card":
            return say("Keep this card to leave jail.")
        case "gain":
            return say("Collect {amount}.", amount=amount)
        case "pay":
            return say("Pay {amount}.", amount=amount)
        case "collect_from_each":
            return say("Collect {amount} from each other player.", amount=amount)
        case "pay_each":
            return say("Pay each other player {amount}.", amount=amount)
    return setup.board.variant.tell_card(card)
