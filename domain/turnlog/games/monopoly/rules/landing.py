"""What happens on the space where a token stops."""

from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.games.monopoly.estate import Table, buildings_of
from turnlog.games.monopoly.rules import house_rules, rent, taxes
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.monopoly_common.model.position import BANK, live_after, space_of
from turnlog.monopoly_common.model.spaces import Card
from turnlog.monopoly_common.rules import auction, deeds, moving
from turnlog.monopoly_common.rules.landing import land_as_usual
from turnlog.monopoly_common.rules.payments import charge, pay, payment


def land(table: Table, seat: int, card: Card | None) -> None:
    space = space_of(table, seat)
    owner = table.state.common.owners[space.number]
    if owner and owner != seat:
        rent.charge_visitor(table, seat, space, card)
    elif space.kind == "tax":
        taxes.levy(table, seat)
    elif space.kind == "free_parking" and table.state.pot:
        working = [parts.Term(rule="MON-75", basis="pot", total=table.state.pot)]
        won = payment(table, BANK, seat, parts.REASON_POT, working, space.number)
        won.pot = True
        pay(table, "MON-75", won)
        house_rules.seed_pot(table)
    elif space.price and not owner and seat in table.state.on_first_lap:
        table.emit("MON-78", pb.DeedWithheld(seat=seat, space=space.number))
    elif space.kind == "go" and table.options.double_go:
        doubled = parts.Term(rule="MON-76", basis="stopped_on_go", total=2 * table.board.salary)
        moving.pay_salary(table, seat, doubled)
    else:
        land_as_usual(table, seat, space)


def decline(table: Table, seat: int, command: parts.Decline) -> None:
    if table.options.auctions == pb.AUCTIONS_OFF:
        deeds.turn_down(table, "MON-74", seat)
        return
    deeds.turn_down(table, "MON-16", seat)
    bidders = house_rules.buyers_among(table, [*live_after(table, seat), seat])
    auction.auction_deed(table, "MON-17", deeds.on_offer(table).number, bidders)


def charge_for_repairs(table: Table, seat: int, card: Card) -> None:
    houses, hotels = buildings_of(table, seat)
    for_houses = houses * card.printed.amount
    in_all = for_houses + hotels * card.printed.hotel_amount
    working = [
        parts.Term(rule="MON-12", basis="house_repairs", figure=houses, total=for_houses),
        parts.Term(rule="MON-12", basis="hotel_repairs", figure=hotels, total=in_all),
    ]
    charge(table, "MON-12", payment(table, seat, BANK, parts.REASON_CARD, working))


BUY = deeds.buy_question(deeds.buy, decline)
