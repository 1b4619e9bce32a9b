import pytest

from tests.games.monopoly.town import (
    BROWNS,
    GAME,
    town,
)
from tests.monopoly_common.tables import (
    CC,
    CH,
    A,
    B,
    C,
    cash,
    draw,
    end_turn,
    give_jail_card,
    idle_turn,
    lock_up,
    on_top,
    roll,
    seat,
    trade,
)
from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.testing import given


@pytest.mark.rules("MON-1", "MON-5")
def test_setup_shuffles_and_then_the_best_throw_starts():
    table = given(GAME, seats=3, dice=[3, 3, 4, 5, 6, 3, 1, 2, 2, 2])
    assert [fact.deck for fact in table.opening.of(parts.DeckShuffled)] == [CH, CC]
    assert [fact.seat for fact in table.opening.of(parts.DiceRolled)] == [A, B, C, B, C]
    assert list(table.state.common.players) == [parts.Player(cash=1500)] * 3
    assert not any(table.state.common.owners)
    assert table.awaited == [(C, "start")]
    idle_turn(table)
    assert table.awaited == [(A, "start")]


@pytest.mark.rules("MON-3", "MON-10")
def test_the_bank_pays_for_landing_on_go_however_much_is_out():
    table = town(cash=[10**12], at=[37])
    roll(table, 1, 2)
    assert cash(table)[0] == 10**12 + 200


@pytest.mark.rules("MON-11")
@pytest.mark.parametrize(
    ("space", "left"), [(4, 1300), (38, 1400), (20, 1500), (10, 1500), (6, 1500)]
)
def test_taxes_charge_and_idle_spaces_do_not(space, left):
    table = town(at=[space - 3], a=[6])
    roll(table, 1, 2)
    assert (cash(table), table.awaited) == ((left, 1500, 1500), [(A, "end")])


@pytest.mark.rules("MON-12", "MON-13")
@pytest.mark.parametrize(
    ("deck", "card", "space", "change"),
    [
        *[(CH, 1, 0, 200), (CH, 2, 10, 0), (CH, 4, 5, 200), (CH, 5, 11, 200), (CH, 6, 24, 0)],
        *[(CH, 7, 39, 0), (CH, 8, 25, 0), (CH, 9, 25, 0), (CH, 10, 28, 0), (CH, 11, 19, 0)],
        *[(CH, 12, 22, 50), (CH, 13, 22, 150), (CH, 14, 22, -15), (CH, 15, 22, -100)],
        *[(CH, 16, 22, -200), (CC, 1, 0, 200), (CC, 2, 10, 0), (CC, 4, 17, 200)],
        *[(CC, 5, 17, 100), (CC, 6, 17, 100), (CC, 7, 17, 100), (CC, 8, 17, 50), (CC, 9, 17, 25)],
        *[(CC, 10, 17, 20), (CC, 11, 17, 10), (CC, 12, 17, 20), (CC, 13, 17, -50)],
        *[(CC, 14, 17, -50), (CC, 15, 17, -100), (CC, 16, 17, -275)],
    ],
)
def test_every_card_does_what_it_says_and_goes_under_its_deck(deck, card, space, change):
    table = town(a=BROWNS, built={BROWNS: (4, 5)})
    draw(table, deck, card)
    assert (seat(table, A).space, cash(table)[0]) == (space, 1500 + change)
    assert seat(table, A).jailed == (card == 2)
    assert table.state.common.decks[deck - 1].cards[-1] == card


@pytest.mark.rules("MON-13")
def test_moving_back_onto_a_card_space_draws_again():
    table = town(at=[33])
    on_top(table, CH, 11)
    on_top(table, CC, 4)
    answer = roll(table, 1, 2)
    back = parts.Moved(seat=A, origin=36, path=[35, 34, 33], backward=True)
    assert (answer.of(parts.Moved)[-1], cash(table)[0]) == (back, 1700)


@pytest.mark.rules("MON-12", "MON-52")
@pytest.mark.parametrize(("deck", "other"), [(CH, CC), (CC, CH)])
def test_a_jail_card_is_kept_until_used(deck, other):
    table = town(seats=2)
    draw(table, deck, 3)
    end_turn(table)
    lock_up(table, A)
    assert table.when(A, parts.UseJailCard(deck=deck)).refused_by == "MON-52"
    idle_turn(table)
    assert 3 not in table.state.common.decks[deck - 1].cards
    assert table.when(A, parts.UseJailCard(deck=other)).refused_by == "MON-52"
    table.play(A, parts.UseJailCard(deck=deck))
    assert seat(table, A) == parts.Player(cash=1500, space=10)
    assert table.state.common.decks[deck - 1].cards[-1] == 3


@pytest.mark.rules("MON-52", "MON-55")
def test_paying_the_fine_needs_cash_and_brings_a_normal_turn():
    table = town(cash=[49])
    assert table.when(A, parts.PayFine()).refused_by == "MON-52"
    lock_up(table, A, failed_rolls=2)
    assert table.when(A, parts.PayFine()).refused_by == "MON-55"
    seat(table, A).cash, start = 50, table.decisions
    table.play(A, parts.PayFine())
    assert (cash(table)[0], table.decisions) == (0, start)
    roll(table, 5, 5)
    assert table.awaited == [(A, "extra_roll")]


@pytest.mark.rules("MON-52")
@pytest.mark.parametrize(("failed_rolls", "refusal"), [(1, None), (2, "MON-52")])
def test_the_publishers_fine_cannot_be_paid_on_the_third_turn(failed_rolls, refusal):
    table = town(early_fine=pb.EARLY_FINE_FIRST_TWO)
    lock_up(table, A, failed_rolls)
    assert table.when(A, parts.PayFine()).refused_by == refusal


@pytest.mark.rules("MON-53")
@pytest.mark.parametrize(
    ("faces", "after"),
    [((5, 5), {"space": 20}), ((4, 6), {"space": 10, "jailed": True, "failed_rolls": 2})],
)
def test_only_a_double_rolls_out_of_jail_and_it_earns_no_roll(faces, after):
    table = town()
    lock_up(table, A, failed_rolls=1)
    roll(table, *faces)
    assert (seat(table, A), table.awaited) == (parts.Player(cash=1500, **after), [(A, "end")])


@pytest.mark.rules("MON-54")
def test_the_move_waits_for_a_fine_that_no_card_can_now_replace():
    table = town(cash=[0], a=[5])
    lock_up(table, A, failed_rolls=2)
    give_jail_card(table, A, CH)
    roll(table, 4, 6)
    assert table.when(A, parts.UseJailCard(deck=CH)).refused_by == "MON-54"
    assert seat(table, A).space == 10
    table.play(A, pb.Mortgage(space=5))
    assert seat(table, A) == parts.Player(cash=50, space=20, jail_cards=[CH])


@pytest.mark.rules("MON-51")
def test_a_jailed_seat_builds_trades_and_takes_rent():
    table = town(b=[1, 3, 5])
    lock_up(table, B)
    table.play(B, pb.Build(streets=[3]))
    trade(table, B, C, give={"deeds": [5]}, take={"cash": 100})
    roll(table, 1, 2)
    assert cash(table) == (1480, 1570, 1400)


@pytest.mark.rules("MON-73")
@pytest.mark.parametrize(("percentage", "tax"), [(False, 200), (True, 173)])
def test_the_income_tax_choice_goes_by_worth_at_landing(percentage, tax):
    built = {BROWNS: (1, 1)}
    table = town(cash=[1501], a=BROWNS, built=built, income_tax=pb.INCOME_TAX_CHOICE)
    roll(table, 1, 3)
    table.play(A, pb.SellBuildings(group="brown", levels=[0, 0]))
    table.play(A, pb.PayTax(percentage=percentage))
    assert cash(table)[0] == 1551 - tax


@pytest.mark.rules("MON-73")
def test_luxury_tax_offers_no_choice():
    table = town(at=[35], income_tax=pb.INCOME_TAX_CHOICE)
    roll(table, 1, 2)
    assert (cash(table)[0], table.awaited) == (1400, [(A, "end")])


@pytest.mark.rules("MON-75")
def test_taxes_fines_and_card_charges_fill_the_pot_and_purchases_do_not():
    table = town(parking_pot=True)
    roll(table, 2, 2)
    roll(table, 1, 1)
    table.play(A, parts.Buy())
    draw(table, CH, 14)
    end_turn(table)
    lock_up(table, B)
    table.play(B, parts.PayFine())
    roll(table, 4, 6)
    assert (cash(table)[1], table.state.pot) == (1450 + 200 + 15 + 50, 0)


@pytest.mark.rules("MON-76")
@pytest.mark.parametrize(("faces", "salary"), [((1, 2), 400), ((1, 3), 200)])
def test_double_go_pays_only_for_stopping_there(faces, salary):
    table = town(at=[37], double_go=True)
    roll(table, *faces)
    assert cash(table)[0] == 1500 + salary


@pytest.mark.rules("MON-75")
def test_only_free_parking_pays_out_the_pot():
    table = town(parking_pot=True)
    table.state.pot = 300
    roll(table, 4, 6)
    assert (cash(table)[0], table.state.pot) == (1500, 300)


@pytest.mark.rules("MON-11")
def test_a_seat_owes_itself_no_rent():
    table = town(cash=[0], a=[6])
    assert not roll(table, 2, 4).of(parts.Paid)
    assert table.awaited == [(A, "end")]


@pytest.mark.rules("MON-52")
@pytest.mark.parametrize(
    ("prisoner", "purse", "failed_rolls", "listed"),
    [(A, 50, 1, True), (A, 49, 1, False), (A, 50, 2, False), (B, 50, 1, False)],
)
def test_the_fine_is_listed_exactly_when_it_can_be_paid(prisoner, purse, failed_rolls, listed):
    table = town(cash=[purse, purse], early_fine=pb.EARLY_FINE_FIRST_TWO)
    lock_up(table, prisoner, failed_rolls)
    assert (parts.PayFine() in table.legal(prisoner)) == listed
    assert (table.when(prisoner, parts.PayFine()).refusal is None) == listed
