"""Collecting a rent, once the game has worked it out."""

from collections.abc import Sequence

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.engine import copy_of, say
from turnlog.monopoly_common.model.position import Table, ask
from turnlog.monopoly_common.model.variant import Question
from turnlog.monopoly_common.rules.payments import charge, payment


def demand(table: Table, visitor: int, deed: int, working: Sequence[pb.Term]) -> None:
    cite, owner = table.board.cite, table.state.common.owners[deed]
    rent = payment(table, visitor, owner, pb.REASON_RENT, working, deed)
    if table.board.rent_is_claimed:
        table.emit(cite.rent_claim, pb.RentFixed(payment=rent))
        ask(table, owner, "rent")
    else:
        charge(table, cite.rent, rent)


def claim(table: Table, seat: int, command: pb.ClaimRent) -> None:
    rent = copy_of(table.state.common.rent_due)
    table.emit(table.board.cite.rent_claim, pb.RentAnswered(seat=seat, claimed=True))
    charge(table, table.board.cite.rent, rent)


def waive(table: Table, seat: int, command: pb.WaiveRent) -> None:
    table.emit(table.board.cite.rent_claim, pb.RentAnswered(seat=seat))


RENT = Question(
    reminder=say("First claim your rent, or waive it."),
    answers={pb.ClaimRent: claim, pb.WaiveRent: waive},
    choices=lambda position, seat: (pb.ClaimRent(), pb.WaiveRent()),
    default=lambda position, seat: pb.WaiveRent(),
    fits=lambda position, seat: position.state.common.rent_due.payee == seat,
    holds_trades=True,
)
