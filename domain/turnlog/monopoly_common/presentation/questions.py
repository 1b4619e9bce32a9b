"""The shared decisions and their answers, as they are put to a player."""

from collections.abc import Callable
from typing import Any

from google.protobuf.message import Message

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.engine import Action, Question, Who, count, say, sentences
from turnlog.monopoly_common.model.position import Position, money, player
from turnlog.monopoly_common.model.track import JAIL_ROLLS
from turnlog.monopoly_common.presentation import narration
from turnlog.monopoly_common.presentation.cards import offer_card, space_card
from turnlog.monopoly_common.presentation.names import bid_terms, goods, name, redeeming
from turnlog.monopoly_common.rules import deeds
from turnlog.monopoly_common.rules.payments import liquid_value
from turnlog.monopoly_common.rules.turns import DOUBLES_TO_JAIL


def purse(position: Position, seat: int) -> str:
    return say("{who} {:has|have} {cash}.", who=Who(seat), cash=money(player(position, seat).cash))


def sale(position: Position, seat: int, offer: str) -> Question:
    card = space_card(position.board, deeds.on_offer(position).number)
    return Question(sentences(offer, purse(position, seat)), card)


def auction(position: Position, seat: int, lot: str) -> Question:
    bidding = position.state.common.auction
    high = say("Nobody has bid yet.")
    if bidding.high_bidder:
        bid = bid_terms(position, bidding.high_bid, bidding.street)
        high = say("{who} {:has|have} bid {bid}.", who=Who(bidding.high_bidder), bid=bid)
    text = sentences(say("{lot} is up for auction.", lot=lot), high, purse(position, seat))
    return Question(text, space_card(position.board, bidding.space) if bidding.space else None)


def question(position: Position, seat: int, kind: str) -> Question:
    common, own, who = position.state.common, player(position, seat), Who(seat)
    match kind:
        case "start" if own.jailed:
            tries = count(JAIL_ROLLS - own.failed_rolls, "try", "tries")
            words = "{who} {:is|are} in jail, with {tries} left to roll a double."
            return Question(say(words, who=who, tries=tries))
        case "start":
            return Question(say("It is {who:#'s|your} turn to roll.", who=who))
        case "extra_roll" if common.turn.doubles == DOUBLES_TO_JAIL - 1:
            return Question(say("{who} must roll again, and a third double means jail.", who=who))
        case "extra_roll":
            return Question(say("After that double, {who} must roll again.", who=who))
        case "buy":
            deed = deeds.on_offer(position)
            return sale(
                position,
                seat,
                say("{deed} is for sale at {price}.", deed=deed.name, price=money(deed.price)),
            )
        case "auction":
            return auction(position, seat, name(position, common.auction.space))
        case "rent":
            return Question(narration.rent_due(position, common.rent_due))
        case "debt":
            means = {"cash": money(own.cash), "means": money(liquid_value(position, seat))}
            raisable = say(
                "{who} {:has|have} {cash}, and can raise that to {means}.", who=who, **means
            )
            return Question(sentences(narration.owing(position, common.debts[0]), raisable))
    return Question(say("{who} may still build or trade before ending the turn.", who=who))


def action(
    position: Position,
    seat: int,
    command: Message,
    label: Callable[[Any, Message], str],
    price: int = 0,
) -> Action:
    """`label` is the game's own. `price` is that of the deed on offer, if it is not as printed."""
    match command:
        case pb.Buy():
            deed = deeds.on_offer(position)
            return Action(
                say("Buy {deed} for {price}", deed=deed.name, price=money(price or deed.price))
            )
        case pb.Decline():
            return Action(say("Decline {deed}", deed=deeds.on_offer(position).name))
        case pb.ClaimRent():
            return Action(
                say("Claim the rent of {rent}", rent=money(position.state.common.rent_due.amount))
            )
        case pb.DeclareBankruptcy():
            sure = say(
                "You will lose all that you own, and be out of the match. Declare bankruptcy?"
            )
            return Action(label(position, command), confirmation=sure)
        case pb.AcceptOffer() | pb.RejectOffer() | pb.WithdrawOffer():
            [offer] = [each for each in position.state.common.offers if each.id == command.id]
            return _on_offer(position, offer, command)
    return Action(label(position, command))


def _on_offer(position: Position, offer: pb.Offer, command: Message) -> Action:
    if isinstance(command, pb.RejectOffer):
        return Action(say("Reject {who:#'s|your} offer", who=Who(offer.sender)))
    if isinstance(command, pb.AcceptOffer):
        terms = {"give": goods(position, offer.give), "take": goods(position, offer.take)}
        accept = say("Accept {give} from {who}, for {take}", who=Who(offer.sender), **terms)
        return Action(redeeming(position, accept, command.redeem), offer_card(position, offer))
    return Action(
        say("Withdraw your offer to {who}", who=Who(offer.recipient)), offer_card(position, offer)
    )
