"""Throwing the dice and moving a token."""

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.monopoly_common.model.position import BANK, Table, player
from turnlog.monopoly_common.model.spaces import Card
from turnlog.monopoly_common.model.track import GO
from turnlog.monopoly_common.rules import ending
from turnlog.monopoly_common.rules.payments import listed, pay, payment


def throw(table: Table, rule: str, seat: int, purpose: pb.Purpose.ValueType) -> tuple[int, int]:
    faces = table.dice.roll(seat), table.dice.roll(seat)
    table.emit(rule, pb.DiceRolled(seat=seat, faces=faces, purpose=purpose))
    if purpose in (pb.PURPOSE_MOVE, pb.PURPOSE_JAIL):
        table.board.variant.after_roll(table, seat, faces)
    return faces


def move(table: Table, rule: str, seat: int, steps: int, card: Card | None = None) -> None:
    """Move a token, resolving each space that it passes and then the one where it lands."""
    variant, origin = table.board.variant, player(table, seat).space
    path, forward = table.board.path(origin, steps), steps > 0
    wins = forward and GO in path and variant.wins_on_go(table, seat)
    if wins:
        del path[path.index(GO) + 1 :]
    table.emit(rule, pb.Moved(seat=seat, origin=origin, path=path, backward=not forward))

    for space in path[:-1] if forward else ():
        if space == GO:
            pay_salary(table, seat)
        else:
            variant.pass_over(table, seat, space)

    if wins:
        ending.end_at_goal(table, seat)
    else:
        variant.land(table, seat, card)


def pay_salary(table: Table, seat: int, *bonus: pb.Term) -> None:
    rule = table.board.cite.salary
    working = [*listed(rule, table.board.salary), *bonus]
    pay(table, rule, payment(table, BANK, seat, pb.REASON_SALARY, working))
