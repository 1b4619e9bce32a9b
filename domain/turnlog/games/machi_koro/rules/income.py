"""What red, blue and green cards pay on a final roll."""

from turnlog.games.machi_koro.towns import (
    BANK,
    Position,
    Table,
    has_power,
    payment_order,
    town,
)
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb

MALL_ICONS = ("cup", "bread")


def pay_out(table: Table) -> None:
    """Pay in the order of MK-26: red cards, the other seats' blue cards, then the roller's own."""
    roller = table.state.roller
    cards, result, others = table.board, sum(table.state.dice[:]), payment_order(table)
    for owner in others:
        for card in cards.red[result]:
            pay(table, "MK-18", card, roller, owner)
    for owner in others:
        for card in cards.blue[result]:
            pay(table, "MK-19", card, BANK, owner)
    for card in cards.blue_and_green[result]:
        pay(table, "MK-19" if card.colour == pb.COLOUR_BLUE else "MK-20", card, BANK, roller)


def pay(table: Table, rule: str, card: pb.Establishment, payer: int, owner: int) -> None:
    """Pay for all the owner's copies. A seat pays no more than it has (MK-24)."""
    card_id, held = card.id, table.state.towns[owner - 1].establishments
    if card_id not in held or not (owned := held[card_id]):
        return
    rate, icons = card.amount, icons_counted(table, owner, card)
    if not rate * icons:
        return
    bonus = mall_bonus(table, owner, card)
    owed = owned * (rate * icons + bonus)
    paid = pb.IncomePaid(
        payer=payer,
        payee=owner,
        establishment=card_id,
        amount=owed if payer == BANK else min(owed, town(table, payer).coins),
        owed=owed,
        copies=owned,
        rate=rate,
        icons=icons,
        mall_bonus=bonus,
    )
    table.emit(rule, paid)


def icons_counted(position: Position, owner: int, card: pb.Establishment) -> int:
    if not card.per_icon:
        return 1
    owned = town(position, owner).establishments
    return sum(owned.get(card_id, 0) for card_id in position.board.with_icon[card.per_icon])


def mall_bonus(position: Position, owner: int, card: pb.Establishment) -> int:
    raised = card.colour in (pb.COLOUR_RED, pb.COLOUR_GREEN) and (
        position.options.mall_bonus != pb.MALL_BONUS_CUP_BREAD or card.icon in MALL_ICONS
    )
    return int(raised and has_power(position, owner, pb.POWER_BONUS_COIN))
