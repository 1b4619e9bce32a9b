import pytest

from tests.games.monopoly_space.orbit import GAME, orbit, resources
from tests.monopoly_common.tables import (
    CC,
    CH,
    A,
    B,
    C,
    D,
    cash,
    deeds,
    draw,
    end_turn,
    idle_turn,
    lock_up,
    offer,
    on_top,
    roll,
    seat,
    trade,
)
from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.engine import Invalid, copy_of
from turnlog.games.monopoly_space.board import STAND_IN_BOARD
from turnlog.monopoly_space.v1 import monopoly_space_pb2 as pb
from turnlog.testing import given, win_rate

SMALL, LARGE = pb.BuildDome(size=pb.DOME_SIZE_SMALL), pb.BuildDome(size=pb.DOME_SIZE_LARGE)


@pytest.mark.rules("SPC-1", "SPC-2", "SPC-3", "SPC-4", "SPC-5")
def test_seats_start_bare_with_900_and_ties_throw_again():
    table = given(GAME, seats=3, dice=[6, 5, 5, 6, 1, 1, 2, 2, 3, 2])
    state = table.state
    assert list(state.common.players) == [parts.Player(cash=900)] * 3
    assert list(state.colonies) == [pb.Colony()] * 3
    assert not any([*state.common.owners, *state.piles])
    assert all(deck.cards != sorted(deck.cards) for deck in state.common.decks)
    assert table.awaited == [(B, "start")]


@pytest.mark.rules("SPC-8", "SPC-10")
def test_two_idle_doubles_and_a_third_lead_to_jail():
    table = orbit()
    for face in (5, 5, 1):
        roll(table, face, face)
    assert seat(table, A) == parts.Player(cash=900, space=10, jailed=True)


@pytest.mark.rules("SPC-11", "SPC-12", "SPC-42")
@pytest.mark.parametrize(
    ("deck", "cards", "space", "money", "gained"),
    [
        *[(CH, [1], 0, 200, 0), (CH, [2], 10, 0, 0), (CH, [3], 11, 200, 0), (CH, [4], 24, 0, 0)],
        *[(CH, [5], 39, 0, 0), (CH, [6, 7], 25, 0, 0), (CH, [8], 28, 0, 0), (CH, [9], 19, 0, 0)],
        *[(CH, [10, 11, 12], 22, 0, 1), (CH, [13], 22, 0, 2), (CH, [14], 22, 100, 0)],
        *[(CH, [15, 16], 22, -50, 0), (CC, [1], 0, 200, 0), (CC, [2], 10, 0, 0)],
        *[(CC, [3, 4, 5, 6], 17, 0, 1), (CC, [7], 17, 0, 2), (CC, [8], 17, 0, -1)],
        *[(CC, [9], 17, 150, 0), (CC, [10, 11], 17, 100, 0), (CC, [12], 17, 50, 0)],
        *[(CC, [13], 17, 20, 0), (CC, [14], 17, -50, 0), (CC, [15], 17, -100, 0)],
        (CC, [16], 17, -60, 0),
    ],
)
def test_every_card_does_what_it_says(deck, cards, space, money, gained):
    for card in cards:
        table = orbit(resources=[1], domes=[3])
        draw(table, deck, card)
        own = seat(table, A)
        assert (own.space, own.cash, own.resources) == (space, 900 + money, 1 + gained)
        assert table.state.common.decks[deck - 1].cards[-1] == card


@pytest.mark.rules("SPC-11")
def test_a_seat_with_no_resource_loses_none():
    table = orbit()
    draw(table, CC, 8)
    assert seat(table, A) == parts.Player(cash=900, space=17)


@pytest.mark.rules("SPC-12", "SPC-19", "SPC-46")
def test_moving_back_passes_nothing_and_a_card_forward_can_win():
    table = orbit(at=[4], domes=[5, 5], piles={4: 2})
    on_top(table, CH, 9)
    roll(table, 1, 2)
    assert (seat(table, A).space, resources(table)[0], table.state.piles[4]) == (4, 0, 3)
    end_turn(table)
    draw(table, CH, 3)
    assert (seat(table, B).space, table.result.winners) == (0, [B])


@pytest.mark.rules("SPC-13", "SPC-14", "SPC-15", "SPC-17")
@pytest.mark.parametrize(
    ("position", "builder", "dome", "refusal"),
    [
        ({"resources": [2]}, A, SMALL, "SPC-13"),
        ({"resources": [3]}, A, SMALL, None),
        ({"resources": [4]}, A, LARGE, "SPC-13"),
        ({"resources": [5]}, A, LARGE, None),
        ({"resources": [9], "domes": [4]}, A, SMALL, "SPC-14"),
        ({"resources": [9], "domes": [5]}, A, LARGE, "SPC-14"),
        ({"resources": [0, 9]}, B, SMALL, "SPC-15"),
        (
            {"resources": [5], "domes": [3], "dome_order": "DOME_ORDER_LARGE_LAST"},
            A,
            LARGE,
            "SPC-17",
        ),
        ({"resources": [5], "domes": [4], "dome_order": "DOME_ORDER_LARGE_LAST"}, A, LARGE, None),
    ],
)
def test_what_a_dome_needs(position, builder, dome, refusal):
    assert orbit(**position).when(builder, dome).refused_by == refusal


@pytest.mark.rules("SPC-17")
def test_the_roller_builds_only_while_it_is_asked_and_not_in_debt():
    table = orbit(cash=[0], resources=[3], a=[39], b=[3])
    roll(table, 1, 2)
    assert table.when(A, SMALL).refused_by == "SPC-17"
    table.play(B, parts.ClaimRent())
    assert table.when(A, SMALL).refused_by == "SPC-17"
    table.play(A, pb.SellDeed(space=39))
    asked = table.decisions
    table.play(A, SMALL)
    assert table.decisions == asked


@pytest.mark.rules("SPC-18", "SPC-19", "SPC-68")
def test_finishing_on_go_does_not_win_but_warping_onto_it_does():
    table = orbit(resources=[5, 0, 1], domes=[4, 2, 2])
    table.play(A, LARGE)
    roll(table, 2, 3)
    for space in (15, 25, 35, 2):
        table.play(A, pb.Warp(space=space))
    assert (seat(table, A).space, cash(table)[0], table.result.ranks) == (0, 700, [1, 3, 2])


@pytest.mark.rules("SPC-22", "SPC-24", "SPC-25")
@pytest.mark.parametrize(("amount", "refusal"), [(9, "SPC-22"), (901, "SPC-25")])
def test_a_bid_is_any_sum_from_ten_to_the_bidders_cash(amount, refusal):
    table = orbit()
    roll(table, 1, 2)
    table.play(A, parts.Decline())
    assert table.when(B, parts.Bid(amount=amount)).refused_by == refusal
    table.play(B, parts.Bid(amount=13))


@pytest.mark.rules("SPC-24", "SPC-27")
@pytest.mark.parametrize(("leavers", "asked"), [([], ["auction"] * 2), ([C], ["half_price"])])
def test_the_bank_keeps_what_no_live_opponent_wants(leavers, asked):
    table = orbit()
    for leaver in leavers:
        table.resign(leaver)
    idle_turn(table)
    roll(table, 1, 2)
    table.play(B, parts.Decline())
    for kind in asked:
        assert table.awaited[0][1] == kind
        table.time_out()
    assert (table.state.common.owners[3], table.awaited) == (0, [(B, "end")])


@pytest.mark.rules("SPC-28", "SPC-33")
def test_a_dome_leaves_rent_outside_a_set_alone_and_auto_rent_needs_no_claim():
    table = orbit(b=[3], domes=[0, 4], rent=pb.RENT_AUTO)
    roll(table, 1, 2)
    assert (cash(table)[:2], table.awaited) == ((888, 912), [(A, "resource")])


@pytest.mark.rules("SPC-35", "SPC-40")
@pytest.mark.parametrize(("owned", "rule"), [([3], "SPC-35"), ([1], "SPC-34")])
def test_one_resource_is_the_limit_outside_a_set_or_on_completing_one(owned, rule):
    table = orbit(a=owned)
    roll(table, 1, 2)
    if owned == [1]:
        table.play(A, parts.Buy())
    assert table.when(A, pb.BuyResources(count=2)).refused_by == rule
    assert table.play(A, pb.BuyResources(count=1)).of(pb.ResourcesBought)[0].paid == 25


@pytest.mark.rules("SPC-41")
@pytest.mark.parametrize(("purse", "asked"), [(36, B), (37, A)])
def test_a_visitor_that_rent_leaves_short_is_not_offered_a_resource(purse, asked):
    table = orbit(cash=[purse], b=[3])
    roll(table, 1, 2)
    table.play(B, parts.ClaimRent())
    assert table.awaited == [(asked, "resource")]


@pytest.mark.rules("SPC-43", "SPC-46")
def test_landing_on_a_pile_adds_to_it_and_leaving_takes_nothing():
    table = orbit(resources=[2], piles={4: 1})
    roll(table, 2, 2)
    roll(table, 2, 4)
    assert (seat(table, A), table.state.piles[4]) == (
        parts.Player(cash=900, space=10, resources=1),
        2,
    )


@pytest.mark.rules("SPC-47")
@pytest.mark.parametrize(
    ("answer", "after"),
    [(pb.PickSeat(seat=D), (1, 0, 2, 1)), (pb.PickNobody(), (0, 0, 2, 2)), (None, (1, 0, 1, 2))],
)
def test_wild_times_takes_from_a_seat_that_has_a_resource(answer, after):
    table = orbit(seats=4, at=[9], resources=[0, 0, 2, 2])
    roll(table, 1, 2)
    assert table.when(A, pb.PickSeat(seat=B)).refused_by == "SPC-47"
    table.play(A, answer or GAME.default(table.position, A))
    assert resources(table) == after


@pytest.mark.rules("SPC-49", "SPC-63")
@pytest.mark.parametrize(("owned", "gained"), [([1], 1), ([], 0)])
def test_a_forced_resource_arrives_only_if_it_is_paid_for(owned, gained):
    table = orbit(cash=[900, 24], at=[9], b=owned)
    roll(table, 1, 2)
    table.play(A, pb.PickSeat(seat=B))
    assert resources(table)[0] == 0
    table.time_out(B)
    assert (resources(table)[0], table.awaited) == (gained, [(A, "end")])


@pytest.mark.rules("SPC-53")
@pytest.mark.parametrize(("purse", "asked"), [(49, "extra_roll"), (50, "warp")])
def test_a_warp_needs_its_fare_in_hand(purse, asked):
    table = orbit(cash=[purse], at=[33])
    roll(table, 1, 1)
    assert table.awaited == [(A, asked)]


@pytest.mark.rules("SPC-53")
def test_warping_keeps_the_extra_roll_which_brings_four_more_warps():
    table = orbit(at=[3])
    roll(table, 1, 1)
    for space in (15, 25, 35, 5):
        table.play(A, pb.Warp(space=space))
    roll(table, 4, 6)
    assert table.awaited == [(A, "warp")]


@pytest.mark.rules("SPC-54", "SPC-55", "SPC-56")
def test_resources_are_traded_on_any_turn_if_they_are_still_there():
    table = orbit(resources=[0, 0, 2])
    assert table.when(B, offer(C, give={"cash": 5})).refused_by == "SPC-55"
    table.play(B, offer(C, give={"cash": 90}, take={"resources": 2}))
    trade(table, C, A, give={"resources": 1})
    assert table.when(C, parts.AcceptOffer(id=1)).refused_by == "SPC-56"
    trade(table, A, C, give={"resources": 1})
    table.play(C, parts.AcceptOffer(id=1))
    assert (cash(table), resources(table)) == ((900, 810, 990), (0, 2, 0))


@pytest.mark.rules("SPC-55")
def test_resources_on_both_sides_count_for_their_difference():
    table = orbit(resources=[1, 2, 0])
    level = offer(B, give={"resources": 1, "cash": 9}, take={"resources": 1})
    assert table.when(A, level).refused_by == "SPC-55"
    trade(table, A, B, give={"resources": 1}, take={"resources": 2})
    assert resources(table) == (2, 1, 0)


@pytest.mark.rules("SPC-56")
@pytest.mark.parametrize(
    ("seats", "space", "kind"),
    [(3, 6, "auction"), (2, 6, "half_price"), (2, 8, "rent"), (2, 12, "wild")],
)
def test_no_trade_is_completed_during(seats, space, kind):
    table = orbit(seats=seats, at=[space - 3], b=[8])
    table.play(B, offer(A, give={"deeds": [8]}))
    roll(table, 1, 2)
    if space == 6:
        table.play(A, parts.Decline())
    assert table.when(A, parts.AcceptOffer(id=1)).refused_by == "SPC-56"
    while table.awaited[0][1] == kind:
        table.time_out()
    table.play(A, parts.AcceptOffer(id=1))


@pytest.mark.rules("SPC-55", "SPC-61")
def test_only_a_debtor_sells_to_the_bank_and_that_ends_offers_for_the_deed():
    table = orbit(cash=[0], a=[39])
    table.play(B, offer(A, give={"cash": 500}, take={"deeds": [39]}))
    assert table.when(A, pb.SellDeed(space=39)).refused_by == "SPC-61"
    roll(table, 1, 3)
    table.play(A, pb.SellDeed(space=39))
    assert (cash(table)[0], table.state.common.owners[39]) == (175, 0)
    assert table.when(A, parts.AcceptOffer(id=1)).refused_by == "SPC-55"


@pytest.mark.rules("SPC-58")
@pytest.mark.parametrize(
    ("failed_rolls", "pays", "faces", "space", "purse", "asked"),
    [
        (0, True, (5, 5), 20, 850, "extra_roll"),
        (0, False, (5, 5), 20, 900, "end"),
        (1, False, (4, 6), 10, 900, "end"),
        (2, False, (4, 6), 20, 850, "end"),
    ],
)
def test_the_ways_out_of_jail(failed_rolls, pays, faces, space, purse, asked):
    table = orbit()
    lock_up(table, A, failed_rolls)
    if pays:
        table.play(A, parts.PayFine())
    roll(table, *faces)
    assert (seat(table, A).space, cash(table)[0], table.awaited) == (space, purse, [(A, asked)])


@pytest.mark.rules("SPC-59")
def test_a_jailed_seat_claims_buys_is_robbed_and_builds():
    table = orbit(b=[6], resources=[0, 3])
    lock_up(table, B)
    roll(table, 3, 3)
    table.play(B, parts.ClaimRent())
    table.play(A, pb.BuyResources())
    table.play(B, pb.BuyResources(count=1))
    roll(table, 2, 4)
    table.play(A, pb.PickSeat(seat=B))
    end_turn(table)
    table.play(B, SMALL)
    assert seat(table, B) == parts.Player(cash=895, space=10, jailed=True)


@pytest.mark.rules("SPC-41", "SPC-63")
def test_a_creditor_takes_all_but_the_domes_and_still_gets_its_resource():
    table = orbit(cash=[5], at=[36], a=[1], b=[39], resources=[2], domes=[3])
    roll(table, 1, 2)
    table.play(B, parts.ClaimRent())
    table.play(A, parts.DeclareBankruptcy())
    table.play(B, pb.BuyResources(count=1))
    assert (deeds(table, B), cash(table)[1], resources(table)) == ([1, 39], 880, (0, 3, 0))
    assert (list(table.state.colonies), table.awaited) == ([pb.Colony()] * 3, [(B, "start")])


@pytest.mark.rules("SPC-60", "SPC-63")
def test_the_bank_pays_several_creditors_and_holds_no_auction():
    table = orbit(cash=[19], a=[1], resources=[2])
    draw(table, CH, 16)
    table.time_out()
    assert (cash(table), resources(table)) == ((0, 925, 925), (0, 0, 0))
    assert (table.state.common.owners[1], table.awaited) == (0, [(B, "start")])


@pytest.mark.rules("SPC-64")
def test_the_last_seat_wins_without_a_dome():
    table = orbit(seats=2, cash=[0], domes=[5])
    roll(table, 1, 3)
    table.time_out()
    assert (table.result.rule, table.result.winners) == ("SPC-64", [B])


@pytest.mark.rules("SPC-65")
@pytest.mark.parametrize(
    ("position", "winners"),
    [
        ({"domes": [0, 1], "resources": [9]}, [B]),
        ({"resources": [0, 1], "cash": [5000]}, [B]),
        ({"cash": [959], "b": [1]}, [B]),
        ({"cash": [960], "b": [1]}, [A, B]),
    ],
)
def test_the_round_limit_goes_by_domes_then_resources_then_wealth(position, winners):
    table = orbit(seats=2, round_limit=1, **position)
    idle_turn(table)
    idle_turn(table)
    assert (table.result.rule, table.result.winners) == ("SPC-65", winners)


@pytest.mark.rules("SPC-66")
def test_a_seat_that_resigned_crosses_go_without_winning():
    table = orbit(at=[36], a=[1], domes=[5])
    table.resign(A, dice=[2, 3])
    assert (deeds(table, A), table.awaited) == ([], [(B, "start")])


def board_with(**card):
    board = copy_of(STAND_IN_BOARD)
    board.chance.add(**card)
    return board


@pytest.mark.rules("SPC-67")
def test_a_callers_deck_may_hold_a_jail_card_to_trade_and_use():
    table = orbit(board=board_with(effect=pb.EFFECT_JAIL_CARD))
    lock_up(table, B)
    draw(table, CH, 17)
    trade(table, A, B, give={"jail_cards": [CH]})
    end_turn(table)
    table.play(B, parts.UseJailCard(deck=CH))
    assert seat(table, B) == parts.Player(cash=900, space=10)


@pytest.mark.parametrize(
    ("card", "after"),
    [
        ({"effect": pb.EFFECT_GAIN_PER_DOME, "amount": 30}, {"cash": 960, "space": 22}),
        ({"effect": pb.EFFECT_MOVE_FORWARD, "count": 18}, {"cash": 1100}),
        ({"effect": pb.EFFECT_TAKE_RESOURCE}, {"cash": 900, "space": 22, "resources": 1}),
    ],
)
def test_effects_that_only_a_callers_cards_have(card, after):
    table = orbit(board=board_with(**card), domes=[2])
    draw(table, CH, 17)
    table.time_out()
    assert seat(table, A) == parts.Player(**after)


def test_a_property_needs_its_three_rents():
    board = copy_of(STAND_IN_BOARD)
    board.spaces[1].rents.pop()
    with pytest.raises(Invalid, match=r"options.board.spaces\[1\].rents: must give three"):
        orbit(board=board)


def test_the_bot_beats_random_play():
    assert win_rate(GAME, matches=50) >= 0.8


@pytest.mark.rules("SPC-27", "SPC-66")
def test_a_seat_that_resigned_in_this_turn_still_makes_it_an_auction():
    table = orbit()
    roll(table, 2, 4)
    table.resign(C)
    table.play(A, parts.Decline())
    assert table.awaited == [(B, "auction")]


@pytest.mark.rules("SPC-13")
@pytest.mark.parametrize(
    ("dome", "colony", "left"), [(SMALL, {"small_domes": 1}, 3), (LARGE, {"large_domes": 1}, 1)]
)
def test_a_dome_joins_the_colony(dome, colony, left):
    table = orbit(resources=[6])
    table.play(A, dome)
    assert (table.state.colonies[0], resources(table)[0]) == (pb.Colony(**colony), left)


@pytest.mark.rules("SPC-36", "SPC-60")
def test_a_seat_buys_no_more_resources_than_it_has_cash_for():
    table = orbit(cash=[74], a=[1, 3])
    roll(table, 1, 2)
    assert table.when(A, pb.BuyResources(count=3)).refused_by == "SPC-60"
    table.play(A, pb.BuyResources(count=2))
    assert (cash(table)[0], resources(table)[0]) == (24, 2)


@pytest.mark.rules("SPC-53")
def test_a_fare_that_was_traded_away_buys_no_warp():
    table = orbit(cash=[50], b=[1])
    roll(table, 2, 3)
    trade(table, A, B, give={"cash": 1}, take={"deeds": [1]})
    assert table.when(A, pb.Warp(space=10)).refused_by == "SPC-53"


@pytest.mark.rules("SPC-55")
def test_a_negative_number_of_resources_is_no_trade():
    table = orbit(resources=[0, 2])
    assert table.when(A, offer(B, give={"resources": -1})).refused_by == "SPC-55"
