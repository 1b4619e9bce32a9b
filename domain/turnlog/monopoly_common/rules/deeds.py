"""Buying the deed that the roller has landed on, or turning it down."""

from collections.abc import Callable, Iterator
from typing import Any

from google.protobuf.message import Message

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.engine import say
from turnlog.monopoly_common.model.position import (
    Position,
    Table,
    has_rolled,
    player,
    require_cash,
    space_of,
)
from turnlog.monopoly_common.model.spaces import Space
from turnlog.monopoly_common.model.variant import Handler, Question


def on_offer(position: Position) -> Space:
    return space_of(position, position.state.common.turn.seat)


def is_on_offer(position: Position) -> bool:
    deed, common = on_offer(position), position.state.common
    unowned = deed.price > 0 and not common.owners[deed.number]
    return unowned and has_rolled(position, common.turn.seat)


def list_price(position: Position) -> int:
    return on_offer(position).price


def buy_for(table: Table, rule: str, seat: int, price: int) -> None:
    deed = on_offer(table)
    require_cash(table, seat, price, deed.name)
    table.emit(rule, pb.DeedBought(seat=seat, space=deed.number, paid=price))


def buy(table: Table, seat: int, command: pb.Buy) -> None:
    buy_for(table, table.board.cite.buy, seat, list_price(table))


def turn_down(table: Table, rule: str, seat: int) -> None:
    table.emit(rule, pb.DeedDeclined(seat=seat, space=on_offer(table).number))


def choices_at(price: Callable[[Any], int]) -> Callable[[Position, int], Iterator[Message]]:
    def choices(position: Position, seat: int) -> Iterator[Message]:
        if player(position, seat).cash >= price(position):
            yield pb.Buy()
        yield pb.Decline()

    return choices


def buy_question(on_buy: Handler, on_decline: Handler) -> Question:
    return Question(
        reminder=say("First buy the deed that you landed on, or decline it."),
        answers={pb.Buy: on_buy, pb.Decline: on_decline},
        choices=choices_at(list_price),
        default=lambda position, seat: pb.Decline(),
        fits=lambda position, seat: is_on_offer(position) and has_rolled(position, seat),
    )
