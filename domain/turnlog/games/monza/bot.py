"""A bot that drives to the space from which the rest of the lap looks easiest."""

from functools import lru_cache
from heapq import nlargest
from random import Random

from google.protobuf.message import Message

from turnlog.games.monza.board import FINISH, Circuit
from turnlog.games.monza.cars import Position, bonus_steps, car, exits, may_reroll, seats_on
from turnlog.games.monza.rules import routes
from turnlog.games.monza.rules.routes import Route
from turnlog.monza.v1 import monza_pb2 as pb

BEAM = 40
"""How many routes of each length are followed up, which bounds the search with tiles."""
TILE_WORTH, TURBO_WORTH, BUMP_WORTH, FINISH_WORTH = 2.5, 1.5, 1.0, 1000
"""In the units of `_effort`, where an ordinary step is between 1 and 2."""


def choose(position: Position, seat: int, rng: Random) -> Message:
    if position.state.phase == pb.PHASE_ROLL:
        return pb.Roll()
    if position.state.phase == pb.PHASE_BONUS:
        effort = _effort(position.board)
        return pb.TakeBonus(space=min(bonus_steps(position, seat), key=lambda s: effort[s.id]).id)
    best = _best_route(position, seat)
    poor_roll = may_reroll(position, seat) and len(best.dice) >= 4 and best.end.id != FINISH
    if poor_roll and (spare := routes.dice_left_by(position, routes.furthest(position, seat))):
        return pb.Reroll(dice=spare)
    return routes.command_for(position, best)


@lru_cache(maxsize=16)
def _effort(circuit: Circuit) -> dict[str, float]:
    """How hard the rest of the lap is from each space. One with few colours ahead holds cars up."""
    effort = {FINISH: 0.0}
    for name in sorted(circuit.exits, key=lambda name: -circuit.spaces[name].end)[1:]:
        ahead = circuit.exits[name]
        chance = 1 - (1 - len({space.colour for space in ahead}) / 6) ** 4
        effort[name] = 1 / chance + sum(effort[space.id] for space in ahead) / len(ahead)
    return effort


def _best_route(position: Position, seat: int) -> Route:
    effort = _effort(position.board)

    def worth(route: Route) -> float:
        if route.end.id == FINISH:
            dice_only = position.options.count_dice_only
            return FINISH_WORTH + (len(route.dice) if dice_only else -len(route.path))
        bumps = route.path and seats_on(position, route.end.id)
        return (
            TILE_WORTH * len(route.tiles)
            + TURBO_WORTH * routes.earns_turbo(position, route)
            + BUMP_WORTH * bool(bumps)
            - effort[route.end.id]
        )

    def may_end(route: Route) -> bool:
        ahead = exits(position, seat, route.end.id)
        return not position.board.must_move or all(s.colour not in route.dice for s in ahead)

    endings: list[Route] = []
    layer = [routes.standing_still(position, seat, tuple(car(position, seat).accelerators))]
    while layer:
        endings += filter(may_end, layer)
        layer = nlargest(BEAM, routes.one_step_longer(position, seat, layer), key=worth)
    return max(endings, key=worth)
