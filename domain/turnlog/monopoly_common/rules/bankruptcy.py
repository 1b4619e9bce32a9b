"""A debt that is waiting to be paid, and leaving play when it cannot be."""

from collections.abc import Iterator

from google.protobuf.message import Message

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.engine import Refusal, copy_of, say
from turnlog.monopoly_common.model.position import BANK, Position, Table, deeds_of, money, player
from turnlog.monopoly_common.model.variant import Question
from turnlog.monopoly_common.rules import ending, jail, offers
from turnlog.monopoly_common.rules.payments import debtor, is_covered, liquid_value, open_debt, pay


def declare(table: Table, seat: int, command: pb.DeclareBankruptcy) -> None:
    cite, means, debt = table.board.cite, liquid_value(table, seat), open_debt(table, seat)
    if means >= debt:
        message = "You can raise {means}, which covers your debt of {debt}."
        raise Refusal(cite.bankruptcy, message, means=money(means), debt=money(debt))

    unpaid = copy_of(table.state.common.debts[0]).payments
    creditors = {due.payee for due in unpaid}
    if len(creditors) > 1:
        for due in unpaid:
            due.payer = BANK
        pay(table, cite.bankrupt_to_several, *unpaid)
    creditor = creditors.pop() if len(creditors) == 1 else BANK
    go_bankrupt(table, cite.bankrupt_to_seat if creditor else cite.bankrupt_to_bank, seat, creditor)


def go_bankrupt(table: Table, rule: str, seat: int, creditor: int) -> None:
    variant, own = table.board.variant, player(table, seat)
    offers.lapse_with(table, seat)
    variant.before_bankruptcy(table, seat, creditor)
    if creditor == BANK:
        for deck in own.jail_cards[:]:
            jail.return_card(table, rule, seat, deck)
    goods = pb.Goods(
        cash=own.cash,
        deeds=deeds_of(table, seat),
        jail_cards=own.jail_cards,
        resources=own.resources,
    )
    fall = pb.WentBankrupt(seat=seat, creditor=creditor, goods=goods)
    table.emit(rule, fall)
    if not ending.end_if_one_is_left(table):
        variant.after_bankruptcy(table, fall)


def is_ruined(position: Position, seat: int) -> bool:
    return liquid_value(position, seat) < open_debt(position, seat)


def _choices(position: Position, seat: int) -> Iterator[Message]:
    """A debt that can be met is met by side commands, and then closes by itself."""
    if is_ruined(position, seat):
        yield pb.DeclareBankruptcy()


def _default(position: Position, seat: int) -> Message:
    if is_ruined(position, seat):
        return pb.DeclareBankruptcy()
    return position.board.variant.raise_money(position, seat)


def _fits(position: Position, seat: int) -> bool:
    debts = position.state.common.debts
    return bool(debts) and debtor(debts[0]) == seat and not is_covered(position, debts[0])


DEBT = Question(
    reminder=say("First raise the money that you owe."),
    answers={pb.DeclareBankruptcy: declare},
    choices=_choices,
    default=_default,
    fits=_fits,
)
