"""Buying a property, landing on an owned one, and selling one toward a debt."""

from collections.abc import Iterator

from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.engine import Refusal, say
from turnlog.games.monopoly_space.colonies import Position, Setup, Table, domes
from turnlog.games.monopoly_space.rules import resources
from turnlog.monopoly_common.model.position import (
    ask,
    deeds_of,
    holds_group,
    is_asked,
    live_after,
    owned_deed,
)
from turnlog.monopoly_common.model.variant import Question
from turnlog.monopoly_common.rules import auction, bankruptcy, deeds, offers, rent
from turnlog.monopoly_space.v1 import monopoly_space_pb2 as pb


def buy(table: Table, seat: int, command: parts.Buy) -> None:
    deeds.buy(table, seat, command)
    resources.offer(table, "SPC-34", seat)


def decline(table: Table, seat: int, command: parts.Decline) -> None:
    deeds.turn_down(table, "SPC-20", seat)
    others = live_after(table, seat)
    if len(others) == 1:
        ask(table, others[0], "half_price")
    else:
        auction.auction_deed(table, "SPC-21", deeds.on_offer(table).number, others)


def half_price(setup: Setup, deed: int) -> int:
    return setup.board.spaces[deed].price // 2


def bargain(position: Position) -> int:
    return half_price(position, deeds.on_offer(position).number)


def _is_only_opponent(position: Position, seat: int) -> bool:
    others = live_after(position, position.state.common.turn.seat)
    return others == [seat] and deeds.is_on_offer(position)


def visit(table: Table, seat: int, deed: int) -> None:
    owner = table.state.common.owners[deed]
    in_set = holds_group(table, owner, deed)
    if owner == seat:
        rule, limit = ("SPC-36", resources.MOST_AT_ONCE) if in_set else ("SPC-35", 1)
        resources.offer(table, rule, seat, limit=limit)
        return

    rent.demand(table, seat, deed, rent_for(table, deed))
    if in_set:
        resources.offer(table, "SPC-38", seat, price=table.board.rival_set_resource_price)
    else:
        resources.offer(table, "SPC-37", seat)
    resources.offer(table, "SPC-39", owner)


def rent_for(position: Position, deed: int) -> list[parts.Term]:
    owner = position.state.common.owners[deed]
    alone, in_set, with_dome = position.board.spaces[deed].printed.rents
    working = [parts.Term(rule="SPC-31", basis="base_rent", total=alone)]
    if holds_group(position, owner, deed):
        working.append(parts.Term(rule="SPC-31", basis="set_rent", total=in_set))
        if domes(position, owner):
            working.append(parts.Term(rule="SPC-32", basis="dome_rent", total=with_dome))
    return working


def sell(table: Table, seat: int, command: pb.SellDeed) -> None:
    if not is_asked(table, seat, "debt"):
        raise Refusal("SPC-61", "The bank buys deeds only from a seat that cannot pay a debt.")
    deed = owned_deed(table, seat, command.space, "SPC-61").number
    if _must_keep_deeds(table, seat):
        raise Refusal("SPC-61", "Selling everything would not pay your debt, so you may not sell.")
    table.emit("SPC-61", pb.DeedSold(seat=seat, space=deed, received=half_price(table, deed)))
    offers.lapse_over(table, [deed])


def sales(position: Position, seat: int) -> Iterator[pb.SellDeed]:
    if is_asked(position, seat, "debt") and not _must_keep_deeds(position, seat):
        yield from (pb.SellDeed(space=deed) for deed in deeds_of(position, seat))


def _must_keep_deeds(position: Position, seat: int) -> bool:
    """A ruined seat's deeds are its creditor's."""
    return position.board.variant.version >= 2 and bankruptcy.is_ruined(position, seat)


BUY = deeds.buy_question(buy, decline)
HALF_PRICE = Question(
    reminder=say("First buy the property at half price, or decline it."),
    answers={
        parts.Buy: lambda table, seat, _: deeds.buy_for(table, "SPC-26", seat, bargain(table)),
        parts.Decline: lambda table, seat, _: deeds.turn_down(table, "SPC-27", seat),
    },
    choices=deeds.choices_at(bargain),
    default=BUY.default,
    fits=_is_only_opponent,
    holds_trades=True,
)
