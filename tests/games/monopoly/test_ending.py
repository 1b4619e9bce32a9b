import pytest

from tests.games.monopoly.town import (
    BROWNS,
    levels,
    short_of_houses,
    town,
)
from tests.monopoly_common.tables import (
    CC,
    CH,
    A,
    B,
    C,
    D,
    cash,
    draw,
    end_turn,
    give_jail_card,
    idle_turn,
    offer,
    roll,
)
from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.monopoly.v1 import monopoly_pb2 as pb


@pytest.mark.rules("MON-56")
@pytest.mark.parametrize(("purse", "refusal"), [(89, None), (90, "MON-56")])
def test_bankruptcy_is_only_for_a_seat_that_cannot_raise_the_debt(purse, refusal):
    table = town(cash=[purse], a=[1, 3, 5], built={BROWNS: (1, 1)}, mortgaged=[5])
    roll(table, 1, 3)
    assert table.when(A, parts.DeclareBankruptcy()).refused_by == refusal


@pytest.mark.rules("MON-70")
def test_a_timeout_sells_a_whole_group_when_its_hotels_cannot_be_broken_up():
    table = short_of_houses(0, cash=[0], a=BROWNS, built={BROWNS: (5, 5)})
    roll(table, 1, 3)
    table.time_out()
    assert (levels(table, BROWNS), cash(table)[0]) == ((0, 0), 50)


def bankrupt_to_b(**position):
    table = town(a=[5, 12], b=[3], mortgaged=[5, 12], **position)
    give_jail_card(table, A, CH)
    roll(table, 1, 2)
    table.play(A, parts.DeclareBankruptcy())
    return table


@pytest.mark.rules("MON-49", "MON-57", "MON-58")
def test_a_creditor_redeems_only_if_it_can_pay_the_whole_bill():
    table = bankrupt_to_b(cash=[0, 117])
    table.play(B, offer(C, give={"jail_cards": [CH]}))
    assert table.when(C, parts.AcceptOffer(id=1)).refused_by == "MON-49"
    assert table.when(B, pb.SettleInheritance(redeem=[3])).refused_by == "MON-58"
    assert table.when(B, pb.SettleInheritance(redeem=[5])).refused_by == "MON-58"
    table.play(B, pb.SettleInheritance(redeem=[12]))
    assert (cash(table)[1], table.state.mortgaged) == (117 - 83 - 10, [5])


@pytest.mark.rules("MON-64")
def test_the_last_seat_wins_before_any_interest():
    table = bankrupt_to_b(seats=2, cash=[0, 0])
    assert (table.result.rule, table.result.winners, cash(table)) == ("MON-64", [B], (0, 0))


@pytest.mark.rules("MON-59", "MON-61", "MON-63")
def test_the_bank_clears_an_estate_and_auctions_it_before_the_next_turn():
    table = town(cash=[0], a=[5, 1, 3], built={BROWNS: (1, 1)}, mortgaged=[5])
    give_jail_card(table, A, CC)
    table.play(A, pb.RequestPause())
    roll(table, 2, 2)
    table.play(A, parts.DeclareBankruptcy())
    asked = []
    while table.awaited[0][1] == "auction":
        asked.append((table.state.common.auction.space, table.awaited[0][0]))
        table.time_out()
    assert asked == [(1, B), (1, C), (3, B), (3, C), (5, B), (5, C)]
    assert (levels(table, BROWNS), table.state.common.decks[CC - 1].cards[-1]) == ((0, 0), 3)
    assert table.awaited == [(B, "start")]
    assert table.when(A, pb.RequestPause()).refused_by == "MON-63"


@pytest.mark.rules("MON-57", "MON-62")
def test_paying_each_seat_is_one_debt_that_nobody_is_paid_part_of():
    table = town(cash=[60], a=[5])
    draw(table, CH, 15)
    assert cash(table) == (60, 1500, 1500)
    table.play(A, pb.Mortgage(space=5))
    assert cash(table) == (60, 1550, 1550)


@pytest.mark.rules("MON-62")
def test_collecting_from_each_seat_goes_in_turn_order():
    table = town(seats=4, cash=[0, 1500, 0, 1500], first_seat=B, a=[5], c=[15])
    draw(table, CC, 12)
    assert (table.awaited, cash(table)) == ([(C, "debt")], (0, 1500, 0, 1500))
    table.time_out()
    assert (table.awaited, cash(table)) == ([(A, "debt")], (0, 1520, 90, 1490))


@pytest.mark.rules("MON-58", "MON-63")
def test_interest_can_ruin_a_creditor_and_what_it_was_owed_is_dropped():
    table = town(seats=4, cash=[0, 0], b=[39], mortgaged=[39])
    draw(table, CC, 12)
    table.play(B, parts.DeclareBankruptcy())
    table.play(A, pb.SettleInheritance())
    table.play(A, parts.DeclareBankruptcy())
    table.play(C, parts.PassAuction())
    table.play(D, parts.PassAuction())
    assert (cash(table), table.awaited) == ((0, 0, 1500, 1500), [(C, "start")])


@pytest.mark.rules("MON-65", "MON-72")
@pytest.mark.parametrize(("purse", "ranks"), [(1819, [1, 2, 3]), (1820, [1, 1, 3])])
def test_the_round_limit_goes_to_the_highest_worth(purse, ranks):
    holdings = {"a": [1, 3, 5], "built": {BROWNS: (1, 1)}, "mortgaged": [5]}
    table = town(cash=[1500, purse], first_seat=B, round_limit=2, **holdings)
    for _ in range(6):
        idle_turn(table)
    assert (table.result.rule, table.result.ranks) == ("MON-65", ranks)


@pytest.mark.rules("MON-65", "MON-72")
def test_rounds_count_from_the_first_seat_when_it_is_out_and_later_bankrupts_rank_higher():
    table = town(seats=4, cash=[0, 0, 10], round_limit=2)
    for _ in (A, B):
        roll(table, 1, 3)
        table.time_out()
    for _ in (C, D, C, D):
        idle_turn(table)
    assert table.result.ranks == [4, 3, 2, 1]


@pytest.mark.rules("MON-48", "MON-66")
def test_a_seat_that_resigns_plays_defaults_and_is_bankrupt_when_the_turn_ends():
    table = town(b=[3])
    table.play(C, offer(B, take={"deeds": [3]}))
    table.resign(B)
    assert not table.state.common.offers
    roll(table, 1, 2)
    assert cash(table) == (1496, 1504, 1500)
    end_turn(table)
    assert table.state.common.auction == parts.Auction(space=3, bidders=[C, A])
    assert cash(table) == (1496, 0, 1500)


@pytest.mark.rules("MON-64", "MON-66")
def test_resigning_leaves_the_last_solvent_seat_the_winner_at_once():
    table = bankrupt_to_b(cash=[0])
    table.resign(C)
    assert (table.result.rule, table.result.winners) == ("MON-64", [B])


@pytest.mark.rules("MON-66")
def test_a_bid_stands_after_its_seat_resigns():
    table = town()
    roll(table, 2, 4)
    table.play(A, parts.Decline())
    table.play(B, parts.Bid(amount=40))
    table.resign(B)
    table.play(C, parts.PassAuction())
    table.play(A, parts.PassAuction())
    assert (table.state.common.owners[6], cash(table)[1]) == (B, 1460)


@pytest.mark.rules("MON-75")
def test_a_seat_ruined_by_a_tax_adds_nothing_to_the_pot():
    table = town(cash=[50], parking_pot=True)
    roll(table, 1, 3)
    table.play(A, parts.DeclareBankruptcy())
    assert table.state.pot == 0


@pytest.mark.rules("MON-64", "MON-66")
def test_the_general_rule_ends_a_match_that_every_other_seat_resigns():
    table = town(seats=2)
    table.resign(B)
    assert (table.result.rule, table.result.winners) == ("GEN-7", [A])


@pytest.mark.rules("MON-48", "MON-65")
def test_nothing_is_left_open_when_the_match_ends():
    table = town(seats=2, round_limit=1, b=[5])
    idle_turn(table)
    table.play(B, offer(A, give={"deeds": [5]}))
    idle_turn(table)
    assert (table.state.common.offers, table.legal(A), table.legal(B)) == ([], [], [])


@pytest.mark.rules("MON-56", "MON-70")
def test_a_timeout_pays_a_debt_that_takes_the_last_dollar():
    table = town(cash=[100], a=[5])
    roll(table, 1, 3)
    table.time_out()
    assert (cash(table)[0], table.state.mortgaged, table.awaited) == (0, [5], [(A, "end")])
