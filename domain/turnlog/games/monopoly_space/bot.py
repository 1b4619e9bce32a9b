"""A bot that gathers resources, builds as soon as it can, and then races for GO."""

from random import Random

from google.protobuf.message import Message

from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.games.monopoly_space.colonies import FULL_COLONY, Position, built, is_complete
from turnlog.games.monopoly_space.rules import domes, properties, resources, warp_run
from turnlog.monopoly_common.model.position import holds_group, player
from turnlog.monopoly_common.model.track import GO
from turnlog.monopoly_common.rules import deeds, jail
from turnlog.monopoly_common.trading.haggling import Haggler
from turnlog.monopoly_space.v1 import monopoly_space_pb2 as pb

SET_PERCENT = 180


def choose(position: Position, seat: int, rng: Random) -> Message:
    if dome := next(domes.choices(position, seat), None):
        return dome
    orbit, kind = position.board, position.state.common.decision.kind
    haggler = Haggler(
        position, seat, 3 * orbit.resource_price, SET_PERCENT, 4 * orbit.resource_price
    )
    match kind:
        case "start" | "end":
            if errand := haggler.trade(rng) or next(jail.ways_out(position, seat), None):
                return errand
        case "buy" if haggler.spare_cash() >= deeds.list_price(position):
            return parts.Buy()
        case "half_price" if haggler.spare_cash() >= properties.bargain(position):
            return parts.Buy()
        case "auction":
            return haggler.bid_for_deed()
        case "rent":
            return parts.ClaimRent()
        case "resource":
            most = resources.choices(position, seat)[0].count
            return pb.BuyResources(count=min(most, _lacking(position, seat)))
        case "warp" if warp_run.has_fare(position, seat):
            return _warp(position, seat)
    return orbit.variant.questions[kind].default(position, seat)


def _lacking(position: Position, seat: int) -> int:
    """The resources still to find for a complete colony."""
    costs = position.board.dome_costs
    needed = sum((full - built(position, seat, s)) * costs[s] for s, full in FULL_COLONY.items())
    return max(0, needed - player(position, seat).resources)


def _warp(position: Position, seat: int) -> Message:
    ahead, orbit = warp_run.reach(position, seat), position.board
    if is_complete(position, seat):
        return pb.Warp(space=GO if GO in ahead else ahead[-1])
    best = max(reversed(ahead), key=lambda space: _resources_at(position, seat, space))
    spare = player(position, seat).cash - orbit.warp_fare - 3 * orbit.resource_price
    wanted = min(_resources_at(position, seat, best), _lacking(position, seat))
    return pb.Warp(space=best) if wanted and spare >= 0 else pb.Stay()


def _resources_at(position: Position, seat: int, space: int) -> int:
    """What landing there would bring, without a rent to pay."""
    if position.state.common.owners[space] == seat:
        return resources.MOST_AT_ONCE if holds_group(position, seat, space) else 1
    return 2 if position.board.spaces[space].kind == "wild_times" else 0
