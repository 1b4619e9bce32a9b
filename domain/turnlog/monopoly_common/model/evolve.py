"""How each shared fact changes the shared state."""

from collections.abc import Callable
from typing import Any

from google.protobuf.message import Message

from turnlog.deeds.v1 import deeds_pb2 as pb


def evolve(common: pb.Common, fact: Message) -> None:
    if step := _STEPS.get(type(fact)):
        step(common, fact)


def _table_set(common: pb.Common, fact: pb.TableSet) -> None:
    common.players.extend(pb.Player(cash=fact.cash) for _ in range(fact.seats))
    common.owners.extend([0] * fact.spaces)


def _deck_shuffled(common: pb.Common, fact: pb.DeckShuffled) -> None:
    deck = common.decks[fact.deck - 1] if len(common.decks) >= fact.deck else common.decks.add()
    deck.cards[:] = fact.cards
    if fact.HasField("unseen"):
        deck.unseen = fact.unseen


def _turn_started(common: pb.Common, fact: pb.TurnStarted) -> None:
    common.first_seat = common.first_seat or fact.seat
    turn = common.turn
    turn.Clear()
    turn.seat, turn.round = fact.seat, fact.round
    for player in common.players:
        player.offers_made = 0
    for offer in common.offers:
        offer.last_turn = offer.recipient == fact.seat


def _turn_ended(common: pb.Common, fact: pb.TurnEnded) -> None:
    common.turn.ended = True
    common.turn.extra_roll = False


def _decision_opened(common: pb.Common, fact: pb.DecisionOpened) -> None:
    decision = common.decision
    decision.seat, decision.kind = fact.seat, fact.kind
    decision.number += 1


def _dice_rolled(common: pb.Common, fact: pb.DiceRolled) -> None:
    if fact.purpose in (pb.PURPOSE_MOVE, pb.PURPOSE_JAIL):
        turn, faces = common.turn, fact.faces[:]
        turn.dice[:] = faces
        turn.extra_roll = fact.purpose == pb.PURPOSE_MOVE and faces[0] == faces[1]
        turn.doubles += turn.extra_roll


def _moved(common: pb.Common, fact: pb.Moved) -> None:
    common.players[fact.seat - 1].space = fact.path[-1]


def _paid(common: pb.Common, fact: pb.Paid) -> None:
    payment = fact.payment
    if payment.payer:
        common.players[payment.payer - 1].cash -= payment.amount
    if payment.payee:
        common.players[payment.payee - 1].cash += payment.amount


def _debt_incurred(common: pb.Common, fact: pb.DebtIncurred) -> None:
    common.debts.insert(0 if fact.urgent else len(common.debts), fact.debt)


def _debt_cleared(common: pb.Common, fact: pb.DebtCleared) -> None:
    del common.debts[0]


def _card_drawn(common: pb.Common, fact: pb.CardDrawn) -> None:
    deck = common.decks[fact.deck - 1]
    cards = deck.cards
    cards.remove(fact.card)
    if deck.unseen > 0:
        deck.unseen -= 1
    if fact.kept:
        common.players[fact.seat - 1].jail_cards.append(fact.deck)
    else:
        cards.append(fact.card)


def _jail_card_returned(common: pb.Common, fact: pb.JailCardReturned) -> None:
    common.players[fact.seat - 1].jail_cards.remove(fact.deck)
    common.decks[fact.deck - 1].cards.append(fact.card)


def _jailed(common: pb.Common, fact: pb.Jailed) -> None:
    player = common.players[fact.seat - 1]
    player.space, player.jailed = fact.space, True
    common.turn.extra_roll = False


def _jail_roll_failed(common: pb.Common, fact: pb.JailRollFailed) -> None:
    common.players[fact.seat - 1].failed_rolls = fact.attempt


def _released(common: pb.Common, fact: pb.Released) -> None:
    player = common.players[fact.seat - 1]
    player.jailed, player.failed_rolls = False, 0


def _deed_bought(common: pb.Common, fact: pb.DeedBought) -> None:
    common.players[fact.seat - 1].cash -= fact.paid
    common.owners[fact.space] = fact.seat


def _auction_opened(common: pb.Common, fact: pb.AuctionOpened) -> None:
    common.auction.space = fact.space
    common.auction.bidders.extend(fact.bidders)


def _bid_placed(common: pb.Common, fact: pb.BidPlaced) -> None:
    auction = common.auction
    auction.high_bidder, auction.high_bid, auction.street = fact.seat, fact.amount, fact.street
    auction.bidders.remove(fact.seat)
    auction.bidders.append(fact.seat)


def _bidder_passed(common: pb.Common, fact: pb.BidderPassed) -> None:
    common.auction.bidders.remove(fact.seat)


def _auction_closed(common: pb.Common, fact: pb.AuctionClosed) -> None:
    common.ClearField("auction")


def _rent_fixed(common: pb.Common, fact: pb.RentFixed) -> None:
    common.rent_due.CopyFrom(fact.payment)


def _rent_answered(common: pb.Common, fact: pb.RentAnswered) -> None:
    common.ClearField("rent_due")


def _offer_made(common: pb.Common, fact: pb.OfferMade) -> None:
    common.offers.append(fact.offer)
    common.last_offer_id = fact.offer.id
    common.players[fact.offer.sender - 1].offers_made += 1


def _offer_closed(common: pb.Common, fact: pb.OfferClosed) -> None:
    _drop_offer(common, fact.id)


def _traded(common: pb.Common, fact: pb.Traded) -> None:
    offer = fact.offer
    _hand_over(common, offer.give, offer.sender, offer.recipient)
    _hand_over(common, offer.take, offer.recipient, offer.sender)
    _drop_offer(common, offer.id)


def _went_bankrupt(common: pb.Common, fact: pb.WentBankrupt) -> None:
    _hand_over(common, fact.goods, fact.seat, fact.creditor)
    player = common.players[fact.seat - 1]
    player.bankruptcy = 1 + max(other.bankruptcy for other in common.players)
    player.jailed, player.failed_rolls = False, 0
    for index in reversed(range(len(common.debts))):
        if any(fact.seat in (due.payer, due.payee) for due in common.debts[index].payments):
            del common.debts[index]


def _match_ended(common: pb.Common, fact: pb.MatchEnded) -> None:
    common.ending = fact.ending
    common.winners.extend(fact.winners)
    for unfinished in ("decision", "debts", "rent_due", "auction", "offers"):
        common.ClearField(unfinished)


def _drop_offer(common: pb.Common, offer_id: int) -> None:
    del common.offers[[offer.id for offer in common.offers].index(offer_id)]


def _hand_over(common: pb.Common, goods: pb.Goods, giver: int, taker: int) -> None:
    giving = common.players[giver - 1]
    taking = common.players[taker - 1] if taker else pb.Player()
    giving.cash -= goods.cash
    taking.cash += goods.cash
    giving.resources -= goods.resources
    taking.resources += goods.resources
    for deck in goods.jail_cards:
        giving.jail_cards.remove(deck)
        taking.jail_cards.append(deck)
    for deed in goods.deeds:
        common.owners[deed] = taker


_STEPS: dict[type[Message], Callable[[pb.Common, Any], None]] = {
    pb.TableSet: _table_set,
    pb.DeckShuffled: _deck_shuffled,
    pb.TurnStarted: _turn_started,
    pb.TurnEnded: _turn_ended,
    pb.DecisionOpened: _decision_opened,
    pb.DiceRolled: _dice_rolled,
    pb.Moved: _moved,
    pb.Paid: _paid,
    pb.DebtIncurred: _debt_incurred,
    pb.DebtCleared: _debt_cleared,
    pb.CardDrawn: _card_drawn,
    pb.JailCardReturned: _jail_card_returned,
    pb.Jailed: _jailed,
    pb.JailRollFailed: _jail_roll_failed,
    pb.Released: _released,
    pb.DeedBought: _deed_bought,
    pb.AuctionOpened: _auction_opened,
    pb.BidPlaced: _bid_placed,
    pb.BidderPassed: _bidder_passed,
    pb.AuctionClosed: _auction_closed,
    pb.RentFixed: _rent_fixed,
    pb.RentAnswered: _rent_answered,
    pb.OfferMade: _offer_made,
    pb.OfferClosed: _offer_closed,
    pb.Traded: _traded,
    pb.WentBankrupt: _went_bankrupt,
    pb.MatchEnded: _match_ended,
}
