"""Working out a rent."""

from collections.abc import Sequence

from turnlog.deeds.v1.deeds_pb2 import PURPOSE_RENT, Term
from turnlog.games.monopoly.board import HOTEL
from turnlog.games.monopoly.estate import Position, Table
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.monopoly_common.model.position import BANK, held_in_group, holds_group, player
from turnlog.monopoly_common.model.spaces import Card, Space
from turnlog.monopoly_common.rules import moving
from turnlog.monopoly_common.rules.rent import demand


def charge_visitor(table: Table, seat: int, deed: Space, card: Card | None) -> None:
    if deed.number in table.state.mortgaged:
        table.emit("MON-25", pb.RentSpared(seat=seat, space=deed.number))
        return
    if is_owner_barred(table, deed):
        table.emit("MON-77", pb.RentSpared(seat=seat, space=deed.number, owner_jailed=True))
        return

    if card and (rate := card.printed.rent_per_pip):
        pips = sum(moving.throw(table, "MON-15", seat, PURPOSE_RENT))
        working = _by_dice(Term(rule="MON-15", basis="card_rate", total=rate), pips)
    else:
        working = usual_rent(table, deed)
    if card and (factor := card.printed.rent_factor):
        raised = working[-1].total * factor
        working.append(Term(rule="MON-14", basis="card_factor", figure=factor, total=raised))
    demand(table, seat, deed.number, working)


def rent_to_come(position: Position, seat: int, deed: Space, redeemed: Sequence[int]) -> int:
    """What the turn's dice would cost the seat on this deed, once `redeemed` are paid off."""
    owner = position.state.common.owners[deed.number]
    is_mortgaged = deed.number in position.state.mortgaged and deed.number not in redeemed
    if owner in (BANK, seat) or is_mortgaged or is_owner_barred(position, deed):
        return 0
    return usual_rent(position, deed)[-1].total


def is_owner_barred(position: Position, deed: Space) -> bool:
    owner = position.state.common.owners[deed.number]
    return position.options.no_rent_in_jail and player(position, owner).jailed


def usual_rent(position: Position, deed: Space) -> list[Term]:
    common, rents = position.state.common, deed.printed.rents
    owner = common.owners[deed.number]
    if deed.kind == "street":
        return _street_rent(position, deed, owner)
    held = held_in_group(position, owner, deed.number)
    if deed.kind == "railroad":
        return [Term(rule="MON-23", basis="railroads", figure=held, total=rents[held - 1])]
    rate = Term(rule="MON-24", basis="utilities", figure=held, total=rents[held - 1])
    return _by_dice(rate, sum(common.turn.dice))


def _street_rent(position: Position, street: Space, owner: int) -> list[Term]:
    level = position.state.levels[street.number]
    rent = street.printed.rents[level]
    if level == HOTEL:
        return [Term(rule="MON-22", basis="hotel", total=rent)]
    if level:
        return [Term(rule="MON-22", basis="houses", figure=level, total=rent)]
    working = [Term(rule="MON-22", basis="base_rent", total=rent)]
    if holds_group(position, owner, street.number):
        working.append(Term(rule="MON-22", basis="whole_group", figure=2, total=2 * rent))
    return working


def _by_dice(rate: Term, pips: int) -> list[Term]:
    return [rate, Term(rule=rate.rule, basis="dice", figure=pips, total=rate.total * pips)]
