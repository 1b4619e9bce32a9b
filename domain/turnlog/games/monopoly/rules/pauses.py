"""Booking a moment to build before the next seat rolls."""

from collections.abc import Iterator

from turnlog.engine import Refusal, say
from turnlog.games.monopoly.estate import Position, Table
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.monopoly_common.model.position import ask
from turnlog.monopoly_common.model.variant import Question


def request(table: Table, seat: int, command: pb.RequestPause) -> None:
    if seat in table.state.booked_pauses:
        raise Refusal("MON-68", "You have already booked a pause before the next turn.")
    table.emit("MON-68", pb.PauseBooked(seat=seat))


def serve_next(table: Table) -> bool:
    if not table.state.due_pauses:
        return False
    ask(table, table.state.due_pauses[0], "pause")
    return True


def end_pause(table: Table, seat: int, command: pb.EndPause) -> None:
    table.emit("MON-68", pb.PauseEnded(seat=seat))


def choices(position: Position, seat: int) -> Iterator[pb.RequestPause]:
    if seat not in position.state.booked_pauses:
        yield pb.RequestPause()


def _is_due(position: Position, seat: int) -> bool:
    return position.state.due_pauses[:1] == [seat] and not position.state.common.turn.dice


PAUSE = Question(
    reminder=say("This is your pause: build or redeem, and then end it."),
    answers={pb.EndPause: end_pause},
    choices=lambda position, seat: (pb.EndPause(),),
    default=lambda position, seat: pb.EndPause(),
    fits=_is_due,
)
