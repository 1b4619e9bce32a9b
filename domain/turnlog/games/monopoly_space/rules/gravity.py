"""Gravity Loss: drop a resource on landing, and sweep up the pile on passing."""

from turnlog.games.monopoly_space.colonies import Table
from turnlog.games.monopoly_space.rules import resources
from turnlog.monopoly_common.model.position import player
from turnlog.monopoly_space.v1.monopoly_space_pb2 import Holder


def drop(table: Table, seat: int, space: int) -> None:
    if player(table, seat).resources:
        resources.shift(table, "SPC-43", Holder(seat=seat), Holder(pile=space), 1)
    else:
        resources.order(table, "SPC-44", seat, Holder(pile=space))


def pick_up(table: Table, seat: int, space: int) -> None:
    if pile := table.state.piles[space]:
        resources.shift(table, "SPC-45", Holder(pile=space), Holder(seat=seat), pile)
