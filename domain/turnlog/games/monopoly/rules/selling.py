"""Selling buildings back to the bank."""

from collections.abc import Iterator, Sequence

from turnlog.engine import Refusal, count, quoted, say
from turnlog.games.monopoly.estate import (
    Group,
    Position,
    Table,
    houses_in,
    refund,
    stock,
    whole_groups,
)
from turnlog.games.monopoly.rules.timing import may_raise_money, require_time_to_raise_money
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.monopoly_common.model.position import holds_group


def sell(table: Table, seat: int, command: pb.SellBuildings) -> None:
    require_time_to_raise_money(table, seat, say("sell"))
    group, after = table.board.colour_groups.get(command.group), command.levels[:]
    if group is None:
        raise Refusal(
            "MON-37", "There is no colour group called {group}.", group=quoted(command.group)
        )
    before = levels_of(table, group)
    if not (holds_group(table, seat, group[0]) and any(before)):
        raise Refusal(
            "MON-37", "You have no buildings on the {group} streets.", group=command.group
        )
    if len(after) != len(group):
        raise Refusal(
            "MON-37", "Give {count}: one for each street.", count=count(len(group), "level")
        )
    if after == before or not all(0 <= new <= old for new, old in zip(after, before, strict=True)):
        raise Refusal("MON-37", "A sale lowers at least one street, and raises none.")
    if max(after) - min(after) > 1:
        raise Refusal("MON-37", "Sell evenly: the levels left may differ by at most 1.")

    needed, left = houses_in(after) - houses_in(before), stock(table, pb.BUILDING_HOUSE)
    if needed > left:
        message = (
            "That sale needs {houses} from the bank, which has {left}. Sell more levels at once."
        )
        raise Refusal("MON-38", message, houses=count(needed, "house"), left=left)
    if needed > _spare_houses(table):
        raise Refusal("MON-71", "That sale would take the house that is being auctioned.")
    sell_down(table, "MON-37", seat, group, after)


def sell_down(table: Table, rule: str, seat: int, group: Group, after: Sequence[int]) -> None:
    sold = {s: table.state.levels[s] - level for s, level in zip(group, after, strict=True)}
    received = sum(levels * refund(table, street) for street, levels in sold.items())
    sale = pb.BuildingsSold(
        seat=seat, streets=group, levels=after, levels_sold=sum(sold.values()), received=received
    )
    sale.bars_auction = table.board.variant.version >= 2
    table.emit(rule, sale)


def levels_of(position: Position, group: Group) -> list[int]:
    levels = position.state.levels
    return [levels[street] for street in group]


def built_groups(position: Position, seat: int) -> list[Group]:
    return [group for group in whole_groups(position, seat) if any(levels_of(position, group))]


def _spare_houses(position: Position) -> int:
    on_sale = position.state.contested == pb.BUILDING_HOUSE
    return stock(position, pb.BUILDING_HOUSE) - on_sale


def choices(position: Position, seat: int) -> Iterator[pb.SellBuildings]:
    """For each group: one level off each of its highest streets, last first, and then all."""
    if not may_raise_money(position, seat):
        return
    for group in built_groups(position, seat):
        colour, before = position.board.spaces[group[0]].colour, levels_of(position, group)
        highest, spare = max(before), _spare_houses(position) + houses_in(before)
        for index in reversed(range(len(group))):
            after = [*before[:index], highest - 1, *before[index + 1 :]]
            if before[index] == highest and any(after) and houses_in(after) <= spare:
                yield pb.SellBuildings(group=colour, levels=after)
        yield pb.SellBuildings(group=colour, levels=[0] * len(group))
