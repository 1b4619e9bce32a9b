"""A bot that buys what it lands on, trades for whole groups, and builds on them."""

from random import Random

from google.protobuf.message import Message

from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.games.monopoly.estate import Position, redemption
from turnlog.games.monopoly.rules import building, mortgages, taxes
from turnlog.games.monopoly.rules.sites import open_sites
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.monopoly_common.model.position import holds_group, player
from turnlog.monopoly_common.rules import auction, deeds, jail
from turnlog.monopoly_common.trading.haggling import Haggler

WHOLE_GROUP_PERCENT = 300


def choose(position: Position, seat: int, rng: Random) -> Message:
    town, kind = position.board, position.state.common.decision.kind
    haggler = Haggler(position, seat, town.salary // 2, WHOLE_GROUP_PERCENT)
    match kind:
        case "start" | "end" | "pause":
            errand = haggler.trade(rng) or _invest(position, seat) or _leave_jail(position, seat)
            if errand:
                return errand
        case "buy" if player(position, seat).cash >= deeds.list_price(position):
            return parts.Buy()
        case "auction" if position.state.contested:
            return _bid_for_building(position, seat, haggler)
        case "auction":
            return haggler.bid_for_deed()
        case "rent":
            return parts.ClaimRent()
        case "tax":
            share, flat = taxes.percentage_tax(position, seat), taxes.flat_tax(position, seat)
            return pb.PayTax(percentage=share[-1].total < flat[-1].total)
    return town.variant.questions[kind].default(position, seat)


def _invest(position: Position, seat: int) -> Message | None:
    """Clear a whole group's mortgages, then build, and only then clear the others."""
    town = position.board
    spare = player(position, seat).cash - town.salary
    redeemable = [
        choice
        for choice in mortgages.redeem_choices(position, seat)
        if redemption(position, choice.space) <= spare
    ]
    for choice in redeemable:
        if holds_group(position, seat, choice.space):
            return choice
    builds = [
        b for b in building.choices(position, seat) if town.house_costs[b.streets[0]] <= spare
    ]
    if builds:
        return max(builds, key=lambda build: _yield(position, build.streets[0]))
    if redeemable and not any(open_sites(position, seat)):
        return redeemable[0]
    return None


def _yield(position: Position, street: int) -> int:
    """The rent that the next level adds, for each hundred that it costs."""
    rents, level = position.board.spaces[street].printed.rents, position.state.levels[street]
    return int(rents[level + 1] - rents[level]) * 100 // position.board.house_costs[street]


def _bid_for_building(position: Position, seat: int, haggler: Haggler) -> Message:
    sites = auction.least_bids(position, seat)
    if not sites:
        return parts.PassAuction()
    street = max(sites, key=lambda site: _yield(position, site))
    return haggler.bid_up_to(position.board.house_costs[street] * 3 // 2, street)


def _leave_jail(position: Position, seat: int) -> Message | None:
    """Once there are buildings to land on, jail is the safest place on the board."""
    if not player(position, seat).jailed or any(position.state.levels):
        return None
    return next(jail.ways_out(position, seat), None)
