"""What is true of every position, and so is demanded of one that a caller supplies."""

from turnlog.engine import Invalid, require, require_range
from turnlog.games.monopoly.board import HOTEL
from turnlog.games.monopoly.estate import NOUNS, Position, stock
from turnlog.games.monopoly.rules.sites import sites_for
from turnlog.monopoly_common.invariants import check_holdings, check_play, require_distinct
from turnlog.monopoly_common.model.position import HUGE, live_seats


def check(position: Position) -> None:
    state = position.state
    check_holdings(position)
    for index, own in enumerate(state.common.players):
        require(not own.resources, f"common.players[{index}].resources", "this game has none")
    owned = [deed for deed, owner in enumerate(state.common.owners[:]) if owner]
    require_distinct(state.mortgaged, owned, "mortgaged", "owned deeds")
    require_distinct(state.inherited, state.mortgaged, "inherited", "mortgaged deeds")
    require_range(state.pot, 0, HUGE if position.board.has_pot else 0, "pot")
    _check_buildings(position)
    check_play(position)
    if not state.common.ending:
        _check_waiting(position)
        _check_auction(position)
        _check_buyers(position)


def _check_buildings(position: Position) -> None:
    state, town = position.state, position.board
    levels, owners = state.levels[:], state.common.owners[:]
    require(len(levels) == len(town.spaces), "levels", "must list every space")
    for street in (street for street, level in enumerate(levels) if level):
        place = f"levels[{street}]"
        require_range(levels[street], 0, HOTEL if town.spaces[street].colour else 0, place)
        for other in town.group_of[street]:
            if not owners[other] or owners[other] != owners[street] or other in state.mortgaged:
                raise Invalid(place, "a built group has one owner and no mortgage")
            require(levels[street] - levels[other] <= 1, place, "a group is built evenly")
    for building, noun in NOUNS.items():
        require(stock(position, building) >= 0, "levels", f"use more {noun}s than there are")


def _check_waiting(position: Position) -> None:
    state, live = position.state, live_seats(position)
    turn, kind = state.common.turn, state.common.decision.kind
    require_range(state.assessed_worth, 0, HUGE if kind == "tax" else 0, "assessed_worth")
    require(kind == "inherit" or not state.inherited, "inherited", 'goes with "inherit"')
    require_distinct(state.booked_pauses, live, "booked_pauses", "live seats")
    waiting = [seat for seat in live if turn.ended or seat != turn.seat]
    require_distinct(state.due_pauses, waiting, "due_pauses", "live seats not about to roll")
    between_turns = turn.ended or (not turn.dice and kind in ("pause", "auction"))
    require(between_turns or not state.due_pauses, "due_pauses", "come before the turn's start")
    require(kind == "auction" or not turn.ended, "common.turn.ended", "only auctions follow it")


def _check_buyers(position: Position) -> None:
    state, common, live = position.state, position.state.common, live_seats(position)
    noted = live if position.board.variant.version >= 2 else []
    require_distinct(state.sellers, noted, "sellers", "live seats, from version 2 of the rules")
    known = state.contested_by in [0, *(noted if state.contested else ())]
    require(known, "contested_by", "must be a live seat, during a building's auction")

    lapping = live if position.options.lap_before_buying else []
    require_distinct(state.on_first_lap, lapping, "on_first_lap", "live seats, with a first lap")
    buyers = [*common.auction.bidders] if common.auction.space else []
    buyers += [common.decision.seat] if common.decision.kind == "buy" else []
    require(not set(buyers) & set(state.on_first_lap), "on_first_lap", "may not buy or bid")


def _check_auction(position: Position) -> None:
    state, common = position.state, position.state.common
    auction = common.auction
    for_sale = [
        deed
        for deed in (position.board.group_of if auction.space else ())
        if not common.owners[deed] and deed != auction.space
    ]
    require_distinct(state.forfeited, for_sale, "forfeited", "unowned deeds that await auction")
    fallen = [seat for seat, own in enumerate(common.players, start=1) if own.bankruptcy]
    known = state.forfeited_by in (fallen if state.forfeited else [0])
    require(known, "forfeited_by", "must be a bankrupt seat while its deeds wait, and else unset")

    of_a_building = common.HasField("auction") and not auction.space
    require(bool(state.contested) == of_a_building, "contested", "goes with a building's auction")
    if of_a_building:
        require(stock(position, state.contested), "contested", "the bank has none to sell")
        sites = sites_for(position, auction.high_bidder, state.contested)
        require(
            auction.high_bidder and auction.street in sites,
            "common.auction.street",
            "must be a street where the high bidder may build",
        )
