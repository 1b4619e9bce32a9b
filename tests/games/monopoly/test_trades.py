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
    deeds,
    give_jail_card,
    idle_turn,
    lock_up,
    offer,
    roll,
    seat,
    trade,
)
from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.monopoly.v1 import monopoly_pb2 as pb

FIRST = parts.AcceptOffer(id=1)


@pytest.mark.rules("MON-42", "MON-43", "MON-67")
def test_two_waiting_seats_trade_without_touching_the_open_decision():
    table = town(b=[1], c=[5])
    give_jail_card(table, C, CC)
    waiting = table.decisions
    trade(table, B, C, give={"deeds": [1], "cash": 70}, take={"deeds": [5], "jail_cards": [CC]})
    assert (deeds(table, B), deeds(table, C), cash(table)) == ([5], [1], (1500, 1430, 1570))
    assert (seat(table, B).jail_cards, table.decisions) == ([CC], waiting)


@pytest.mark.rules("MON-44", "MON-48")
def test_the_offer_accepted_first_wins_and_the_other_is_stale():
    table = town(a=[5])
    table.play(B, offer(A, give={"cash": 300}, take={"deeds": [5]}))
    table.play(C, offer(A, give={"cash": 200}, take={"deeds": [5]}))
    table.play(A, parts.AcceptOffer(id=2))
    trade(table, C, A, give={"deeds": [5]})
    assert table.when(A, FIRST).refused_by == "MON-48"


@pytest.mark.rules("MON-48")
@pytest.mark.parametrize(
    ("change", "refusal"),
    [
        (pb.Mortgage(space=5), "MON-48"),
        (pb.Redeem(space=15), "MON-48"),
        (parts.UseJailCard(deck=CH), "MON-48"),
        (parts.WithdrawOffer(id=1), "MON-48"),
        (pb.Mortgage(space=25), None),
    ],
)
def test_an_offer_lapses_when_something_in_it_changes(change, refusal):
    table = town(a=[5, 15, 25], mortgaged=[15])
    lock_up(table, A)
    give_jail_card(table, A, CH)
    table.play(A, offer(B, give={"deeds": [5, 15], "jail_cards": [CH]}))
    table.play(A, change)
    assert table.when(B, FIRST).refused_by == refusal


@pytest.mark.rules("MON-48")
def test_an_offer_lasts_through_the_first_turn_that_its_recipient_begins():
    table, still_open = town(b=[5]), []
    table.play(B, offer(A, give={"deeds": [5]}))
    for _ in range(4):
        idle_turn(table)
        still_open.append(len(table.state.common.offers))
    assert still_open == [1, 1, 1, 0]


@pytest.mark.rules("MON-48")
def test_a_seat_has_one_open_offer_and_five_a_turn():
    table, gift = town(b=[5]), offer(C, give={"deeds": [5]})
    for number in range(1, 6):
        table.play(B, gift)
        assert table.when(B, gift).refused_by == "MON-48"
        table.play(C, parts.RejectOffer(id=number))
    assert table.when(B, gift).refused_by == "MON-48"
    idle_turn(table)
    table.play(B, gift)


@pytest.mark.rules("MON-47", "MON-49")
@pytest.mark.parametrize(
    ("command", "refusal"),
    [
        (offer(B, give={"cash": 10}), "MON-47"),
        (offer(A, give={"deeds": [5]}), "MON-47"),
        (offer(B, give={"deeds": [5, 5]}), "MON-47"),
        (offer(B, give={"deeds": [5], "cash": -1}), "MON-47"),
        (offer(B, give={"deeds": [5]}, redeem=[5]), "MON-47"),
        (offer(B, give={"deeds": [15]}), "MON-49"),
        (offer(B, give={"jail_cards": [CH]}), "MON-49"),
        (offer(B, give={"resources": 1}), "MON-47"),
        (offer(B, give={"deeds": [5], "resources": 3}, take={"resources": 3}), "MON-47"),
        (offer(B, give={"resources": 1, "cash": 9}, take={"resources": 1}), "MON-47"),
        (offer(B, give={"deeds": [5]}, take={"cash": 1491}), "MON-49"),
        (offer(B, give={"deeds": [5]}, take={"cash": 1490}), None),
    ],
)
def test_an_offer_must_be_a_trade_that_could_happen(command, refusal):
    assert town(a=[5], mortgaged=[5]).when(A, command).refused_by == refusal


@pytest.mark.rules("MON-45", "MON-47")
def test_each_side_redeems_what_it_lists():
    table = town(a=[5, 12], b=[39], mortgaged=[5, 12, 39])
    table.play(A, offer(B, give={"deeds": [5, 12]}, take={"deeds": [39]}, redeem=[39]))
    assert table.when(C, FIRST).refused_by == "MON-47"
    table.play(B, parts.AcceptOffer(id=1, redeem=[5]))
    assert (cash(table)[:2], table.state.mortgaged) == ((1500 - 220, 1500 - 110 - 8), [12])


@pytest.mark.rules("MON-40", "MON-49")
def test_a_trade_is_checked_again_on_acceptance():
    table = town(cash=[1500, 100], a=BROWNS, b=[5])
    table.play(A, offer(B, give={"deeds": [1]}, take={"cash": 100}))
    table.play(A, pb.Build(streets=[3]))
    assert table.when(B, FIRST).refused_by == "MON-40"
    table.play(A, pb.SellBuildings(group="brown", levels=[0, 0]))
    seat(table, B).cash = 99
    assert table.when(B, FIRST).refused_by == "MON-49"
    table.play(B, pb.Mortgage(space=5))
    table.play(B, FIRST)


@pytest.mark.rules("MON-49")
@pytest.mark.parametrize(
    ("faces", "kind"), [((2, 4), "auction"), ((1, 2), "rent"), ((1, 3), "tax")]
)
def test_acceptance_waits_while_a_sum_is_being_settled(faces, kind):
    table = town(b=[3, 5], rent=pb.RENT_ASK, income_tax=pb.INCOME_TAX_CHOICE)
    roll(table, *faces)
    if kind == "auction":
        table.play(A, parts.Decline())
    table.play(B, offer(C, give={"deeds": [5]}))
    assert table.when(C, FIRST).refused_by == "MON-49"
    while table.decisions[0].kind == kind:
        table.time_out()
    table.play(C, FIRST)


@pytest.mark.rules("MON-49", "MON-55")
def test_a_debtor_cannot_trade_its_means_away_but_can_trade_its_way_out():
    table = town(cash=[50], a=[5])
    roll(table, 1, 3)
    cheap = offer(C, give={"deeds": [5]}, take={"cash": 149})
    assert table.when(A, cheap).refused_by == "MON-49"
    trade(table, A, C, give={"deeds": [5]}, take={"cash": 150})
    assert (cash(table)[0], table.awaited) == (0, [(A, "end")])


@pytest.mark.rules("MON-47", "MON-49")
@pytest.mark.parametrize(
    ("take", "refusal"),
    [
        ({"deeds": [25]}, "MON-49"),
        ({"deeds": [35]}, "MON-49"),
        ({"jail_cards": [CC]}, "MON-49"),
        ({"jail_cards": [CH, CH]}, "MON-47"),
        ({"deeds": [15], "cash": -1}, "MON-47"),
        ({"deeds": [15], "jail_cards": [CH]}, None),
    ],
)
def test_an_offer_asks_only_for_what_its_recipient_holds(take, refusal):
    table = town(b=[15], c=[25])
    give_jail_card(table, B, CH)
    assert table.when(A, offer(B, take=take)).refused_by == refusal


@pytest.mark.rules("MON-47")
def test_an_offer_is_told_with_the_deeds_that_its_sender_would_redeem():
    table = town(b=[5], mortgaged=[5])
    made = table.play(A, offer(B, give={"cash": 50}, take={"deeds": [5]}, redeem=[5]))
    terms = "$50 for Reading Railroad, redeeming Reading Railroad"
    assert (
        GAME.describe(table.position, made.facts[0]) == f"Seat 1 offers seat 2 {terms} (offer 1)."
    )
    assert f"Offer 1, seat 1 to seat 2: {terms}." in GAME.show(table.position)


@pytest.mark.rules("MON-45", "MON-49")
def test_a_deed_that_a_debtor_redeems_in_a_trade_counts_toward_its_means():
    table = town(cash=[110], a=[15, 25], b=[5], mortgaged=[5])
    roll(table, 1, 3)
    table.play(B, offer(A, give={"deeds": [5]}, take={"deeds": [15]}))
    table.play(A, parts.AcceptOffer(id=1, redeem=[5]))
    assert (cash(table)[0], table.state.mortgaged, table.awaited) == (0, [], [(A, "debt")])


@pytest.mark.rules("MON-45", "MON-49", "MON-67")
def test_other_seats_trade_and_pay_their_interest_while_a_debt_waits():
    table = town(cash=[0, 0, 10], a=[15, 25], b=[5], mortgaged=[5])
    roll(table, 1, 3)
    waiting = table.decisions
    trade(table, B, C, give={"deeds": [5]})
    assert (cash(table), deeds(table, C), table.decisions) == ((0, 0, 0), [5], waiting)


@pytest.mark.rules("MON-49")
def test_a_debtor_may_swap_a_deed_only_for_one_that_raises_enough():
    table = town(cash=[100], a=[5], b=[12, 15])
    roll(table, 1, 3)
    cheaper = offer(B, give={"deeds": [5]}, take={"deeds": [12]})
    assert table.when(A, cheaper).refused_by == "MON-49"
    trade(table, A, B, give={"deeds": [5]}, take={"deeds": [15]})


@pytest.mark.rules("MON-47")
@pytest.mark.parametrize("redeem", [[15], [25], [5, 5]])
def test_an_acceptance_redeems_only_mortgaged_deeds_that_it_brings(redeem):
    table = town(a=[5, 15], c=[25], mortgaged=[5, 25])
    table.play(A, offer(B, give={"deeds": [5, 15]}))
    assert table.when(B, parts.AcceptOffer(id=1, redeem=redeem)).refused_by == "MON-47"


@pytest.mark.rules("MON-47", "MON-48")
def test_a_seat_that_has_left_has_no_offer_and_gets_none():
    table, gift = town(seats=4, cash=[0], b=[5]), {"deeds": [5]}
    table.play(B, offer(A, give=gift))
    table.resign(C)
    roll(table, 1, 3)
    (closed,) = table.play(A, parts.DeclareBankruptcy()).of(parts.OfferClosed)
    assert closed.closure == parts.CLOSURE_PARTY_LEFT
    for recipient in (A, C, 0, 5):
        assert table.when(B, offer(recipient, give=gift)).refused_by == "MON-47"
