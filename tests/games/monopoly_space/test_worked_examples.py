import pytest

from tests.games.monopoly_space.orbit import BROWNS, ORANGES, orbit, resources
from tests.monopoly_common.tables import (
    A,
    B,
    C,
    cash,
    deeds,
    end_turn,
    roll,
    seat,
    working,
)
from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.monopoly_space.v1 import monopoly_space_pb2 as pb

ONE = pb.BuyResources(count=1)


@pytest.mark.rules("SPC-6", "SPC-20", "SPC-34")
def test_a_purchase_brings_the_chance_of_a_resource():
    table = orbit()
    roll(table, 2, 4)
    table.play(A, parts.Buy())
    table.play(A, ONE)
    assert (deeds(table, A), cash(table)[0], resources(table)[0]) == ([6], 775, 1)


@pytest.mark.rules("SPC-28", "SPC-29", "SPC-30", "SPC-37", "SPC-39", "SPC-40", "SPC-41")
@pytest.mark.parametrize(("claims", "after"), [(True, (855, 895, 900)), (False, (875, 875, 900))])
def test_visitor_and_owner_each_buy_a_resource_whether_or_not_rent_is_claimed(claims, after):
    table = orbit(b=[8])
    roll(table, 3, 5)
    assert table.when(A, parts.EndTurn()).refused_by == "GEN-1"
    if claims:
        table.play(B, parts.ClaimRent())
    else:
        table.time_out(B)
    table.play(A, ONE)
    table.play(B, ONE)
    assert (cash(table), resources(table)) == (after, (1, 1, 0))


@pytest.mark.rules("SPC-31", "SPC-32", "SPC-33", "SPC-38")
@pytest.mark.parametrize(
    ("domes", "after", "rules"),
    [(0, (770, 980), ["SPC-31", "SPC-31"]), (2, (730, 1020), ["SPC-31", "SPC-31", "SPC-32"])],
)
def test_a_set_raises_the_rent_and_the_resource_and_a_dome_raises_the_rent(domes, after, rules):
    table = orbit(at=[10], b=ORANGES, domes=[0, domes])
    roll(table, 4, 5)
    claim = table.play(B, parts.ClaimRent())
    table.play(A, ONE)
    table.play(B, pb.BuyResources())
    assert cash(table)[:2] == after
    assert [step.rule for step in working(table, claim)] == rules


@pytest.mark.rules("SPC-9", "SPC-36")
def test_a_seat_buys_three_resources_on_its_own_set():
    table = orbit(at=[39], a=BROWNS)
    roll(table, 1, 3)
    assert table.when(A, pb.BuyResources(count=4)).refused_by == "SPC-36"
    table.play(A, pb.BuyResources(count=3))
    assert seat(table, A) == parts.Player(cash=1025, space=3, resources=3)


@pytest.mark.rules("SPC-21", "SPC-22", "SPC-23")
def test_an_auction_goes_in_tens_without_the_decliner():
    table = orbit(at=[8])
    roll(table, 1, 2)
    table.play(A, parts.Decline())
    table.play(B, parts.Bid(amount=10))
    assert table.when(C, parts.Bid(amount=15)).refused_by == "SPC-22"
    table.play(C, parts.Bid(amount=20))
    table.play(B, parts.PassAuction())
    assert (deeds(table, C), cash(table)[2], table.awaited) == ([11], 880, [(A, "end")])


@pytest.mark.rules("SPC-26", "SPC-27")
def test_the_only_opponent_buys_at_half_price_with_no_resource():
    table = orbit(seats=2, at=[34])
    roll(table, 1, 2)
    table.play(A, parts.Decline())
    table.play(B, parts.Buy())
    assert (deeds(table, B), cash(table)[1], table.awaited) == ([37], 725, [(A, "end")])


@pytest.mark.rules("SPC-44", "SPC-45")
def test_a_resource_paid_for_on_gravity_loss_goes_to_the_next_seat_past():
    table = orbit()
    roll(table, 1, 3)
    end_turn(table)
    assert (cash(table)[0], table.state.piles[4]) == (875, 1)
    roll(table, 4, 6)
    assert (resources(table), table.state.piles[4]) == ((0, 1, 0), 0)


@pytest.mark.rules("SPC-48", "SPC-49")
def test_with_nothing_to_take_a_seat_must_be_picked_to_pay():
    table = orbit(at=[9], resources=[2])
    roll(table, 1, 2)
    assert table.when(A, pb.PickNobody()).refused_by == "SPC-49"
    assert table.when(A, pb.PickSeat(seat=A)).refused_by == "SPC-48"
    table.play(A, pb.PickSeat(seat=B))
    assert (cash(table), resources(table)) == ((900, 875, 900), (3, 0, 0))


@pytest.mark.rules("SPC-45", "SPC-50", "SPC-51", "SPC-52")
def test_chained_warps_sweep_up_a_pile_and_a_salary():
    table = orbit(at=[31], piles={38: 2})
    roll(table, 1, 3)
    assert table.when(A, pb.Warp(space=6)).refused_by == "SPC-50"
    table.play(A, pb.Warp(space=5))
    table.play(A, pb.Warp(space=10))
    assert seat(table, A) == parts.Player(cash=1000, space=10, resources=2)


@pytest.mark.rules("SPC-53")
def test_four_warps_are_all_that_a_roll_allows():
    table = orbit()
    roll(table, 2, 3)
    for space in (15, 25, 35, 5):
        table.play(A, pb.Warp(space=space))
    assert (cash(table)[0], table.awaited) == (900, [(A, "end")])


@pytest.mark.rules("SPC-7", "SPC-13", "SPC-16", "SPC-17")
def test_a_double_earns_no_second_dome():
    table = orbit(resources=[8])
    table.play(A, pb.BuildDome(size=pb.DOME_SIZE_SMALL))
    roll(table, 5, 5)
    assert table.when(A, pb.BuildDome(size=pb.DOME_SIZE_LARGE)).refused_by == "SPC-16"
    assert (resources(table)[0], table.awaited) == (5, [(A, "extra_roll")])


@pytest.mark.rules("SPC-18", "SPC-19")
def test_a_complete_colony_stops_on_go_and_wins():
    table = orbit(at=[36], domes=[5])
    roll(table, 2, 4)
    assert seat(table, A) == parts.Player(cash=900, space=0)
    assert (table.result.rule, table.result.winners) == ("SPC-18", [A])


@pytest.mark.rules("SPC-12", "SPC-57")
def test_going_to_jail_passes_nothing_and_so_wins_nothing():
    table = orbit(at=[26], domes=[5], piles={38: 1, 4: 1})
    roll(table, 1, 3)
    assert (seat(table, A), table.result) == (parts.Player(cash=900, space=10, jailed=True), None)


@pytest.mark.rules("SPC-60", "SPC-61", "SPC-62")
def test_a_timeout_sells_deeds_from_the_lowest_space():
    table = orbit(cash=[10], at=[16], a=[1, 6], b=ORANGES)
    roll(table, 1, 2)
    table.play(B, parts.ClaimRent())
    assert table.when(A, parts.DeclareBankruptcy()).refused_by == "SPC-62"
    sales = [table.time_out(A).of(pb.DeedSold)[0] for _ in range(2)]
    assert [(sale.space, sale.received) for sale in sales] == [(1, 30), (6, 50)]
    assert (cash(table)[:2], deeds(table, A)) == ((10, 980), [])
