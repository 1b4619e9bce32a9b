"""What happens on the space where a token stops, and the cards that only this game has."""

from turnlog.deeds.v1.deeds_pb2 import REASON_CARD, Term
from turnlog.games.monopoly_space.colonies import Table, domes
from turnlog.games.monopoly_space.rules import gravity, properties, resources, warp_run
from turnlog.monopoly_common.model.position import BANK, ask, player, space_of
from turnlog.monopoly_common.model.spaces import Card
from turnlog.monopoly_common.rules.landing import land_as_usual
from turnlog.monopoly_common.rules.payments import charge, listed, pay, payment
from turnlog.monopoly_space.v1.monopoly_space_pb2 import Holder


def land(table: Table, seat: int, card: Card | None) -> None:
    space = space_of(table, seat)
    match space.kind:
        case "property" if table.state.common.owners[space.number]:
            properties.visit(table, seat, space.number)
        case "gravity_loss":
            gravity.drop(table, seat, space.number)
        case "wild_times":
            ask(table, seat, "wild")
        case "warp_run":
            warp_run.invite(table, seat)
        case _:
            land_as_usual(table, seat, space)


def play_card(table: Table, seat: int, card: Card) -> None:
    bank, own, number = Holder(), Holder(seat=seat), card.printed.count
    match card.effect:
        case "gain_resources":
            resources.shift(table, "SPC-42", bank, own, number)
        case "lose_resources":
            resources.shift(table, "SPC-11", own, bank, min(number, player(table, seat).resources))
        case "take_resource":
            ask(table, seat, "wild")
        case "pay_per_dome":
            bill = payment(table, seat, BANK, REASON_CARD, _per_dome(table, seat, card))
            charge(table, "SPC-11", bill)
        case "gain_per_dome":
            grant = payment(table, BANK, seat, REASON_CARD, _per_dome(table, seat, card))
            pay(table, "SPC-11", grant)


def _per_dome(table: Table, seat: int, card: Card) -> list[Term]:
    each, built = card.printed.amount, domes(table, seat)
    in_all = Term(rule="SPC-11", basis="domes", figure=built, total=each * built)
    return [*listed("SPC-11", each), in_all]
