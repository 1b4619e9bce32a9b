"""The shared facts and commands in words."""

from google.protobuf.message import Message

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.engine import Step, Who, count, listing, say, sentences
from turnlog.engine.words import Text, template
from turnlog.monopoly_common.model.position import Setup, money
from turnlog.monopoly_common.presentation.names import (
    DECK_NAMES,
    bid_terms,
    card_effect,
    goods,
    name,
    payment,
    proposal,
    redeeming,
    seats,
    terms,
)

LISTED = {"listed": template("The listed amount is {total}.")}

_CLOSURES = {
    pb.CLOSURE_WITHDRAWN: say("is withdrawn"),
    pb.CLOSURE_REJECTED: say("is rejected"),
    pb.CLOSURE_STALE: say("lapses, because something in it has changed"),
    pb.CLOSURE_PARTY_LEFT: say("lapses, because one of its players has left"),
    pb.CLOSURE_EXPIRED: say("lapses unanswered"),
}
_ENDINGS = {
    pb.ENDING_LAST_SEAT: say("Nobody else is left."),
    pb.ENDING_GOAL: say("The race to GO is over."),
}
_LABELS: dict[type[Message], str] = {
    pb.Roll: say("Roll the dice"),
    pb.EndTurn: say("End your turn"),
    pb.Buy: say("Buy the deed"),
    pb.Decline: say("Decline the deed"),
    pb.PassAuction: say("Pass"),
    pb.ClaimRent: say("Claim the rent"),
    pb.WaiveRent: say("Waive the rent"),
    pb.DeclareBankruptcy: say("Declare bankruptcy"),
}


def owing(setup: Setup, debt: pb.Debt) -> str:
    words = "{payer} {:owes|owe} {payee} {amount} {reason}."
    return sentences(*(say(words, **payment(setup, due)) for due in debt.payments))


def rent_due(setup: Setup, due: pb.Payment) -> str:
    return say("{payer} must pay {payee} {amount} {reason}, if asked.", **payment(setup, due))


def describe(setup: Setup, fact: Message) -> str:
    who = Who(getattr(fact, "seat", 0))
    return (
        _turn_fact(setup, who, fact)
        or _money_fact(setup, who, fact)
        or _dealing_fact(setup, who, fact)
    )


def _turn_fact(setup: Setup, who: Who, fact: Message) -> str:
    match fact:
        case pb.TableSet():
            return say("Everyone starts on GO with {cash}.", cash=money(fact.cash))
        case pb.DeckShuffled():
            return say("The {deck} cards are shuffled.", deck=DECK_NAMES[fact.deck])
        case pb.TurnStarted():
            return say("Round {round}: it is {who:#'s|your} turn.", round=fact.round, who=who)
        case pb.TurnEnded():
            return say("{who:#'s|your} turn ends.", who=who)
        case pb.DiceRolled():
            return _roll(who, fact)
        case pb.Moved():
            return _move(setup, who, fact)
        case pb.CardDrawn():
            card, deck = setup.board.decks[fact.deck][fact.card - 1], DECK_NAMES[fact.deck]
            small_print = setup.board.variant.tell_small_print(card)
            told = sentences(card.printed.text, card_effect(setup, card), small_print)
            return say('{who} {:draws|draw} from {deck}: "{card}"', who=who, deck=deck, card=told)
        case pb.JailCardReturned():
            deck = DECK_NAMES[fact.deck]
            return say("{who} {:puts|put} the jail card back under {deck}.", who=who, deck=deck)
        case pb.Jailed():
            return say("{who} {:goes|go} to jail.", who=who)
        case pb.JailRollFailed():
            return say(
                "{who} {:has|have} no double on attempt {number}.", who=who, number=fact.attempt
            )
        case pb.Released():
            return say("{who} {:leaves|leave} jail.", who=who)
        case pb.MatchEnded():
            return _ENDINGS[fact.ending]
    return ""


def _roll(who: Who, rolled: pb.DiceRolled) -> str:
    values = {"who": who, "faces": listing(rolled.faces)}
    match rolled.purpose:
        case pb.PURPOSE_FIRST_SEAT:
            return say("{who} {:rolls|roll} {faces} to see who starts.", **values)
        case pb.PURPOSE_JAIL:
            return say("{who} {:rolls|roll} {faces} in jail.", **values)
        case pb.PURPOSE_RENT:
            return say("{who} {:rolls|roll} {faces} to fix the rent.", **values)
    return say("{who} {:rolls|roll} {faces}.", **values)


def _move(setup: Setup, who: Who, moved: pb.Moved) -> str:
    stop = setup.board.spaces[moved.path[-1]]
    place = say("{jail}, just visiting", jail=stop.name) if stop.kind == "jail" else stop.name
    values = {"who": who, "spaces": count(len(moved.path), "space"), "place": place}
    if moved.backward:
        return say("{who} {:moves|move} back {spaces} to {place}.", **values)
    return say("{who} {:moves|move} {spaces} to {place}.", **values)


def _money_fact(setup: Setup, who: Who, fact: Message) -> str:
    match fact:
        case pb.Paid():
            return say(
                "{payer} {:pays|pay} {payee} {amount} {reason}.", **payment(setup, fact.payment)
            )
        case pb.DebtIncurred():
            return owing(setup, fact.debt)
        case pb.DebtCleared():
            return say("{who} {:has|have} paid the debt.", who=who)
        case pb.RentFixed():
            return rent_due(setup, fact.payment)
        case pb.RentAnswered(claimed=True):
            return say("{who} {:claims|claim} the rent.", who=who)
        case pb.RentAnswered():
            return say("{who} {:does|do} not claim the rent.", who=who)
        case pb.WentBankrupt():
            taker = listing([Who(fact.creditor) if fact.creditor else say("the bank")])
            words = "{who} {:is|are} bankrupt. {taker} {:gets|get} {goods}."
            return say(words, who=who, taker=taker, goods=goods(setup, fact.goods))
    return ""


def _dealing_fact(setup: Setup, who: Who, fact: Message) -> str:
    match fact:
        case pb.DeedBought():
            deed, price = name(setup, fact.space), money(fact.paid)
            return say("{who} {:buys|buy} {deed} for {price}.", who=who, deed=deed, price=price)
        case pb.DeedDeclined():
            return say("{who} {:declines|decline} {deed}.", who=who, deed=name(setup, fact.space))
        case pb.AuctionOpened():
            lot = name(setup, fact.space) if fact.space else say("the building")
            return say("{lot} is auctioned among {bidders}.", lot=lot, bidders=seats(fact.bidders))
        case pb.BidPlaced():
            return say(
                "{who} {:bids|bid} {bid}.", who=who, bid=bid_terms(setup, fact.amount, fact.street)
            )
        case pb.BidderPassed():
            return say("{who} {:passes|pass}.", who=who)
        case pb.AuctionClosed(winner=0):
            return say("Nobody has bid.")
        case pb.AuctionClosed():
            return say("{who} {:wins|win} the auction.", who=Who(fact.winner))
        case pb.OfferMade(offer=offer):
            words = "{sender} {:offers|offer} {recipient} {terms} (offer {number})."
            return say(words, **_parties(offer), terms=proposal(setup, offer), number=offer.id)
        case pb.OfferClosed():
            return say("Offer {number} {closure}.", number=fact.id, closure=_CLOSURES[fact.closure])
        case pb.Traded(offer=offer):
            words = "{sender} {:trades|trade} with {recipient}: {terms}."
            return say(words, **_parties(offer), terms=terms(setup, offer))
    return ""


def _parties(offer: pb.Offer) -> dict[str, Who]:
    return {"sender": Who(offer.sender), "recipient": Who(offer.recipient)}


def worked(sentence: str, figure: int, total: int) -> str:
    """One of a variant's `working` sentences, with its numbers."""
    return Text.of(sentence, {"figure": figure, "total": money(total)})


def explain(setup: Setup, fact: Message) -> list[Step]:
    match fact:
        case pb.Paid() | pb.RentFixed():
            payments = [fact.payment]
        case pb.DebtIncurred():
            payments = list(fact.debt.payments)
        case _:
            return []
    working = setup.board.variant.working
    return [
        Step(term.rule, worked(working[term.basis], term.figure, term.total))
        for due in payments
        for term in due.working
    ]


def label(setup: Setup, command: Message) -> str:
    match command:
        case pb.PayFine():
            return say("Pay {fine} to leave jail", fine=money(setup.board.jail_fine))
        case pb.UseJailCard():
            return say("Use your {deck} jail card", deck=DECK_NAMES[command.deck])
        case pb.Bid():
            return say("Bid {bid}", bid=bid_terms(setup, command.amount, command.street))
        case pb.MakeOffer():
            return say(
                "Offer {who} {terms}", who=Who(command.recipient), terms=proposal(setup, command)
            )
        case pb.AcceptOffer():
            return redeeming(setup, say("Accept offer {number}", number=command.id), command.redeem)
        case pb.RejectOffer():
            return say("Reject offer {number}", number=command.id)
        case pb.WithdrawOffer():
            return say("Withdraw offer {number}", number=command.id)
    return _LABELS[type(command)]
