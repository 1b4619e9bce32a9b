"""Paying, and owing what cannot be paid at once."""

from collections.abc import Sequence

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.monopoly_common.model.position import BANK, Position, Table, ask, deeds_of, player


def listed(rule: str, amount: int) -> list[pb.Term]:
    """The working of an amount that is simply printed on the board or a card."""
    return [pb.Term(rule=rule, basis="listed", total=amount)]


def payment(
    position: Position,
    payer: int,
    payee: int,
    reason: pb.Reason.ValueType,
    working: Sequence[pb.Term],
    space: int = 0,
) -> pb.Payment:
    return pb.Payment(
        payer=payer,
        payee=payee,
        amount=working[-1].total,
        reason=reason,
        space=space,
        working=working,
        pot=payee == BANK and reason in position.board.pot_reasons,
    )


def pay(table: Table, rule: str, *payments: pb.Payment) -> None:
    """Make payments that their payers are known to afford."""
    for due in payments:
        if due.amount:
            table.emit(rule, pb.Paid(payment=due))


def charge(table: Table, rule: str, *payments: pb.Payment, urgent: bool = False) -> None:
    """Have one seat make these payments together: now if it can, or else as a debt."""
    owed = sum(due.amount for due in payments)
    if not owed:
        return
    must_wait = table.state.common.debts and not urgent
    if must_wait or player(table, payments[0].payer).cash < owed:
        debt = pb.Debt(rule=rule, payments=payments)
        table.emit(table.board.cite.debt, pb.DebtIncurred(debt=debt, urgent=urgent))
    else:
        pay(table, rule, *payments)


def total(debt: pb.Debt) -> int:
    return sum(due.amount for due in debt.payments)


def debtor(debt: pb.Debt) -> int:
    return debt.payments[0].payer


def is_covered(position: Position, debt: pb.Debt) -> bool:
    return player(position, debtor(debt)).cash >= total(debt)


def open_debt(position: Position, seat: int) -> int:
    """What the seat owes, if play is waiting for it to pay. Otherwise 0."""
    common = position.state.common
    if common.decision.kind == "debt" and common.decision.seat == seat:
        return total(common.debts[0])
    return 0


def liquid_value(position: Position, seat: int) -> int:
    """The seat's cash, plus all that it could raise from the bank."""
    raisable = position.board.variant.raisable
    return player(position, seat).cash + sum(
        raisable(position, deed) for deed in deeds_of(position, seat)
    )


def collect_debt(table: Table) -> bool:
    debts = table.state.common.debts
    if not debts:
        return False
    debt = debts[0]
    if is_covered(table, debt):
        pay(table, debt.rule, *debt.payments)
        table.emit(table.board.cite.debt, pb.DebtCleared(seat=debtor(debt)))
    else:
        ask(table, debtor(debt), "debt")
    return True
