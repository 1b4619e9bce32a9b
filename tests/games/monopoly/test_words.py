"""What a player is told must be enough to check the referee, and to choose."""

import pytest

from tests.games.monopoly.town import BROWNS, DARK_BLUES, GAME, short_of_houses, town
from tests.monopoly_common.tables import CH, A, B, C, draw, lock_up, offer, roll, working
from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.engine import Invalid
from turnlog.monopoly.v1 import monopoly_pb2 as pb


@pytest.mark.rules("MON-14", "MON-15")
@pytest.mark.parametrize(
    ("card", "edition", "ending"),
    [
        (7, pb.EDITION_STANDARD, "Advance to Boardwalk."),
        (8, pb.EDITION_STANDARD, "next railroad. Any rent there is doubled."),
        (10, pb.EDITION_STANDARD, "utility. Any rent there is $10 for each pip of a fresh throw."),
        (10, pb.EDITION_ELECTRONIC, "is $100,000 for each pip of a fresh throw."),
    ],
)
def test_a_card_that_changes_the_rent_says_so(card, edition, ending):
    table = town(edition=edition)
    (drawn,) = draw(table, CH, card).of(parts.CardDrawn)
    assert GAME.describe(table.position, drawn).endswith(f'{ending}"')


def test_a_space_before_go_is_not_taken_for_boardwalk():
    with pytest.raises(LookupError):
        GAME.label(town().position, pb.Mortgage(space=-1))


@pytest.mark.rules("MON-75")
def test_the_pot_shows_its_working():
    table = town(at=[17], parking_pot=True)
    table.state.pot = 265
    steps = working(table, roll(table, 1, 2))
    assert steps == [("MON-75", "The player takes all that the pot holds: $265.")]


def test_a_position_cannot_hold_a_debt_that_its_working_contradicts():
    table = town(cash=[10])
    roll(table, 1, 3)
    table.state.common.debts[0].payments[0].amount = 300
    with pytest.raises(Invalid) as fault:
        GAME.check(table.position)
    assert fault.value.place == "common.debts[0].payments[0].working"


def test_the_table_says_which_colour_each_letter_is():
    assert "A brown, B light blue, C pink, D orange, E red" in GAME.show(town().position)


@pytest.mark.rules("MON-54")
def test_a_jailed_seat_sees_how_many_tries_it_has_left():
    table = town()
    lock_up(table, A, failed_rolls=2)
    assert "Seat 1 is in jail, with 1 try left to roll a double." in GAME.show(table.position)


@pytest.mark.rules("MON-9")
def test_only_the_second_double_brings_a_warning():
    table = town()
    roll(table, 5, 5)
    assert "After that double, seat 1 must roll again." in GAME.show(table.position)
    roll(table, 5, 5)
    assert "a third double means jail" in GAME.show(table.position)


@pytest.mark.rules("MON-73")
def test_both_taxes_are_shown_before_the_choice():
    table = town(income_tax=pb.INCOME_TAX_CHOICE)
    roll(table, 1, 3)
    assert "a flat $200 in tax, or 10% of a worth of $1,500: $150." in GAME.show(table.position)


@pytest.mark.rules("MON-36")
def test_a_shortage_auction_shows_its_building_and_the_street_bid_for():
    table = short_of_houses(1, a=BROWNS, b=DARK_BLUES)
    table.play(A, pb.Build(streets=[1]))
    shown = GAME.show(table.position)
    assert "One house is up for auction. Seat 1 has bid $50 to build on Mediterranean" in shown


@pytest.mark.rules("MON-45")
def test_an_offer_of_a_mortgaged_deed_shows_the_interest():
    table = town(a=[12], mortgaged=[12])
    table.play(A, offer(B, {"deeds": [12]}, {"cash": 100}))
    assert "Accepting it also costs seat 2 $8 in interest." in GAME.show(table.position)


@pytest.mark.rules("MON-56", "MON-58")
def test_a_debtor_sees_its_means_and_its_creditor_the_bill():
    built = {BROWNS: (1, 1), DARK_BLUES: (2, 2)}
    table = town(cash=[100], at=[36], a=[*BROWNS, 5], b=DARK_BLUES, built=built, mortgaged=[5])
    roll(table, 1, 2)
    assert "Seat 1 has $100, and can raise that to $210." in GAME.show(table.position)
    table.play(A, parts.DeclareBankruptcy())
    assert "redeem Reading Railroad, or pay $10 in interest." in GAME.show(table.position)
    assert [GAME.label(table.position, command) for command in table.legal(B)[:2]] == [
        "Redeem nothing, and pay only the interest",
        "Redeem Reading Railroad for $110, and pay interest on any others",
    ]


@pytest.mark.rules("MON-66")
def test_a_match_won_by_resignation_is_not_shown_as_under_way():
    table = town()
    table.resign(B)
    assert "it is seat 1's turn" in GAME.show(table.position)
    table.resign(C)
    assert GAME.show(table.position).endswith("Won by seat 1 in round 1.")
