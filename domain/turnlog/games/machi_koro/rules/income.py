"""What red, blue and green cards pay on a final roll."""

from turnlog.games.machi_koro.towns import (
    BANK,
    Position,
    Table,
    copies,
    has_power,
    payment_order,
    town,
)
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb

MALL_ICONS = ("cup", "bread")


def pay_out(table: Table) -> None:
    """Pay in the order of MK-26: red cards, the other seats' blue cards, then the roller's own."""
    roller = table.state.roller
    activated = table.board.activated[sum(table.state.dice)]
    others = payment_order(table)
    for owner in others:
        for card in activated:
            if card.colour == pb.COLOUR_RED:
                pay(table, "MK-18", card, payer=roller, owner=owner)
    for owner in [*others, roller]:
        for card in activated:
            if card.colour == pb.COLOUR_BLUE:
                pay(table, "MK-19", card, payer=BANK, owner=owner)
            elif card.colour == pb.COLOUR_GREEN and owner == roller:
                pay(table, "MK-20", card, payer=BANK, owner=owner)


def pay(table: Table, rule: str, card: pb.Establishment, payer: int, owner: int) -> None:
    """Pay for all the owner's copies. A seat pays no more than it has (MK-24)."""
    owned = copies(table, owner, card)
    if not owned:
        return
    icons = icons_counted(table, owner, card)
    if not card.amount * icons:
        return
    bonus = mall_bonus(table, owner, card)
    owed = owned * (card.amount * icons + bonus)
    paid = pb.IncomePaid(
        payer=payer,
        payee=owner,
        establishment=card.id,
        amount=owed if payer == BANK else min(owed, town(table, payer).coins),
        owed=owed,
        copies=owned,
        rate=card.amount,
        icons=icons,
        mall_bonus=bonus,
    )
    table.emit(rule, paid)


def icons_counted(position: Position, owner: int, card: pb.Establishment) -> int:
    if not card.per_icon:
        return 1
    cards = position.board.establishments
    owned = town(position, owner).establishments
    return sum(owned[card_id] for card_id in owned if cards[card_id].icon == card.per_icon)


def mall_bonus(position: Position, owner: int, card: pb.Establishment) -> int:
    raised = card.colour in (pb.COLOUR_RED, pb.COLOUR_GREEN) and (
        position.options.mall_bonus != pb.MALL_BONUS_CUP_BREAD or card.icon in MALL_ICONS
    )
    return int(raised and has_power(position, owner, pb.POWER_BONUS_COIN))
