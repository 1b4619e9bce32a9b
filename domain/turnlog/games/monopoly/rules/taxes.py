"""The tax spaces."""

from turnlog.deeds.v1.deeds_pb2 import REASON_TAX, Term
from turnlog.engine import say
from turnlog.games.monopoly.estate import Position, Table, worth
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.monopoly_common.model.position import BANK, ask, has_rolled, space_of
from turnlog.monopoly_common.model.spaces import Space
from turnlog.monopoly_common.model.variant import Question
from turnlog.monopoly_common.rules.payments import charge, listed, payment


def levy(table: Table, seat: int) -> None:
    if has_choice(table, seat):
        table.emit("MON-73", pb.TaxAssessed(seat=seat, worth=worth(table, seat)))
        ask(table, seat, "tax")
    else:
        _charge(table, "MON-11", seat, flat_tax(table, seat))


def has_choice(position: Position, seat: int) -> bool:
    allowed = position.options.income_tax == pb.INCOME_TAX_CHOICE
    return allowed and space_of(position, seat).printed.tax_percentage > 0


def flat_tax(position: Position, seat: int) -> list[Term]:
    return listed("MON-11", space_of(position, seat).printed.tax)


def percentage_tax(position: Position, seat: int) -> list[Term]:
    assessed = position.state.assessed_worth
    percentage = space_of(position, seat).printed.tax_percentage
    share = _share(assessed, percentage)
    return [
        Term(rule="MON-65", basis="worth", total=assessed),
        Term(rule="MON-73", basis="percentage", figure=percentage, total=share),
    ]


def least_tax(position: Position, seat: int, space: Space) -> int:
    """The cheapest way for the seat to pay on a tax space, at its worth of the moment."""
    flat, percentage = space.printed.tax, space.printed.tax_percentage
    if position.options.income_tax != pb.INCOME_TAX_CHOICE or not percentage:
        return int(flat)
    return int(
        min(flat, _share(position.state.assessed_worth or worth(position, seat), percentage))
    )


def _share(assessed: int, percentage: int) -> int:
    return -(-assessed * percentage // 100)


def pay_tax(table: Table, seat: int, command: pb.PayTax) -> None:
    work_out = percentage_tax if command.percentage else flat_tax
    _charge(table, "MON-73", seat, work_out(table, seat))


def _charge(table: Table, rule: str, seat: int, working: list[Term]) -> None:
    space = space_of(table, seat).number
    charge(table, rule, payment(table, seat, BANK, REASON_TAX, working, space))


TAX = Question(
    reminder=say("First choose how to pay your tax."),
    answers={pb.PayTax: pay_tax},
    choices=lambda position, seat: (pb.PayTax(), pb.PayTax(percentage=True)),
    default=lambda position, seat: pb.PayTax(),
    fits=lambda position, seat: has_rolled(position, seat) and has_choice(position, seat),
    holds_trades=True,
)
