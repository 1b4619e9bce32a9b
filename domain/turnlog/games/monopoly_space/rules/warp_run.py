"""Warp Run: a paid move forward, as far as the next one."""

from collections.abc import Iterator

from google.protobuf.message import Message

from turnlog.engine import Refusal, say
from turnlog.games.monopoly_space.colonies import Position, Table
from turnlog.monopoly_common.model.position import ask, has_rolled, player, require_cash, space_of
from turnlog.monopoly_common.model.variant import Question
from turnlog.monopoly_common.rules import moving
from turnlog.monopoly_space.v1 import monopoly_space_pb2 as pb

WARPS_A_ROLL = 4
"""A lap of warps costs what GO pays, so without a limit it could go on for ever (SPC-53)."""


def invite(table: Table, seat: int) -> None:
    if table.state.warps < WARPS_A_ROLL and has_fare(table, seat):
        ask(table, seat, "warp")


def has_fare(position: Position, seat: int) -> bool:
    return player(position, seat).cash >= position.board.warp_fare


def reach(position: Position, seat: int) -> list[int]:
    """The spaces that a warp can end on, nearest first."""
    orbit, origin = position.board, player(position, seat).space
    return orbit.path(origin, orbit.distance(origin, orbit.next_of_kind(origin, "warp_run")))


def warp(table: Table, seat: int, command: pb.Warp) -> None:
    ahead, fare = reach(table, seat), table.board.warp_fare
    if command.space not in ahead:
        raise Refusal(
            "SPC-50",
            "From here a warp ends on space {first} to {last}.",
            first=ahead[0],
            last=ahead[-1],
        )
    require_cash(table, seat, fare, say("A warp"), "SPC-53")
    table.emit("SPC-52" if table.state.warps else "SPC-50", pb.Warped(seat=seat, paid=fare))
    moving.move(table, "SPC-51", seat, ahead.index(command.space) + 1)


def stay(table: Table, seat: int, command: pb.Stay) -> None:
    table.emit("SPC-50", pb.Stayed(seat=seat))


def _choices(position: Position, seat: int) -> Iterator[Message]:
    yield pb.Stay()
    if has_fare(position, seat):
        yield from (pb.Warp(space=space) for space in reach(position, seat))


def _may_warp(position: Position, seat: int) -> bool:
    on_warp_run = space_of(position, seat).kind == "warp_run"
    return on_warp_run and has_rolled(position, seat) and position.state.warps < WARPS_A_ROLL


WARP = Question(
    reminder=say("First warp, or stay where you are."),
    answers={pb.Warp: warp, pb.Stay: stay},
    choices=_choices,
    default=lambda position, seat: pb.Stay(),
    fits=_may_warp,
)
