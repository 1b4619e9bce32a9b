import pytest

from tests.games.monopoly.town import (
    BROWNS,
    DARK_BLUES,
    GAME,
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
    end_turn,
    offer,
    roll,
    seat,
)
from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.monopoly.v1 import monopoly_pb2 as pb


def auction_of_oriental(**position):
    table = town(**position)
    roll(table, 2, 4)
    table.play(A, parts.Decline())
    return table


@pytest.mark.rules("MON-16", "MON-55")
def test_a_purchase_needs_cash_in_hand():
    table = town(cash=[99], a=[1])
    roll(table, 2, 4)
    assert table.when(A, parts.Buy()).refused_by == "MON-55"
    table.play(A, pb.Mortgage(space=1))
    table.play(A, parts.Buy())
    assert (deeds(table, A), cash(table)[0]) == ([1, 6], 29)


@pytest.mark.rules("MON-19")
@pytest.mark.parametrize(
    ("edition", "step"), [(pb.EDITION_STANDARD, 1), (pb.EDITION_ELECTRONIC, 10_000)]
)
def test_a_bid_beats_the_last_by_a_step_and_stays_within_cash(edition, step):
    table = auction_of_oriental(edition=edition)
    assert table.when(B, parts.Bid(amount=step - 1)).refused_by == "MON-19"
    table.play(B, parts.Bid(amount=step))
    assert table.when(C, parts.Bid(amount=2 * step - 1)).refused_by == "MON-19"
    table.play(C, parts.Bid(amount=2 * step))
    assert table.when(A, parts.Bid(amount=1500 * step + 1)).refused_by == "MON-19"
    table.play(A, parts.Bid(amount=1500 * step))


@pytest.mark.rules("MON-18", "MON-67")
def test_a_pass_is_final_and_nobody_bids_out_of_turn():
    table = auction_of_oriental()
    assert table.when(C, parts.Bid(amount=5)).refused_by == "GEN-1"
    table.play(B, parts.PassAuction())
    table.play(C, parts.Bid(amount=5))
    table.play(A, parts.Bid(amount=6))
    assert table.awaited == [(C, "auction")]


@pytest.mark.rules("MON-20")
def test_the_bank_keeps_a_deed_that_draws_no_bid():
    table = auction_of_oriental()
    for bidder in (B, C, A):
        table.play(bidder, parts.PassAuction())
    assert (table.state.common.owners[6], table.awaited) == (0, [(A, "end")])


@pytest.mark.rules("MON-74")
def test_without_auctions_the_bank_keeps_declined_and_forfeited_deeds():
    table = auction_of_oriental(b=[5], auctions=pb.AUCTIONS_OFF)
    table.resign(B)
    end_turn(table)
    assert not any(table.state.common.owners)
    assert table.awaited == [(C, "start")]


@pytest.mark.rules("MON-69")
def test_in_an_auction_only_the_awaited_bidder_raises_money():
    table = auction_of_oriental(b=[5], c=[1, 3, 15], built={BROWNS: (1, 1)})
    assert table.when(C, pb.Mortgage(space=15)).refused_by == "MON-69"
    sale = pb.SellBuildings(group="brown", levels=[0, 0])
    assert table.when(C, sale).refused_by == "MON-69"
    table.play(B, pb.Mortgage(space=5))
    table.play(B, parts.Bid(amount=1600))
    table.play(C, sale)


@pytest.mark.rules("MON-22")
@pytest.mark.parametrize(("level", "rent"), list(enumerate([100, 200, 600, 1400, 1700, 2000])))
def test_street_rent_follows_the_level(level, rent):
    table = town(cash=[2000], at=[36], b=DARK_BLUES, built={DARK_BLUES: (level, level)})
    roll(table, 1, 2)
    assert cash(table)[:2] == (2000 - rent, 1500 + rent)


@pytest.mark.rules("MON-22", "MON-23", "MON-24", "MON-25", "MON-26")
@pytest.mark.parametrize(
    ("held", "mortgaged", "rent"),
    [
        *[([9, 8], [], 8), ([15], [], 25), ([15, 5], [5], 50), ([15, 5, 25], [], 100)],
        *[([15, 5, 25, 35], [], 200), ([12], [], 28), ([12, 28], [28], 70), ([12, 28], [12], 0)],
    ],
)
def test_rent_on_the_first_deed_listed_after_a_roll_of_seven(held, mortgaged, rent):
    table = town(at=[held[0] - 7], b=held, mortgaged=mortgaged)
    roll(table, 3, 4)
    assert (cash(table)[:2], deeds(table, B)) == ((1500 - rent, 1500 + rent), sorted(held))


@pytest.mark.rules("MON-15")
def test_the_utility_card_makes_no_throw_when_no_rent_is_due():
    table = town(b=[28], mortgaged=[28])
    assert len(draw(table, CH, 10).of(parts.DiceRolled)) == 1


@pytest.mark.rules("MON-27")
@pytest.mark.parametrize(("answer", "rent"), [(parts.ClaimRent(), 4), (parts.WaiveRent(), 0)])
def test_a_rent_that_must_be_claimed_is_fixed_at_landing(answer, rent):
    table = town(b=[3], rent=pb.RENT_ASK)
    roll(table, 1, 2)
    assert table.when(A, parts.EndTurn()).refused_by == "GEN-1"
    table.play(B, pb.Mortgage(space=3))
    table.play(B, answer)
    assert (cash(table)[0], table.awaited) == (1500 - rent, [(A, "end")])


@pytest.mark.rules("MON-39", "MON-41")
def test_only_the_owner_mortgages_and_redeems_and_only_once():
    table = town(cash=[0], a=[5])
    assert table.when(B, pb.Mortgage(space=5)).refused_by == "MON-39"
    assert table.when(A, pb.Redeem(space=5)).refused_by == "MON-41"
    table.play(A, pb.Mortgage(space=5))
    assert table.when(A, pb.Mortgage(space=5)).refused_by == "MON-39"
    assert table.when(A, pb.Redeem(space=5)).refused_by == "MON-55"
    seat(table, A).cash = 110
    (redeemed,) = table.play(A, pb.Redeem(space=5)).facts
    assert GAME.explain(table.position, redeemed) == [
        ("MON-39", "The principal is half the price: $100."),
        ("MON-41", "Interest is 10% of that, rounded up: $10."),
        ("MON-41", "Together they make $110."),
    ]


@pytest.mark.rules("MON-40")
@pytest.mark.parametrize("command", [pb.Mortgage(space=1), offer(B, give={"deeds": [1]})])
def test_a_building_on_one_street_ties_up_the_whole_group(command):
    table = town(a=BROWNS, built={BROWNS: (0, 1)})
    assert table.when(A, command).refused_by == "MON-40"
    table.play(A, pb.SellBuildings(group="brown", levels=[0, 0]))
    table.play(A, command)
