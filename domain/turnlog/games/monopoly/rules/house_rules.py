"""The optional rules that add something to the setup, to a roll or to who may buy."""

from collections.abc import Iterable, Sequence

from turnlog.deeds.v1.deeds_pb2 import REASON_PRIZE
from turnlog.games.monopoly.estate import Position, Table
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.monopoly_common.model.position import BANK
from turnlog.monopoly_common.rules.payments import listed, pay, payment


def set_up(table: Table) -> None:
    seed_pot(table)
    if table.options.lap_before_buying:
        table.emit("MON-78", pb.FirstLapBegun(seats=table.all_seats))


def seed_pot(table: Table) -> None:
    if amount := table.board.pot_seed:
        table.emit("MON-80", pb.PotSeeded(amount=amount))


def pay_prize(table: Table, seat: int, faces: Sequence[int]) -> None:
    if (prize := table.board.double_ones_prize) and tuple(faces) == (1, 1):
        pay(table, "MON-79", payment(table, BANK, seat, REASON_PRIZE, listed("MON-79", prize)))


def buyers_among(position: Position, seats: Iterable[int]) -> list[int]:
    """The seats that may buy or bid for a deed (MON-78)."""
    return [seat for seat in seats if seat not in position.state.on_first_lap]
