"""No rent in jail, a lap before buying, a prize for double ones, and a seeded pot."""

import pytest

from tests.games.monopoly.town import GAME, town
from tests.monopoly_common.tables import (
    CH,
    A,
    B,
    C,
    cash,
    deeds,
    draw,
    end_turn,
    lock_up,
    roll,
    seat,
    trade,
)
from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.engine import Invalid
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.testing import win_rate


@pytest.mark.rules("MON-77")
@pytest.mark.parametrize(
    ("option", "jailed", "rent"), [(True, True, 0), (True, False, 4), (False, True, 4)]
)
def test_a_jailed_owner_collects_no_rent(option, jailed, rent):
    table = town(at=[0, 10], b=[3], no_rent_in_jail=option)
    seat(table, B).jailed = jailed

    answer = roll(table, 1, 2)

    assert cash(table) == (1500 - rent, 1500 + rent, 1500)
    assert ("MON-77" in answer.rules) == (rent == 0)


@pytest.mark.rules("MON-77")
def test_no_dice_are_thrown_for_a_jailed_owners_utility():
    table = town(b=[28], no_rent_in_jail=True)
    lock_up(table, B)

    assert draw(table, CH, 10).of(pb.RentSpared) == [
        pb.RentSpared(seat=A, space=28, owner_jailed=True)
    ]


@pytest.mark.rules("MON-78")
def test_a_deed_stays_with_the_bank_on_the_first_lap_and_is_offered_once_go_is_passed():
    table = town(at=[0, 38], lap_before_buying=True)

    roll(table, 1, 2)
    assert (table.awaited, deeds(table, A)) == ([(A, "end")], [])
    end_turn(table)
    roll(table, 2, 3)
    assert table.awaited == [(B, "buy")]


@pytest.mark.rules("MON-78")
def test_only_seats_that_have_been_round_bid_and_any_seat_may_trade():
    table = town(at=[38], lap_before_buying=True)
    table.state.on_first_lap.remove(C)
    roll(table, 2, 3)

    assert table.play(A, parts.Decline()).of(parts.AuctionOpened)[0].bidders == [C, A]
    table.play(C, parts.Bid(amount=1))
    table.time_out()
    trade(table, C, B, give={"deeds": [3]})
    assert deeds(table, B) == [3]


@pytest.mark.rules("MON-78")
def test_a_bankrupt_seats_deeds_stay_with_the_bank_if_nobody_may_bid():
    table = town(cash=[0], a=[1], lap_before_buying=True)
    roll(table, 1, 3)

    table.play(A, parts.DeclareBankruptcy())

    assert (table.awaited, any(table.state.common.owners)) == ([(B, "start")], False)


@pytest.mark.rules("MON-79")
@pytest.mark.parametrize(
    ("dice", "options", "after"),
    [
        ((1, 1), {}, 2000),
        ((2, 2), {}, 1500),
        ((1, 1), {"edition": pb.EDITION_ELECTRONIC}, 20_000_000),
    ],
)
@pytest.mark.parametrize("jailed", [False, True])
def test_the_bank_pays_a_prize_for_double_ones(dice, options, after, jailed):
    table = town(at=[10], double_ones_prize=500, **options)
    seat(table, A).jailed = jailed

    roll(table, *dice)

    assert cash(table)[0] == after


@pytest.mark.rules("MON-79")
def test_a_throw_for_rent_wins_no_prize():
    table = town(at=[19], b=[28], double_ones_prize=500)
    table.state.common.decks[0].cards[:] = [10, *range(1, 10), *range(11, 17)]

    roll(table, 1, 2, 1, 1)

    assert cash(table) == (1480, 1520, 1500)


@pytest.mark.rules("MON-80")
@pytest.mark.parametrize(("parking_pot", "won"), [(True, 300), (False, 100)])
def test_the_pot_starts_at_its_seed_and_returns_to_it(parking_pot, won):
    table = town(at=[0, 17], pot_seed=100, parking_pot=parking_pot)
    roll(table, 1, 3)
    end_turn(table)

    roll(table, 1, 2)

    assert (cash(table), table.state.pot) == ((1300, 1500 + won, 1500), 100)


@pytest.mark.parametrize("name", ["double_ones_prize", "pot_seed"])
@pytest.mark.parametrize("amount", [-1, 100_001])
def test_an_amount_out_of_range_is_refused(name, amount):
    with pytest.raises(Invalid, match=f"options.{name}: must be from 0 to 100,000"):
        town(**{name: amount})


def test_the_bot_still_beats_random_play():
    options = pb.Options(
        no_rent_in_jail=True,
        lap_before_buying=True,
        double_ones_prize=500,
        pot_seed=100,
        round_limit=60,
    )

    assert win_rate(GAME, matches=10, options=options) >= 0.8
