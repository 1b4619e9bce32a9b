"""How a bot values deeds, and so what it bids, offers and accepts."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from random import Random

from google.protobuf.message import Message

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.monopoly_common.model.position import Position, contenders, deeds_of, passes, player
from turnlog.monopoly_common.rules import auction
from turnlog.monopoly_common.trading import trades

OFFER_CHANCE = 0.4
"""A bot has no memory, so chance keeps it from repeating a rejected offer every turn."""


@dataclass(frozen=True)
class Haggler:
    position: Position
    seat: int
    reserve: int
    """The cash that it likes to keep."""
    whole_group_percent: int
    """What a whole colour group is worth, as a share of its price."""
    resource_value: int = 0

    def deeds_gain(self, seat: int, gets: Collection[int], gives: Collection[int] = ()) -> int:
        """What these deeds, coming and going, add to the value of a seat's holdings."""
        track, owners = self.position.board, self.position.state.common.owners
        gain = 0
        for group in {track.group_of[deed] for deed in [*gets, *gives]}:
            before = [deed for deed in group if owners[deed] == seat]
            after = [d for d in group if d in gets or (d in before and d not in gives)]
            gain += self._value(after, group) - self._value(before, group)
        return gain

    def _value(self, held: list[int], group: tuple[int, ...]) -> int:
        track = self.position.board
        whole = len(held) == len(group) and track.spaces[group[0]].colour
        percent = self.whole_group_percent if whole else 80 + 20 * len(held)
        pledged = [deed for deed in held if track.variant.is_mortgaged(self.position, deed)]
        price = sum(track.spaces[deed].price for deed in held)
        return price * percent // 100 - track.variant.transfer_fees(self.position, pledged, pledged)

    def _gain(self, seat: int, gets: pb.Goods, gives: pb.Goods) -> int:
        cards = len(gets.jail_cards) - len(gives.jail_cards)
        return (
            self.deeds_gain(seat, gets.deeds, gives.deeds)
            + (gets.cash - gives.cash)
            + (gets.resources - gives.resources) * self.resource_value
            + cards * self.position.board.jail_fine // 2
        )

    def spare_cash(self, seat: int = 0) -> int:
        return player(self.position, seat or self.seat).cash - self.reserve

    def bid_up_to(self, value: int, street: int = 0) -> Message:
        """Raise in large steps, so that an auction between bots is short."""
        least = auction.least_bids(self.position, self.seat)[street]
        limit = min(value, self.spare_cash())
        if least > limit:
            return pb.PassAuction()
        return pb.Bid(amount=min(limit, max(value // 2, least + value // 8)), street=street)

    def bid_for_deed(self) -> Message:
        return self.bid_up_to(
            self.deeds_gain(self.seat, [self.position.state.common.auction.space])
        )

    def trade(self, rng: Random) -> Message | None:
        """An answer to an offer, or now and then an offer of its own."""
        common = self.position.state.common
        for offer in common.offers:
            if offer.recipient == self.seat:
                return self._answer(offer)
        has_offered = player(self.position, self.seat).offers_made
        if common.decision.kind != "end" or has_offered or rng.random() > OFFER_CHANCE:
            return None
        for _, proposal in sorted(self._proposals(), key=lambda scored: -scored[0]):
            if passes(trades.checked_offer, self.position, self.seat, proposal):
                return proposal
        return None

    def _answer(self, offer: pb.Offer) -> Message:
        own = self._gain(self.seat, offer.give, offer.take)
        theirs = self._gain(offer.sender, offer.take, offer.give)
        acceptance = pb.AcceptOffer(id=offer.id)
        is_fair = own > 0 and own * 4 >= theirs * 3
        can_spare = offer.take.cash - offer.give.cash <= max(0, self.spare_cash())
        if (
            is_fair
            and can_spare
            and passes(trades.checked_acceptance, self.position, self.seat, acceptance)
        ):
            return acceptance
        return pb.RejectOffer(id=offer.id)

    def _proposals(self) -> Iterator[tuple[int, pb.MakeOffer]]:
        """Trades that gather a group in one hand, with cash to split the gain evenly."""
        own = self._by_colour(self.seat)
        for other in contenders(self.position):
            theirs = self._by_colour(other) if other != self.seat else {}
            split = [colour for colour in own if colour in theirs]
            for wanted in split:
                take = theirs[wanted]
                for give in [[], *(own[colour] for colour in split if colour != wanted)]:
                    mine = self.deeds_gain(self.seat, take, give)
                    yours = self.deeds_gain(other, give, take)
                    cash = (mine - yours) // 2
                    payer = self.seat if cash > 0 else other
                    if mine + yours > 0 and abs(cash) <= max(0, self.spare_cash(payer)):
                        yield (
                            mine + yours,
                            pb.MakeOffer(
                                recipient=other,
                                give=pb.Goods(deeds=give, cash=max(0, cash)),
                                take=pb.Goods(deeds=take, cash=max(0, -cash)),
                            ),
                        )

    def _by_colour(self, seat: int) -> dict[str, list[int]]:
        held: dict[str, list[int]] = {}
        for deed in deeds_of(self.position, seat):
            if colour := self.position.board.spaces[deed].colour:
                held.setdefault(colour, []).append(deed)
        return held
