"""Wild Times: a resource at another seat's expense."""

from collections.abc import Iterator

from google.protobuf.message import Message

from turnlog.engine import Refusal, Who, say
from turnlog.games.monopoly_space.colonies import Position, Table
from turnlog.games.monopoly_space.rules import resources
from turnlog.monopoly_common.model.position import has_rolled, live_after, player
from turnlog.monopoly_common.model.variant import Question
from turnlog.monopoly_space.v1 import monopoly_space_pb2 as pb


def holders(position: Position, seat: int) -> list[int]:
    """The other seats that have a resource to take."""
    return [other for other in live_after(position, seat) if player(position, other).resources]


def pick(table: Table, seat: int, command: pb.PickSeat) -> None:
    other, stocked = command.seat, holders(table, seat)
    if other not in live_after(table, seat):
        raise Refusal("SPC-47" if stocked else "SPC-48", "Pick another seat that is not bankrupt.")
    if not stocked:
        resources.order(table, "SPC-48", other, pb.Holder(seat=seat))
    elif other in stocked:
        resources.shift(table, "SPC-47", pb.Holder(seat=other), pb.Holder(seat=seat), 1)
    else:
        raise Refusal(
            "SPC-47", "{who} {:has|have} no resource. Pick someone who has one.", who=Who(other)
        )


def pick_nobody(table: Table, seat: int, command: pb.PickNobody) -> None:
    if not holders(table, seat):
        raise Refusal("SPC-49", "No other seat has a resource, so you must pick one to pay for it.")
    table.emit("SPC-47", pb.NobodyPicked(seat=seat))


def _choices(position: Position, seat: int) -> Iterator[Message]:
    stocked = holders(position, seat)
    yield from (pb.PickSeat(seat=other) for other in stocked or live_after(position, seat))
    if stocked:
        yield pb.PickNobody()


def _best_stocked(position: Position, seat: int) -> pb.PickSeat:
    others = live_after(position, seat)
    return pb.PickSeat(seat=max(others, key=lambda other: player(position, other).resources))


WILD = Question(
    reminder=say("First pick the seat that provides your resource."),
    answers={pb.PickSeat: pick, pb.PickNobody: pick_nobody},
    choices=_choices,
    default=_best_stocked,
    fits=has_rolled,
    holds_trades=True,
)
