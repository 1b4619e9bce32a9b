"""Shutdowns, shields and mega shutdowns."""

from turnlog.engine import Refusal
from turnlog.games.monopoly_go.players import (
    Table,
    height,
    player,
    require_block,
    require_colour,
    require_target,
)
from turnlog.games.monopoly_go.rules.turns import carry_on
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb


def shut_down(table: Table, seat: int, command: pb.ShutDown) -> None:
    target, colour = command.target, command.colour
    require_target(table, seat, target)
    require_block(table, target, colour, "GO-46")

    table.emit("GO-46", pb.ShutdownAimed(seat=seat, target=target, colour=colour))
    # Any tile at all earns the question. Asking only those with a shield would give it away.
    if not player(table, target).hand:
        allow_shutdown(table, target, pb.AllowShutdown())


def allow_shutdown(table: Table, seat: int, command: pb.AllowShutdown) -> None:
    table.emit("GO-46", pb.BlocksReturned(seat=seat, colour=table.state.threatened_colour, count=1))
    carry_on(table)


def use_shield(table: Table, seat: int, command: pb.UseShield) -> None:
    if pb.TILE_SHIELD not in player(table, seat).hand:
        raise Refusal("GO-47", "You hold no shield.")

    table.emit("GO-47", pb.TileUsed(seat=seat, tile=pb.TILE_SHIELD))
    table.emit("GO-47", pb.ShutdownStopped(seat=seat, colour=table.state.threatened_colour))
    carry_on(table)


def call_mega_shutdown(table: Table, seat: int, command: pb.CallMegaShutdown) -> None:
    colour = command.colour
    require_colour(table, colour, "GO-51")

    table.emit("GO-50", pb.MegaShutdownDecided(seat=seat, colour=colour))
    for other in table.seats_after(seat):
        if lost := height(table, other, colour):
            table.emit("GO-50", pb.BlocksReturned(seat=other, colour=colour, count=lost))
    carry_on(table)


def decline_mega_shutdown(table: Table, seat: int, command: pb.DeclineMegaShutdown) -> None:
    table.emit("GO-52", pb.MegaShutdownDecided(seat=seat))
    carry_on(table)
