"""Mortgaging, redeeming, and taking over a deed that is mortgaged."""

from collections.abc import Iterator, Sequence

from turnlog.deeds.v1.deeds_pb2 import REASON_INTEREST, Payment, Term
from turnlog.engine import Refusal, say
from turnlog.games.monopoly.estate import (
    Position,
    Table,
    interest,
    is_built_on,
    principal,
    redemption,
)
from turnlog.games.monopoly.rules import timing
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.monopoly_common.model.position import BANK, deeds_of, owned_deed, player, require_cash
from turnlog.monopoly_common.rules import offers
from turnlog.monopoly_common.rules.payments import charge, payment


def mortgage(table: Table, seat: int, command: pb.Mortgage) -> None:
    timing.require_time_to_raise_money(table, seat, say("mortgage"))
    deed = owned_deed(table, seat, command.space, "MON-39")
    if deed.number in table.state.mortgaged:
        raise Refusal("MON-39", "{deed} is already mortgaged.", deed=deed.name)
    require_bare_group(table, deed.number)
    received = principal(table, deed.number)
    table.emit("MON-39", pb.Mortgaged(seat=seat, space=deed.number, received=received))
    offers.lapse_over(table, [deed.number])


def require_bare_group(position: Position, deed: int) -> None:
    if is_built_on(position, deed):
        colour = position.board.spaces[deed].colour
        raise Refusal(
            "MON-40", "The buildings on the {colour} streets must be sold first.", colour=colour
        )


def redeem(table: Table, seat: int, command: pb.Redeem) -> None:
    timing.require_time_to_invest(table, say("redeem"))
    deed = owned_deed(table, seat, command.space, "MON-41")
    if deed.number not in table.state.mortgaged:
        raise Refusal("MON-41", "{deed} is not mortgaged.", deed=deed.name)
    require_cash(
        table, seat, redemption(table, deed.number), say("Redeeming {deed}", deed=deed.name)
    )
    _pay_off(table, "MON-41", seat, deed.number)


def _pay_off(table: Table, rule: str, seat: int, deed: int) -> None:
    owed, on_top = principal(table, deed), interest(table, deed)
    table.emit(rule, pb.Redeemed(seat=seat, space=deed, principal=owed, interest=on_top))
    offers.lapse_over(table, [deed])


def transfer_fees(position: Position, deeds: Sequence[int], redeem: Sequence[int]) -> int:
    return sum(
        redemption(position, deed) if deed in redeem else interest(position, deed)
        for deed in deeds
        if deed in position.state.mortgaged
    )


def take_over(
    table: Table, rule: str, seat: int, deeds: Sequence[int], redeem: Sequence[int]
) -> None:
    """Redeem the chosen deeds, and charge interest on the others that are mortgaged."""
    for deed in redeem:
        _pay_off(table, rule, seat, deed)
    still_mortgaged = [deed for deed in deeds if deed in table.state.mortgaged]
    bills = [_interest_bill(table, rule, seat, deed) for deed in still_mortgaged]
    charge(table, rule, *bills, urgent=True)


def _interest_bill(position: Position, rule: str, seat: int, deed: int) -> Payment:
    working = [
        Term(rule="MON-39", basis="principal", total=principal(position, deed)),
        Term(rule=rule, basis="interest", figure=10, total=interest(position, deed)),
    ]
    return payment(position, seat, BANK, REASON_INTEREST, working, deed)


def mortgage_choices(position: Position, seat: int) -> Iterator[pb.Mortgage]:
    if timing.may_raise_money(position, seat):
        levels, mortgaged = position.state.levels[:], position.state.mortgaged[:]
        built = {position.board.group_of[street] for street, level in enumerate(levels) if level}
        for deed in deeds_of(position, seat):
            if deed not in mortgaged and position.board.group_of[deed] not in built:
                yield pb.Mortgage(space=deed)


def redeem_choices(position: Position, seat: int) -> Iterator[pb.Redeem]:
    if timing.may_invest(position):
        owners, cash = position.state.common.owners, player(position, seat).cash
        for deed in sorted(position.state.mortgaged):
            if owners[deed] == seat and redemption(position, deed) <= cash:
                yield pb.Redeem(space=deed)
