"""Raising money on a timeout, and what becomes of a bankrupt seat's estate."""

from collections.abc import Iterator

from google.protobuf.message import Message

from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.engine import Refusal, say
from turnlog.games.monopoly.estate import Position, Table
from turnlog.games.monopoly.rules import house_rules, mortgages, selling
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.monopoly_common.model.position import ask, live_after, player, require_cash
from turnlog.monopoly_common.model.variant import Question
from turnlog.monopoly_common.rules import auction


def raise_money(position: Position, seat: int) -> Message:
    """MON-70. Both kinds of choice are listed in the order that the rule asks for."""
    mortgage = next(mortgages.mortgage_choices(position, seat), None)
    return mortgage or next(selling.choices(position, seat))


def sell_all_buildings(table: Table, seat: int) -> None:
    for group in selling.built_groups(table, seat):
        selling.sell_down(table, "MON-57", seat, group, [0] * len(group))


def pass_on_estate(table: Table, fall: parts.WentBankrupt) -> None:
    deeds = fall.goods.deeds
    if fall.creditor:
        if mortgaged := [deed for deed in deeds if deed in table.state.mortgaged]:
            table.emit("MON-58", pb.MortgagesInherited(seat=fall.creditor, deeds=mortgaged))
            ask(table, fall.creditor, "inherit")
    elif deeds and table.options.auctions != pb.AUCTIONS_OFF and _bidders(table, fall.seat):
        table.emit("MON-59", pb.DeedsForfeited(seat=fall.seat, deeds=deeds))


def auction_forfeited(table: Table) -> bool:
    state = table.state
    if not state.forfeited:
        return False
    auction.auction_deed(table, "MON-61", state.forfeited[0], _bidders(table, state.forfeited_by))
    return True


def _bidders(position: Position, bankrupt: int) -> list[int]:
    return house_rules.buyers_among(position, live_after(position, bankrupt))


def settle(table: Table, seat: int, command: pb.SettleInheritance) -> None:
    inherited, redeem = table.state.inherited[:], command.redeem[:]
    if len(set(redeem) & set(inherited)) < len(redeem):
        raise Refusal("MON-58", "Redeem only mortgaged deeds that you have just taken, once each.")
    if redeem:
        bill = mortgages.transfer_fees(table, inherited, redeem)
        require_cash(table, seat, bill, say("With interest on any others, redeeming"), "MON-58")
    table.emit("MON-58", pb.InheritanceSettled(seat=seat))
    mortgages.take_over(table, "MON-58", seat, inherited, redeem)


def _settlements(position: Position, seat: int) -> Iterator[pb.SettleInheritance]:
    """Redeeming none, any one, or all."""
    inherited, cash = position.state.inherited[:], player(position, seat).cash
    yield pb.SettleInheritance()
    singles = [[deed] for deed in inherited]
    for redeem in [*singles, inherited] if len(singles) > 1 else singles:
        if mortgages.transfer_fees(position, inherited, redeem) <= cash:
            yield pb.SettleInheritance(redeem=redeem)


def _has_inherited(position: Position, seat: int) -> bool:
    state = position.state
    return {state.common.owners[deed] for deed in state.inherited} == {seat}


INHERIT = Question(
    reminder=say("First say which of the mortgaged deeds that you took you will redeem."),
    answers={pb.SettleInheritance: settle},
    choices=_settlements,
    default=lambda position, seat: pb.SettleInheritance(),
    fits=_has_inherited,
    holds_trades=True,
)
