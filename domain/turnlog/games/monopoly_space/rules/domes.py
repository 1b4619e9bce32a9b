"""Building domes, and the race back to GO."""

from collections.abc import Iterator

from turnlog.engine import Refusal, Who, count
from turnlog.games.monopoly_space.colonies import (
    FULL_COLONY,
    SIZE_NAMES,
    Position,
    Size,
    Table,
    built,
    is_complete,
)
from turnlog.monopoly_common.model.position import passes, player
from turnlog.monopoly_space.v1 import monopoly_space_pb2 as pb


def build_dome(table: Table, seat: int, command: pb.BuildDome) -> None:
    _check_moment(table, seat)
    _check_dome(table, seat, command.size)
    cost = table.board.dome_costs[command.size]
    table.emit("SPC-13", pb.DomeBuilt(seat=seat, size=command.size, resources=cost))


def _check_moment(position: Position, seat: int) -> None:
    common = position.state.common
    if common.turn.seat != seat:
        raise Refusal("SPC-15", "You can spend resources only on your own turn.")
    if position.state.dome_built:
        raise Refusal("SPC-16", "You have built your one dome for this turn.")
    if common.decision.seat != seat:
        raise Refusal(
            "SPC-17", "Wait until {who} {:has|have} answered.", who=Who(common.decision.seat)
        )
    if common.decision.kind == "debt":
        raise Refusal("SPC-17", "Settle your debt before you build.")


def _check_dome(position: Position, seat: int, size: Size) -> None:
    if size not in FULL_COLONY:
        raise Refusal("SPC-13", "Say whether the dome is small or large.")
    name, small = SIZE_NAMES[size], pb.DOME_SIZE_SMALL
    if built(position, seat, size) == FULL_COLONY[size]:
        raise Refusal("SPC-14", "Your colony has no room for another {name} dome.", name=name)
    large_last = position.options.dome_order == pb.DOME_ORDER_LARGE_LAST
    if large_last and size != small and built(position, seat, small) < FULL_COLONY[small]:
        raise Refusal("SPC-17", "In this match the four small domes come before the large one.")
    cost, held = position.board.dome_costs[size], player(position, seat).resources
    if held < cost:
        raise Refusal(
            "SPC-13",
            "A {name} dome takes {count}. You have {held}.",
            name=name,
            count=count(cost, "resource"),
            held=held,
        )


def choices(position: Position, seat: int) -> Iterator[pb.BuildDome]:
    held = player(position, seat).resources
    for size, cost in position.board.dome_costs.items():
        affordable = cost <= held and passes(_check_moment, position, seat)
        if affordable and passes(_check_dome, position, seat, size):
            yield pb.BuildDome(size=size)


def wins_on_go(position: Position, seat: int) -> bool:
    return is_complete(position, seat) and seat not in position.resigned
