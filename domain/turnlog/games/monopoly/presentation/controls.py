"""A click on a deed builds, sells or mortgages there. Doing so on a whole group is a form."""

from collections.abc import Iterator, Sequence

from google.protobuf.message import Message

from turnlog.engine import Choice, Form, OneOf, SomeOf, count, listing, say
from turnlog.games.monopoly.board import HOTEL
from turnlog.games.monopoly.estate import Group, Position, houses_in, refund, stock
from turnlog.games.monopoly.rules.selling import levels_of
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.monopoly_common.model.position import money, player
from turnlog.monopoly_common.presentation import controls as shared
from turnlog.monopoly_common.presentation.drawing import place_of


def area(position: Position, seat: int, command: Message) -> str | None:
    match command:
        case pb.Build():
            return place_of(command.streets[0])
        case pb.Mortgage() | pb.Redeem():
            return place_of(command.space)
        case pb.SellBuildings():
            group = position.board.colour_groups[command.group]
            levels = zip(group, levels_of(position, group), command.levels, strict=True)
            lowered = [street for street, before, after in levels if after < before]
            return place_of(lowered[0]) if len(lowered) == 1 else None
    return shared.area(position, seat, command)


def forms(position: Position, seat: int, legal: Sequence[Message]) -> Iterator[Form]:
    builds = {c.streets[0] for c in legal if isinstance(c, pb.Build)}
    sales = {c.group for c in legal if isinstance(c, pb.SellBuildings)}
    for colour, group in position.board.colour_groups.items():
        if builds & set(group) and (plans := list(_building_plans(position, seat, group))):
            first = pb.Build(streets=[min(builds & set(group))])
            yield Form(
                say("Build on the {colour} streets", colour=colour),
                first,
                [OneOf("streets", say("Add"), plans)],
            )
        if colour in sales:
            field = OneOf("levels", say("Sell"), list(_selling_plans(position, group)))
            first_sale = next(
                c for c in legal if isinstance(c, pb.SellBuildings) and c.group == colour
            )
            yield Form(
                say("Sell buildings on the {colour} streets", colour=colour), first_sale, [field]
            )
    if any(isinstance(command, pb.SettleInheritance) for command in legal):
        deeds = shared.deed_choices(position, position.state.inherited, clickable=True)
        redeem = SomeOf("redeem", say("Redeem at once"), deeds)
        yield Form(say("Take over the mortgaged deeds"), pb.SettleInheritance(), [redeem])
    yield from shared.forms(position, seat, legal)


def _building_plans(position: Position, seat: int, group: Group) -> Iterator[Choice]:
    """One level more each time, built evenly, for as long as cash and the bank's stock last."""
    levels, streets, cost = levels_of(position, group), [], 0
    houses = stock(position, pb.BUILDING_HOUSE) + houses_in(levels)
    hotels = stock(position, pb.BUILDING_HOTEL) + levels.count(HOTEL)
    while (lowest := min(levels)) < HOTEL:
        index = levels.index(lowest)
        levels[index] += 1
        streets.append(group[index])
        cost += position.board.house_costs[group[index]]
        is_short = houses_in(levels) > houses or levels.count(HOTEL) > hotels
        if is_short or cost > player(position, seat).cash:
            return
        added = count(len(streets), "building")
        yield Choice(
            say(
                "{added} for {cost}, making {levels}",
                added=added,
                cost=money(cost),
                levels=_levels(levels),
            ),
            list(streets),
        )


def _selling_plans(position: Position, group: Group) -> Iterator[Choice]:
    """One level fewer each time. Breaking a hotel up needs houses, which the bank may lack."""
    levels, sold, received = levels_of(position, group), 0, 0
    on_sale = position.state.contested == pb.BUILDING_HOUSE
    houses = stock(position, pb.BUILDING_HOUSE) - on_sale + houses_in(levels)
    while any(levels):
        index = max(range(len(group)), key=lambda index: (levels[index], index))
        levels[index] -= 1
        sold, received = sold + 1, received + refund(position, group[index])
        if houses_in(levels) <= houses:
            sale = {"sold": count(sold, "building"), "amount": money(received)}
            yield Choice(
                say("{sold} for {amount}, leaving {levels}", **sale, levels=_levels(levels)),
                list(levels),
            )


def _levels(levels: Sequence[int]) -> str:
    return listing(say("a hotel") if level == HOTEL else level for level in levels)
