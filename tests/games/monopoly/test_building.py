import pytest

from tests.games.monopoly.town import (
    BROWNS,
    DARK_BLUES,
    GAME,
    GREENS,
    LIGHT_BLUES,
    REDS,
    YELLOWS,
    levels,
    short_of_houses,
    town,
)
from tests.monopoly_common.tables import (
    A,
    B,
    C,
    D,
    cash,
    idle_turn,
    roll,
)
from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.monopoly.v1 import monopoly_pb2 as pb


@pytest.mark.rules("MON-28")
@pytest.mark.parametrize(
    ("position", "street", "refusal"),
    [
        ({"a": [1]}, 1, "MON-28"),
        ({"b": BROWNS}, 1, "MON-28"),
        ({"a": BROWNS, "mortgaged": [3]}, 1, "MON-28"),
        ({"a": [12, 28]}, 12, "MON-28"),
        ({"a": BROWNS, "cash": [49]}, 1, "MON-55"),
        ({"a": BROWNS, "cash": [50]}, 1, None),
    ],
)
def test_building_needs_a_whole_clear_colour_group_and_the_cash(position, street, refusal):
    assert town(**position).when(A, pb.Build(streets=[street])).refused_by == refusal


@pytest.mark.rules("MON-29")
@pytest.mark.parametrize("command", [pb.Build(streets=[1]), pb.Redeem(space=5)])
@pytest.mark.parametrize(
    ("faces", "timing", "refusal"),
    [
        ((4, 6), pb.BUILD_TIMING_BETWEEN_TURNS, None),
        ((5, 5), pb.BUILD_TIMING_BETWEEN_TURNS, "MON-29"),
        ((5, 5), pb.BUILD_TIMING_PUBLISHED, None),
        ((2, 4), pb.BUILD_TIMING_PUBLISHED, "MON-29"),
    ],
)
def test_building_and_redeeming_wait_for_the_end_of_a_move(command, faces, timing, refusal):
    table = town(b=[1, 3, 5], mortgaged=[5], build_timing=timing)
    roll(table, *faces)
    assert table.when(B, command).refused_by == refusal


@pytest.mark.rules("MON-31")
def test_a_hotel_needs_four_houses_all_round_and_returns_its_own():
    table = short_of_houses(1, a=BROWNS, built={BROWNS: (4, 3)})
    assert table.when(A, pb.Build(streets=[1])).refused_by == "MON-31"
    table.play(A, pb.Build(streets=[3, 1]))
    assert table.when(A, pb.Build(streets=[1])).refused_by == "MON-31"
    assert "The bank has 4 houses and 11 hotels." in GAME.show(table.position)


@pytest.mark.rules("MON-32")
def test_one_purchase_goes_from_bare_streets_to_hotels():
    table = town(a=BROWNS)
    table.play(A, pb.Build(streets=BROWNS * 5))
    assert (levels(table, BROWNS), cash(table)[0]) == ((5, 5), 1000)


@pytest.mark.rules("MON-4", "MON-33")
def test_missing_houses_cannot_be_skipped_and_a_refused_list_builds_nothing():
    table = short_of_houses(1, a=BROWNS, built={BROWNS: (3, 3)})
    assert table.when(A, pb.Build(streets=[1, 3, 1, 3])).refused_by == "MON-4"
    assert table.when(A, pb.Build()).refused_by == "MON-33"
    assert (levels(table, BROWNS), cash(table)[0]) == ((3, 3), 1500)
    table.play(A, pb.Build(streets=[1]))


def eleven_hotels(**position):
    held = REDS + YELLOWS + GREENS + DARK_BLUES
    built = {held: [5] * 11, BROWNS: (4, 4), LIGHT_BLUES: (4, 4, 4)}
    return town(a=BROWNS, b=LIGHT_BLUES, c=held, built=built, **position)


@pytest.mark.rules("MON-4")
def test_there_is_no_thirteenth_hotel():
    table = eleven_hotels(cash=[1500, 0])
    table.play(A, pb.Build(streets=[1]))
    assert table.when(A, pb.Build(streets=[3])).refused_by == "MON-4"


@pytest.mark.rules("MON-34", "MON-36", "MON-67")
def test_an_unopposed_builder_gets_the_last_hotel_at_cost_and_a_fresh_clock():
    table = eleven_hotels()
    (interrupted,) = table.decisions
    table.play(A, pb.Build(streets=[3]))
    assert table.when(B, parts.Bid(amount=60, street=1)).refused_by == "MON-36"
    table.play(B, parts.PassAuction())
    assert (levels(table, BROWNS), cash(table)[0]) == ((4, 5), 1450)
    assert table.awaited == [(A, "start")]
    assert table.decisions[0].number != interrupted.number


@pytest.mark.rules("MON-35")
@pytest.mark.parametrize(
    ("purses", "browns", "awaited"),
    [
        ([1500, 199], (0, 0), (A, "start")),
        ([100, 400], (0, 0), (A, "start")),
        ([100, 600], (0, 0), (B, "auction")),
        ([1500, 400], (3, 3), (A, "start")),
        ([1500, 400], (2, 3), (B, "auction")),
    ],
)
def test_four_houses_are_contested_only_if_cash_and_room_ask_for_five(purses, browns, awaited):
    table = short_of_houses(4, cash=purses, a=BROWNS, b=DARK_BLUES, built={BROWNS: browns})
    table.play(A, pb.Build(streets=[1]))
    assert table.awaited == [awaited]


@pytest.mark.rules("MON-36", "MON-71")
def test_a_list_is_refused_while_a_rival_that_still_plays_wants_the_houses():
    table = short_of_houses(2, a=BROWNS, b=DARK_BLUES)
    assert table.when(A, pb.Build(streets=BROWNS)).refused_by == "MON-36"
    table.resign(B)
    table.play(A, pb.Build(streets=BROWNS))


@pytest.mark.rules("MON-71")
def test_a_bidder_cannot_take_the_auctioned_house_by_selling_a_hotel():
    table = short_of_houses(4, a=BROWNS, b=REDS + DARK_BLUES, built={REDS: (5, 5, 5)})
    sale = pb.SellBuildings(group="red", levels=[5, 5, 4])
    table.play(A, pb.Build(streets=[1]))
    assert table.when(B, sale).refused_by == "MON-71"
    table.play(B, pb.SellBuildings(group="red", levels=[1, 1, 1]))


@pytest.mark.rules("MON-37")
@pytest.mark.parametrize("left", [(2, 2, 1), (2, 1, 2), (2, 0, 0), (1, 1), (0, 0, -1)])
def test_a_sale_lowers_the_group_evenly(left):
    table = town(b=REDS, built={REDS: (2, 2, 1)})
    assert table.when(B, pb.SellBuildings(group="red", levels=left)).refused_by == "MON-37"
    sale = pb.SellBuildings(group="red", levels=[1, 0, 0])
    assert table.when(A, sale).refused_by == "MON-37"
    table.play(B, sale)
    assert cash(table)[1] == 1500 + 4 * 75


@pytest.mark.rules("MON-38")
def test_houses_that_a_sale_returns_can_stand_in_for_its_hotel():
    table = short_of_houses(0, a=REDS, built={REDS: (5, 4, 4)})
    assert table.when(A, pb.SellBuildings(group="red", levels=[3, 3, 3])).refused_by == "MON-38"
    table.play(A, pb.SellBuildings(group="red", levels=[3, 3, 2]))


@pytest.mark.rules("MON-68")
def test_pauses_are_served_in_turn_order_before_the_next_start():
    table = town(seats=4, a=BROWNS)
    for booker in (A, B, D):
        table.play(booker, pb.RequestPause())
    assert table.when(A, pb.RequestPause()).refused_by == "MON-68"
    idle_turn(table)
    assert table.when(B, parts.Roll()).refused_by == "GEN-1"
    table.play(C, pb.RequestPause())
    table.play(D, pb.RequestPause())
    table.play(D, pb.EndPause())
    table.play(A, pb.Build(streets=[1]))
    table.play(A, pb.EndPause())
    assert table.awaited == [(B, "start")]
    idle_turn(table)
    assert table.awaited == [(D, "pause")]


@pytest.mark.rules("MON-35")
def test_part_of_a_group_gives_no_demand():
    table = short_of_houses(1, a=BROWNS, b=[37])
    table.play(A, pb.Build(streets=[1]))
    assert (levels(table, BROWNS), table.awaited) == ((1, 0), [(A, "start")])
