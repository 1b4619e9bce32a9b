"""What is true of every position, and so is demanded of one that a caller supplies."""

from turnlog.engine import require, require_range
from turnlog.games.monopoly_space.colonies import FULL_COLONY, SIZE_NAMES, Position, built
from turnlog.games.monopoly_space.rules.resources import MOST_AT_ONCE
from turnlog.games.monopoly_space.rules.warp_run import WARPS_A_ROLL
from turnlog.monopoly_common.invariants import check_holdings, check_play, require_rule
from turnlog.monopoly_common.model.board_checks import require_money
from turnlog.monopoly_common.model.position import HUGE, live_seats, player
from turnlog.monopoly_space.v1 import monopoly_space_pb2 as pb


def check(position: Position) -> None:
    check_holdings(position)
    _check_colonies(position)
    _check_piles(position)
    require_range(position.state.warps, 0, WARPS_A_ROLL, "warps")
    check_play(position)
    common = position.state.common
    if common.ending:
        return
    require(not common.turn.ended, "common.turn.ended", "the next turn begins at once")
    if common.HasField("auction"):
        require(common.auction.space, "common.auction.space", "must be an unowned deed")
        fair = common.turn.seat not in common.auction.bidders
        require(fair, "common.auction.bidders", "must leave out the seat that declined")
    _check_offers(position)
    _check_order(position)


def _check_colonies(position: Position) -> None:
    colonies = position.state.colonies
    require(len(colonies) == position.seats, "colonies", "must hold one colony for each seat")
    for seat in position.all_seats:
        for size, full in FULL_COLONY.items():
            most = 0 if player(position, seat).bankruptcy else full
            place = f"colonies[{seat - 1}].{SIZE_NAMES[size]}_domes"
            require_range(built(position, seat, size), 0, most, place)


def _check_piles(position: Position) -> None:
    piles, orbit = position.state.piles[:], position.board
    require(len(piles) == len(orbit.spaces), "piles", "must list every space")
    for space, pile in enumerate(piles):
        if pile:
            require_range(pile, 0, HUGE if space in orbit.pile_spaces else 0, f"piles[{space}]")


def _check_offers(position: Position) -> None:
    state = position.state
    most = 2 if state.common.decision.kind in ("rent", "debt", "resource") else 0
    require(len(state.resource_offers) <= most, "resource_offers", f"at most {most} can wait now")
    for index, terms in enumerate(state.resource_offers):
        place = f"resource_offers[{index}]"
        require_range(terms.seat, 1, position.seats, f"{place}.seat")
        require_money(terms.price, f"{place}.price")
        require_range(terms.limit, 1, MOST_AT_ONCE, f"{place}.limit")
        require_rule(position, terms.rule, f"{place}.rule")


def _check_order(position: Position) -> None:
    state = position.state
    if not state.HasField("resource_order"):
        return
    decision, order = state.common.decision, state.resource_order
    owing = decision.kind == "debt" and decision.seat == order.payer
    require(owing, "resource_order.payer", "must be the seat in debt")
    takers = [pb.Holder(seat=seat) for seat in live_seats(position)]
    takers += [pb.Holder(pile=space) for space in position.board.pile_spaces]
    require(order.taker in takers, "resource_order.taker", "must be one live seat or one pile")
