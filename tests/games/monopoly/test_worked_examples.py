import pytest

from tests.games.monopoly.town import (
    BROWNS,
    DARK_BLUES,
    ORANGES,
    PINKS,
    REDS,
    levels,
    short_of_houses,
    town,
)
from tests.monopoly_common.tables import (
    CH,
    A,
    B,
    C,
    cash,
    deeds,
    draw,
    lock_up,
    on_top,
    roll,
    seat,
    trade,
    working,
)
from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.monopoly.v1 import monopoly_pb2 as pb


@pytest.mark.rules("MON-6", "MON-10", "MON-16")
def test_salary_comes_before_a_purchase_beyond_go():
    table = town(at=[36])
    answer = roll(table, 3, 4)
    table.play(A, parts.Buy())
    assert answer.of(parts.Moved) == [parts.Moved(seat=A, origin=36, path=[37, 38, 39, 0, 1, 2, 3])]
    assert (deeds(table, A), cash(table)[0]) == ([3], 1640)


@pytest.mark.rules("MON-7", "MON-9")
def test_the_third_double_goes_to_jail_unmoved():
    table, stops = town(), []
    for _ in range(2):
        roll(table, 5, 5)
        stops.append((seat(table, A).space, seat(table, A).jailed))
        assert table.when(A, parts.EndTurn()).refused_by == "MON-7"
    answer = roll(table, 2, 2)
    assert stops == [(10, False), (20, False)]
    assert seat(table, A).jailed
    assert not answer.of(parts.Moved)


@pytest.mark.rules("MON-8", "MON-50")
def test_a_double_onto_go_to_jail_earns_no_roll_and_no_salary():
    table = town(at=[26])
    roll(table, 2, 2)
    assert seat(table, A) == parts.Player(cash=1500, space=10, jailed=True)
    assert table.awaited == [(A, "end")]


@pytest.mark.rules("MON-17", "MON-18", "MON-20")
def test_the_decliner_wins_its_own_auction():
    table = town()
    roll(table, 2, 4)
    table.play(A, parts.Decline())
    table.play(B, parts.Bid(amount=1))
    table.play(C, parts.PassAuction())
    table.play(A, parts.Bid(amount=40))
    table.play(B, parts.PassAuction())
    assert (deeds(table, A), cash(table)) == ([6], (1460, 1500, 1500))
    assert table.awaited == [(A, "end")]


@pytest.mark.rules("MON-21", "MON-22", "MON-26")
def test_a_mortgaged_street_still_completes_its_group():
    table = town(at=[10], b=ORANGES, mortgaged=[16])
    answer = roll(table, 4, 5)
    assert cash(table) == (1468, 1532, 1500)
    assert working(table, answer) == [
        ("MON-22", "The bare street's rent is $16."),
        ("MON-22", "The owner holds the whole group, which doubles it: $32."),
    ]


@pytest.mark.rules("MON-13", "MON-14", "MON-23")
def test_the_railroad_card_passes_go_and_doubles_the_rent():
    table = town(at=[31], b=[5, 15, 25])
    on_top(table, CH, 8)
    answer = roll(table, 2, 3)
    assert (seat(table, A).space, cash(table)) == (5, (1500, 1700, 1500))
    assert [step.rule for step in working(table, answer)] == ["MON-23", "MON-14"]


@pytest.mark.rules("MON-15")
def test_the_utility_card_charges_ten_times_a_throw_that_is_no_double():
    table = town(at=[17], b=[28])
    on_top(table, CH, 10)
    roll(table, 1, 4, 3, 3)
    assert (seat(table, A).space, cash(table)) == (28, (1440, 1560, 1500))
    assert table.awaited == [(A, "end")]


@pytest.mark.rules("MON-28", "MON-29", "MON-30", "MON-67")
def test_a_seat_builds_evenly_before_another_seats_roll():
    table = town(b=DARK_BLUES)
    waiting = table.decisions
    table.play(B, pb.Build(streets=[37, 39, 39]))
    assert table.when(B, pb.Build(streets=[39])).refused_by == "MON-30"
    assert (levels(table, DARK_BLUES), cash(table)[1]) == ((1, 2), 900)
    assert table.decisions == waiting


@pytest.mark.rules("MON-34", "MON-35", "MON-36")
def test_the_last_house_is_auctioned():
    table = short_of_houses(1, a=BROWNS, b=DARK_BLUES)
    table.play(A, pb.Build(streets=[1]))
    assert table.when(B, parts.Bid(amount=60, street=39)).refused_by == "MON-36"
    table.play(B, parts.Bid(amount=200, street=39))
    table.play(A, parts.PassAuction())
    assert levels(table, BROWNS + DARK_BLUES) == (0, 0, 0, 1)
    assert cash(table)[:2] == (1500, 1300)
    assert table.awaited == [(A, "start")]


@pytest.mark.rules("MON-37", "MON-38")
def test_with_no_houses_to_be_had_hotels_sell_only_whole():
    table = short_of_houses(0, a=REDS, built={REDS: (5, 5, 5)})
    assert table.when(A, pb.SellBuildings(group="red", levels=[5, 5, 4])).refused_by == "MON-38"
    table.play(A, pb.SellBuildings(group="red", levels=[0, 0, 0]))
    assert cash(table)[0] == 1500 + 1125


@pytest.mark.rules("MON-2", "MON-39", "MON-41")
@pytest.mark.parametrize(
    ("edition", "start", "gain", "cost"),
    [
        (pb.EDITION_STANDARD, 1500, 175, 193),
        (pb.EDITION_ELECTRONIC, 15_000_000, 1_750_000, 1_925_000),
    ],
)
def test_interest_is_rounded_up_after_scaling(edition, start, gain, cost):
    table = town(a=[37], edition=edition)
    table.play(A, pb.Mortgage(space=37))
    assert cash(table)[0] == start + gain
    table.play(A, pb.Redeem(space=37))
    assert cash(table)[0] == start + gain - cost


@pytest.mark.rules("MON-42", "MON-45", "MON-46")
def test_a_mortgaged_deed_bought_and_redeemed_later_pays_interest_twice():
    table = town(a=[12], mortgaged=[12])
    trade(table, B, A, give={"cash": 100}, take={"deeds": [12]})
    assert cash(table)[:2] == (1600, 1392)
    table.play(B, pb.Redeem(space=12))
    assert cash(table)[1] == 1309


@pytest.mark.rules("MON-54")
def test_the_third_failed_roll_pays_and_moves():
    table = town()
    lock_up(table, A, failed_rolls=2)
    roll(table, 4, 6)
    assert seat(table, A) == parts.Player(cash=1450, space=20)


@pytest.mark.rules("MON-56", "MON-57", "MON-58")
def test_a_creditor_takes_everything_and_pays_interest():
    built = {BROWNS: (1, 1), DARK_BLUES: (2, 2)}
    table = town(cash=[100], at=[34], a=[1, 3, 5], b=DARK_BLUES, built=built, mortgaged=[5])
    roll(table, 2, 3)
    table.play(A, parts.DeclareBankruptcy())
    assert cash(table)[1] == 1650
    table.play(B, pb.SettleInheritance())
    assert (deeds(table, B), cash(table)) == ([1, 3, 5, 37, 39], (0, 1640, 1500))
    assert (levels(table, BROWNS), table.state.mortgaged) == ((0, 0), [5])
    assert table.awaited == [(B, "start")]


@pytest.mark.rules("MON-59", "MON-60", "MON-61", "MON-62")
def test_the_bank_pays_several_creditors_and_auctions_the_estate():
    table = town(cash=[60], a=[6], mortgaged=[6])
    draw(table, CH, 15)
    table.time_out()
    assert cash(table) == (0, 1550, 1550)
    assert table.state.common.auction == parts.Auction(space=6, bidders=[B, C])
    assert table.state.mortgaged == []


@pytest.mark.rules("MON-55", "MON-70")
def test_a_timeout_mortgages_and_then_sells_until_the_debt_is_paid():
    built = {BROWNS: (2, 2), PINKS: (2, 2, 2)}
    table = town(cash=[10], at=[8], a=[1, 3, 5], b=PINKS, built=built)
    roll(table, 1, 2)
    debt, steps = table.decisions, []
    while table.decisions == debt:
        table.time_out()
        steps.append((table.state.mortgaged[:], levels(table, BROWNS)))
    assert steps == [([5], (2, 2)), ([5], (2, 1)), ([5], (1, 1))]
    assert cash(table) == (10, 1650, 1500)
