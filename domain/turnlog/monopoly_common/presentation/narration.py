"""The shared facts and commands in words."""

from collections.abc import Sequence

from google.protobuf.message import Message

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.engine import Step, count, listing
from turnlog.monopoly_common.model.position import Setup, money
from turnlog.monopoly_common.model.spaces import Card

DECK_NAMES = {pb.DECK_CHANCE: "Chance", pb.DECK_COMMUNITY_CHEST: "Community Chest"}
LISTED = {"listed": "The listed amount is {total}."}

_PURPOSES = {
    pb.PURPOSE_FIRST_SEAT: " to see who starts",
    pb.PURPOSE_JAIL: " in jail",
    pb.PURPOSE_RENT: " to fix the rent",
}
_REASONS = {
    pb.REASON_SALARY: "as salary",
    pb.REASON_RENT: "in rent for {space}",
    pb.REASON_TAX: "for {space}",
    pb.REASON_CARD: "for the card",
    pb.REASON_FINE: "to leave jail",
    pb.REASON_INTEREST: "in interest on {space}",
    pb.REASON_POT: "for landing on {space}",
    pb.REASON_RESOURCE: "for a resource",
    pb.REASON_PRIZE: "for rolling double ones",
}
_CLOSURES = {
    pb.CLOSURE_WITHDRAWN: "is withdrawn",
    pb.CLOSURE_REJECTED: "is rejected",
    pb.CLOSURE_STALE: "lapses, because something in it has changed",
    pb.CLOSURE_PARTY_LEFT: "lapses, because one of its seats has left",
    pb.CLOSURE_EXPIRED: "lapses unanswered",
}
_ENDINGS = {
    pb.ENDING_LAST_SEAT: "No other seat is left",
    pb.ENDING_ROUND_LIMIT: "The last round is over",
    pb.ENDING_GOAL: "The race to GO is over",
}
_LABELS: dict[type[Message], str] = {
    pb.Roll: "Roll the dice",
    pb.EndTurn: "End your turn",
    pb.Buy: "Buy the deed",
    pb.Decline: "Decline the deed",
    pb.PassAuction: "Pass",
    pb.ClaimRent: "Claim the rent",
    pb.WaiveRent: "Waive the rent",
    pb.DeclareBankruptcy: "Declare bankruptcy",
}


def name(setup: Setup, space: int) -> str:
    return setup.board.names[space]


def names(setup: Setup, spaces: Sequence[int]) -> str:
    return listing(name(setup, space) for space in spaces)


def seats(numbers: Sequence[int]) -> str:
    return f"{'seats' if len(numbers) > 1 else 'seat'} {listing(numbers)}"


def goods(setup: Setup, things: pb.Goods) -> str:
    items = [name(setup, deed) for deed in things.deeds]
    items += [f"the {DECK_NAMES[deck]} jail card" for deck in things.jail_cards]
    items += [count(things.resources, "resource")] if things.resources else []
    items += [money(things.cash)] if things.cash else []
    return listing(items) or "nothing"


def terms(setup: Setup, offer: pb.Offer | pb.MakeOffer) -> str:
    return f"{goods(setup, offer.give)} for {goods(setup, offer.take)}"


def proposal(setup: Setup, offer: pb.Offer | pb.MakeOffer) -> str:
    """The terms, and what the sender means to redeem."""
    return terms(setup, offer) + redeeming(setup, offer.redeem)


def transfer(setup: Setup, verb: str, due: pb.Payment) -> str:
    def party(seat: int) -> str:
        return f"seat {seat}" if seat else "the pot" if due.pot else "the bank"

    reason = _REASONS[due.reason].format(space=name(setup, due.space))
    return f"{party(due.payer).capitalize()} {verb} {party(due.payee)} {money(due.amount)} {reason}"


def owing(setup: Setup, debt: pb.Debt) -> str:
    return " ".join(f"{transfer(setup, 'owes', due)}." for due in debt.payments)


def _kind_name(setup: Setup, kind: str) -> str:
    """The name that all the spaces of a kind share, or else the kind's own."""
    printed = {space.name for space in setup.board.spaces if space.kind == kind}
    return printed.pop() if len(printed) == 1 else kind.replace("_", " ")


def card_effect(setup: Setup, card: Card) -> str:
    printed, amount = card.printed, money(card.printed.amount)
    return {
        "advance": f"Advance to {name(setup, printed.space)}.",
        "advance_to_next": f"Advance to the next {_kind_name(setup, card.next_kind)}.",
        "move_forward": f"Move forward {count(printed.count, 'space')}.",
        "move_back": f"Move back {count(printed.count, 'space')}.",
        "go_to_jail": "Go to jail.",
        "jail_card": "Keep this card to leave jail.",
        "gain": f"Collect {amount}.",
        "pay": f"Pay {amount}.",
        "collect_from_each": f"Collect {amount} from each other seat.",
        "pay_each": f"Pay each other seat {amount}.",
    }.get(card.effect) or setup.board.variant.tell_card(card)


def describe(setup: Setup, fact: Message) -> str:
    return _turn_fact(setup, fact) or _money_fact(setup, fact) or _dealing_fact(setup, fact)


def _turn_fact(setup: Setup, fact: Message) -> str:
    match fact:
        case pb.TableSet():
            return f"Each of the {fact.seats} seats starts on GO with {money(fact.cash)}."
        case pb.DeckShuffled():
            return f"The {DECK_NAMES[fact.deck]} cards are shuffled."
        case pb.TurnStarted():
            return f"Seat {fact.seat} begins its turn in round {fact.round}."
        case pb.TurnEnded():
            return f"Seat {fact.seat}'s turn ends."
        case pb.DiceRolled():
            return f"Seat {fact.seat} rolls {listing(fact.faces)}{_PURPOSES.get(fact.purpose, '')}."
        case pb.Moved():
            way = f"{'back ' if fact.backward else ''}{count(len(fact.path), 'space')}"
            stop = setup.board.spaces[fact.path[-1]]
            visit = ", just visiting" if stop.kind == "jail" else ""
            return f"Seat {fact.seat} moves {way} to {stop.name}{visit}."
        case pb.CardDrawn():
            card = setup.board.decks[fact.deck][fact.card - 1]
            small_print = setup.board.variant.tell_small_print(card)
            told = f"{card.printed.text} {card_effect(setup, card)} {small_print}".strip()
            return f'Seat {fact.seat} draws from {DECK_NAMES[fact.deck]}: "{told}"'
        case pb.JailCardReturned():
            return f"Seat {fact.seat} puts its jail card back under {DECK_NAMES[fact.deck]}."
        case pb.Jailed():
            return f"Seat {fact.seat} goes to jail."
        case pb.JailRollFailed():
            return f"Seat {fact.seat} has no double on attempt {fact.attempt}."
        case pb.Released():
            return f"Seat {fact.seat} leaves jail."
        case pb.MatchEnded():
            verb = "share the win" if len(fact.winners) > 1 else "wins"
            return f"{_ENDINGS[fact.ending]}: {seats(fact.winners)} {verb}."
    return ""


def _money_fact(setup: Setup, fact: Message) -> str:
    match fact:
        case pb.Paid():
            return f"{transfer(setup, 'pays', fact.payment)}."
        case pb.DebtIncurred():
            return owing(setup, fact.debt)
        case pb.DebtCleared():
            return f"Seat {fact.seat} has paid its debt."
        case pb.RentFixed():
            return f"{transfer(setup, 'must pay', fact.payment)}, if asked."
        case pb.RentAnswered():
            return f"Seat {fact.seat} {'claims' if fact.claimed else 'does not claim'} the rent."
        case pb.WentBankrupt():
            taker = f"Seat {fact.creditor}" if fact.creditor else "The bank"
            return f"Seat {fact.seat} is bankrupt. {taker} gets {goods(setup, fact.goods)}."
    return ""


def _dealing_fact(setup: Setup, fact: Message) -> str:
    match fact:
        case pb.DeedBought():
            return f"Seat {fact.seat} buys {name(setup, fact.space)} for {money(fact.paid)}."
        case pb.DeedDeclined():
            return f"Seat {fact.seat} declines {name(setup, fact.space)}."
        case pb.AuctionOpened():
            lot = name(setup, fact.space) if fact.space else "The building"
            return f"{lot} is auctioned among {seats(fact.bidders)}."
        case pb.BidPlaced():
            return f"Seat {fact.seat} bids {bid_terms(setup, fact)}."
        case pb.BidderPassed():
            return f"Seat {fact.seat} passes."
        case pb.AuctionClosed():
            return f"Seat {fact.winner} wins the auction." if fact.winner else "Nobody has bid."
        case pb.OfferMade():
            offer = fact.offer
            parties = f"Seat {offer.sender} offers seat {offer.recipient}"
            return f"{parties} {proposal(setup, offer)} (offer {offer.id})."
        case pb.OfferClosed():
            return f"Offer {fact.id} {_CLOSURES[fact.closure]}."
        case pb.Traded():
            offer = fact.offer
            parties = f"Seat {offer.sender} trades with seat {offer.recipient}"
            return f"{parties}: {terms(setup, offer)}."
    return ""


def bid_terms(setup: Setup, bid: pb.Bid | pb.BidPlaced) -> str:
    return money(bid.amount) + (f" to build on {name(setup, bid.street)}" if bid.street else "")


def explain(setup: Setup, fact: Message) -> list[Step]:
    match fact:
        case pb.Paid() | pb.RentFixed():
            payments = [fact.payment]
        case pb.DebtIncurred():
            payments = list(fact.debt.payments)
        case _:
            return []
    sentences = setup.board.variant.working
    return [
        Step(term.rule, sentences[term.basis].format(figure=term.figure, total=money(term.total)))
        for due in payments
        for term in due.working
    ]


def redeeming(setup: Setup, deeds: Sequence[int]) -> str:
    return f", redeeming {names(setup, deeds)}" if deeds else ""


def label(setup: Setup, command: Message) -> str:
    match command:
        case pb.PayFine():
            return f"Pay {money(setup.board.jail_fine)} to leave jail"
        case pb.UseJailCard():
            return f"Use your {DECK_NAMES[command.deck]} jail card"
        case pb.Bid():
            return f"Bid {bid_terms(setup, command)}"
        case pb.MakeOffer():
            return f"Offer seat {command.recipient} {proposal(setup, command)}"
        case pb.AcceptOffer():
            return f"Accept offer {command.id}{redeeming(setup, command.redeem)}"
        case pb.RejectOffer():
            return f"Reject offer {command.id}"
        case pb.WithdrawOffer():
            return f"Withdraw offer {command.id}"
    return _LABELS[type(command)]
