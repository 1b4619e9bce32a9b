"""Buying houses and hotels."""

from collections.abc import Iterator

from turnlog.engine import Refusal, say
from turnlog.games.monopoly.board import HOTEL
from turnlog.games.monopoly.estate import NOUNS, Position, Table, stock
from turnlog.games.monopoly.rules import shortage
from turnlog.games.monopoly.rules.sites import next_building, open_sites
from turnlog.games.monopoly.rules.timing import may_invest, require_time_to_invest
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.monopoly_common.model.position import holds_group, owned_deed, player, require_cash


def build(table: Table, seat: int, command: pb.Build) -> None:
    """Each step is judged on the table that the steps before it left. A refusal drops them all."""
    require_time_to_invest(table, say("build"))
    if not command.streets:
        raise Refusal("MON-33", "Name at least one street to build on.")
    for street in command.streets:
        _check_step(table, seat, street)
        building = next_building(table, street)
        if not shortage.is_contested(table, seat, building):
            level, cost = table.state.levels[street] + 1, table.board.house_costs[street]
            built = pb.Built(seat=seat, space=street, level=level, paid=cost)
            table.emit("MON-31" if level == HOTEL else "MON-28", built)
        elif shortage.is_barred(table, seat, building):
            raise Refusal(
                "MON-36",
                "That {building} would be auctioned, and you have sold buildings during this turn. "
                "Ask again in the next turn.",
                building=NOUNS[building],
            )
        elif len(command.streets) == 1:
            shortage.open_auction(table, seat, street, building)
        else:
            raise Refusal(
                "MON-36",
                "The bank is short of {building}s and another seat wants one too. "
                "Ask for one at a time, and it will be auctioned.",
                building=NOUNS[building],
            )


def _check_step(position: Position, seat: int, number: int) -> None:
    town, levels = position.board, position.state.levels
    street = owned_deed(position, seat, number, "MON-28")
    group = town.group_of[number]

    if not street.colour:
        raise Refusal(
            "MON-28", "{street} is not a street, so nothing can be built on it.", street=street.name
        )
    if not holds_group(position, seat, number):
        raise Refusal(
            "MON-28", "You do not yet own all the {colour} streets.", colour=street.colour
        )
    if any(other in position.state.mortgaged for other in group):
        raise Refusal(
            "MON-28", "Redeem every {colour} street before you build.", colour=street.colour
        )
    if levels[number] == HOTEL:
        raise Refusal("MON-31", "{street} has a hotel, and takes nothing more.", street=street.name)

    building, emptiest = next_building(position, number), min(group, key=levels.__getitem__)
    if levels[emptiest] < levels[number]:
        rule = "MON-31" if building == pb.BUILDING_HOTEL else "MON-30"
        raise Refusal(
            rule, "{street} is lower, so build there first.", street=town.spaces[emptiest].name
        )

    if not stock(position, building):
        raise Refusal("MON-4", "The bank has no {building}s left.", building=NOUNS[building])
    if player(position, seat).cash < (cost := town.house_costs[number]):
        what = say("A {building} on {street}", building=NOUNS[building], street=street.name)
        require_cash(position, seat, cost, what)


def choices(position: Position, seat: int) -> Iterator[pb.Build]:
    if may_invest(position):
        cash, costs = player(position, seat).cash, position.board.house_costs
        for street in open_sites(position, seat):
            building = next_building(position, street)
            is_on_sale = stock(position, building) and not shortage.is_barred(
                position, seat, building
            )
            if costs[street] <= cash and is_on_sale:
                yield pb.Build(streets=[street])
