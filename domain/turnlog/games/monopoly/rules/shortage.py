"""The auction of a building that more seats want than the bank can supply."""

from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.engine import Refusal
from turnlog.games.monopoly.board import HOTEL
from turnlog.games.monopoly.estate import NOUNS, Building, Position, Table, stock
from turnlog.games.monopoly.rules.sites import clear_groups, sites_for
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.monopoly_common.model.position import live_after, money, player
from turnlog.monopoly_common.rules import auction

SCARCE = {pb.BUILDING_HOUSE: 8, pb.BUILDING_HOTEL: 3}
"""Being able to afford buildings is not wanting them, so none is contested unless its sale would
leave the bank with this many or fewer (MON-35)."""


def demand(position: Position, seat: int, building: Building) -> int:
    """How many the seat has both the room and the cash for (MON-35)."""
    sites = sites_for(position, seat, building)
    if not sites or seat in position.resigned:
        return 0
    room = len(sites)
    if building == pb.BUILDING_HOUSE:
        streets = [street for group in clear_groups(position, seat) for street in group]
        room = sum(max(0, HOTEL - 1 - position.state.levels[street]) for street in streets)
    cheapest = min(position.board.house_costs[street] for street in sites)
    return min(room, player(position, seat).cash // cheapest)


def demands(position: Position, builder: int, building: Building) -> dict[int, int]:
    """The demand of each seat that has any, in turn order from the builder."""
    seats = [builder, *live_after(position, builder)]
    return {seat: wanted for seat in seats if (wanted := demand(position, seat, building))}


def is_contested(position: Position, builder: int, building: Building) -> bool:
    left = stock(position, building)
    if position.board.variant.version >= 2 and left - 1 > SCARCE[building]:
        return False
    wanted = demands(position, builder, building)
    return len(wanted) > 1 and sum(wanted.values()) > left


def is_barred(position: Position, builder: int, building: Building) -> bool:
    """Building and selling back in a circle would hold up the table with auctions (MON-36)."""
    return builder in position.state.sellers and is_contested(position, builder, building)


def open_auction(table: Table, builder: int, street: int, building: Building) -> None:
    wanted, left = demands(table, builder, building), stock(table, building)
    contest = pb.BuildingContested(building=building, demand=sum(wanted.values()), stock=left)
    if table.board.variant.version >= 2:
        contest.seat = builder
    table.emit("MON-35", contest)
    table.emit("MON-34", parts.AuctionOpened(bidders=list(wanted)))
    cost = table.board.house_costs[street]
    table.emit("MON-36", parts.BidPlaced(seat=builder, amount=cost, street=street))
    auction.call_next(table)


def reserves(position: Position, seat: int) -> dict[int, int]:
    sites = sites_for(position, seat, position.state.contested)
    return {street: position.board.house_costs[street] for street in sites}


def bid(table: Table, seat: int, command: parts.Bid) -> None:
    if building := table.state.contested:
        cost = reserves(table, seat).get(command.street)
        if cost is None:
            raise Refusal(
                "MON-36",
                "Name a street where you may build a {building} now.",
                building=NOUNS[building],
            )
        if command.amount < cost:
            name = table.board.spaces[command.street].name
            raise Refusal(
                "MON-36",
                "A bid to build on {name} is at least {money}.",
                name=name,
                money=money(cost),
            )
    auction.bid(table, seat, command)


def award(table: Table, won: parts.Auction) -> None:
    level = table.state.levels[won.street] + 1
    built = pb.Built(seat=won.high_bidder, space=won.street, level=level, paid=won.high_bid)
    table.emit("MON-36", built)
