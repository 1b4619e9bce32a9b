"""Offering a trade, and accepting, rejecting or withdrawing it."""

from collections.abc import Mapping, Sequence

from google.protobuf.message import Message

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.engine import Refusal, Who, copy_of, count, say
from turnlog.monopoly_common.model.position import (
    HUGE,
    Position,
    Table,
    contenders,
    money,
    owned_deed,
    player,
)
from turnlog.monopoly_common.model.variant import Handler
from turnlog.monopoly_common.rules import offers
from turnlog.monopoly_common.rules.payments import liquid_value, open_debt
from turnlog.monopoly_common.trading.liabilities import liabilities

OFFERS_A_TURN = 5


def make_offer(table: Table, seat: int, command: pb.MakeOffer) -> None:
    table.emit(table.board.cite.offer_form, pb.OfferMade(offer=checked_offer(table, seat, command)))


def checked_offer(position: Position, seat: int, command: pb.MakeOffer) -> pb.Offer:
    cite, common = position.board.cite, position.state.common
    if any(offer.sender == seat for offer in common.offers):
        raise Refusal(cite.offer_life, "You already have an open offer. Withdraw it first.")
    if player(position, seat).offers_made >= OFFERS_A_TURN:
        raise Refusal(
            cite.offer_life,
            "You have made your {offers_a_turn} offers for this turn.",
            offers_a_turn=OFFERS_A_TURN,
        )
    offer = pb.Offer(
        id=common.last_offer_id + 1,
        sender=seat,
        recipient=command.recipient,
        give=command.give,
        take=command.take,
        redeem=command.redeem,
    )
    check_form(position, offer)
    _check_trade(position, offer, ())
    return offer


def accept(table: Table, seat: int, command: pb.AcceptOffer) -> None:
    offer, variant = copy_of(checked_acceptance(table, seat, command)), table.board.variant
    give, take = offer.give, offer.take
    table.emit(table.board.cite.trade, pb.Traded(offer=offer))
    offers.lapse_over(table, [*give.deeds, *take.deeds], [*give.jail_cards, *take.jail_cards])
    variant.pay_transfer_fees(table, offer.sender, take.deeds, offer.redeem)
    variant.pay_transfer_fees(table, seat, give.deeds, command.redeem)


def checked_acceptance(position: Position, seat: int, command: pb.AcceptOffer) -> pb.Offer:
    track, kind = position.board, position.state.common.decision.kind
    offer = _open_offer(position, command.id, seat, "recipient")
    if track.variant.questions[kind].holds_trades:
        message = "No trade can be completed until the open decision is over."
        raise Refusal(track.cite.trade_check, message)
    _check_redemptions(position, offer.give, command.redeem)
    _check_trade(position, offer, command.redeem)
    return offer


def reject(table: Table, seat: int, command: pb.RejectOffer) -> None:
    _open_offer(table, command.id, seat, "recipient")
    rejected = pb.OfferClosed(id=command.id, closure=pb.CLOSURE_REJECTED)
    table.emit(table.board.cite.offer_life, rejected)


def withdraw(table: Table, seat: int, command: pb.WithdrawOffer) -> None:
    _open_offer(table, command.id, seat, "sender")
    withdrawn = pb.OfferClosed(id=command.id, closure=pb.CLOSURE_WITHDRAWN)
    table.emit(table.board.cite.offer_life, withdrawn)


def _open_offer(position: Position, offer_id: int, seat: int, role: str) -> pb.Offer:
    cite = position.board.cite
    for offer in position.state.common.offers:
        if offer.id == offer_id:
            if getattr(offer, role) != seat:
                who = say("sender") if role == "sender" else say("recipient")
                message = "You are not the {role} of offer {number}."
                raise Refusal(cite.offer_form, message, role=who, number=offer_id)
            return offer
    raise Refusal(cite.offer_life, "Offer {offer_id} is not open.", offer_id=offer_id)


def check_form(position: Position, offer: pb.Offer) -> None:
    """What stays true of an offer for as long as it is open."""
    rule = position.board.cite.offer_form
    if offer.recipient == offer.sender or offer.recipient not in contenders(position):
        raise Refusal(rule, "Make your offer to another seat that is still playing.")
    _check_goods(position, offer.sender, offer.give)
    _check_goods(position, offer.recipient, offer.take)
    things = [*offer.give.deeds, *offer.take.deeds, *offer.give.jail_cards, *offer.take.jail_cards]
    if not things and offer.give.resources == offer.take.resources:
        raise Refusal(rule, "A trade needs more than cash: there are no gifts of money or loans.")
    _check_redemptions(position, offer.take, offer.redeem)


def _check_goods(position: Position, giver: int, goods: pb.Goods) -> None:
    cite = position.board.cite
    if not (0 <= goods.cash <= HUGE and 0 <= goods.resources <= HUGE):
        raise Refusal(cite.offer_form, "An amount in a trade is from 0 to {huge}.", huge=HUGE)
    if goods.resources and not position.board.variant.has_resources:
        raise Refusal(cite.offer_form, "This game has no resources to trade.")
    if _repeats(goods.deeds) or _repeats(goods.jail_cards):
        raise Refusal(cite.offer_form, "List each deed and card once.")
    for deed in goods.deeds:
        owned_deed(position, giver, deed, cite.trade_check)
    if not set(goods.jail_cards) <= set(player(position, giver).jail_cards):
        raise Refusal(cite.trade_check, "{who} {:does|do} not hold that jail card.", who=Who(giver))


def _check_redemptions(position: Position, incoming: pb.Goods, redeem: Sequence[int]) -> None:
    is_mortgaged = position.board.variant.is_mortgaged
    if _repeats(redeem) or not all(
        d in incoming.deeds and is_mortgaged(position, d) for d in redeem
    ):
        message = "List for redeeming only mortgaged deeds that the trade brings you, once each."
        raise Refusal(position.board.cite.offer_form, message)


def _repeats(items: Sequence[int]) -> bool:
    return len(set(items)) < len(items)


def _check_trade(position: Position, offer: pb.Offer, recipient_redeems: Sequence[int]) -> None:
    """What may change while an offer is open, and so is checked again on acceptance."""
    for deed in [*offer.give.deeds, *offer.take.deeds]:
        position.board.variant.check_tradable(position, deed)
    new_owners = dict.fromkeys(offer.give.deeds, offer.recipient)
    new_owners |= dict.fromkeys(offer.take.deeds, offer.sender)
    for seat, gives, gets, redeem in (
        (offer.sender, offer.give, offer.take, offer.redeem),
        (offer.recipient, offer.take, offer.give, recipient_redeems),
    ):
        owed = liabilities(position, seat, new_owners, [*offer.redeem, *recipient_redeems])
        _check_side(position, seat, gives, gets, redeem, owed)


def _check_side(
    position: Position, seat: int, gives: pb.Goods, gets: pb.Goods, redeem: Sequence[int], owed: int
) -> None:
    track, own = position.board, player(position, seat)
    variant, rule = track.variant, track.cite.trade_check
    fees = variant.transfer_fees(position, gets.deeds, redeem)
    cost = gives.cash - gets.cash + fees
    who = Who(seat)
    if cost > own.cash:
        message = (
            "The trade costs {who} {cost}, with what the bank charges. {who} {:has|have} {cash}."
            if fees
            else "The trade costs {who} {cost}. {who} {:has|have} {cash}."
        )
        raise Refusal(rule, message, who=who, cost=money(cost), cash=money(own.cash))
    if gives.resources - gets.resources > own.resources:
        held = count(own.resources, "resource")
        raise Refusal(rule, "{who} {:has|have} {resources}: too few.", who=who, resources=held)
    if owed:
        left = liquid_value(position, seat) - cost
        left += sum(variant.raisable(position, deed) for deed in gets.deeds)
        left -= sum(variant.raisable(position, deed) for deed in gives.deeds)
        left += sum(track.spaces[deed].price // 2 for deed in redeem)
        if left < (debt := open_debt(position, seat)):
            message = "{who} {:owes|owe} {debt}, and could raise only {left} after this trade."
            raise Refusal(rule, message, who=who, debt=money(debt), left=money(left))
        if left < owed:
            message = (
                "{who} {:has|have} {owed} to pay, counting what is about to fall due, "
                "and could raise only {left} after this trade."
            )
            rule = track.cite.trade_debts or rule
            raise Refusal(rule, message, who=who, owed=money(owed), left=money(left))


COMMANDS: Mapping[type[Message], Handler] = {
    pb.MakeOffer: make_offer,
    pb.AcceptOffer: accept,
    pb.RejectOffer: reject,
    pb.WithdrawOffer: withdraw,
}
