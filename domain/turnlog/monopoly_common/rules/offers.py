"""When an open trade offer lapses."""

from collections.abc import Callable, Collection

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.monopoly_common.model.position import Table


def lapse_over(table: Table, deeds: Collection[int] = (), jail_cards: Collection[int] = ()) -> None:
    """End the offers that list something whose owner or mortgage has just changed."""

    def is_stale(offer: pb.Offer) -> bool:
        return any(deed in deeds for deed in [*offer.give.deeds, *offer.take.deeds]) or any(
            deck in jail_cards for deck in [*offer.give.jail_cards, *offer.take.jail_cards]
        )

    _lapse(table, pb.CLOSURE_STALE, is_stale)


def lapse_with(table: Table, leaver: int) -> None:
    _lapse(table, pb.CLOSURE_PARTY_LEFT, lambda offer: leaver in (offer.sender, offer.recipient))


def lapse_at_turn_end(table: Table) -> None:
    _lapse(table, pb.CLOSURE_EXPIRED, lambda offer: offer.last_turn)


def _lapse(table: Table, why: pb.Closure.ValueType, applies: Callable[[pb.Offer], bool]) -> None:
    for offer_id in [offer.id for offer in table.state.common.offers if applies(offer)]:
        table.emit(table.board.cite.offer_life, pb.OfferClosed(id=offer_id, closure=why))
