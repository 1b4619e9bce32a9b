from random import Random

import pytest
from rich.cells import cell_len

from tests.games.machi_koro.towns import GAME, A, B, C, D, cards, coins, payments, roll, towns
from turnlog.engine import Invalid, copy_of
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb
from turnlog.testing import given, win_rate


@pytest.mark.rules("MK-1")
@pytest.mark.parametrize("seats", [1, 5])
def test_two_to_four_seats_play(seats):
    with pytest.raises(Invalid, match="2 to 4 seats"):
        given(GAME, seats=seats)


@pytest.mark.rules("MK-2", "MK-3", "MK-4", "MK-5")
@pytest.mark.parametrize("seats", [2, 3, 4])
def test_towns_and_piles_start_the_same_for_any_number_of_seats(seats):
    table = given(GAME, seats=seats)

    start = pb.Town(coins=3, establishments={"wheat_field": 1, "bakery": 1})
    assert list(table.state.towns) == [start] * seats
    piles = [table.state.supply[card] for card in table.position.board.establishments]
    assert piles == [6, 6, 6, 6, 6, 6, 4, 4, 4, 6, 6, 6, 6, 6, 6]


@pytest.mark.rules("MK-6", "MK-32")
def test_coins_come_only_from_payouts_and_go_only_on_purchases():
    rng, table = Random(1), given(GAME, seats=4)
    total = 12
    while table.result is None:
        answer = table.play(table.state.roller, rng.choice(table.legal(table.state.roller)))
        total += sum(paid.amount for paid in answer.of(pb.IncomePaid) if paid.payer == 0)
        total -= sum(
            b.paid for b in answer.of(pb.EstablishmentBought) + answer.of(pb.LandmarkBuilt)
        )
        assert sum(coins(table)) == total


@pytest.mark.rules("MK-7")
def test_the_bank_pays_however_much_is_already_out():
    table = towns(10**9, 10**9)
    roll(table, 1)
    assert coins(table) == (10**9 + 1, 10**9 + 1)


@pytest.mark.rules("MK-8", "MK-40")
def test_turns_go_clockwise_from_the_first_seat():
    table, rollers = towns(0, 0, 0, first_seat=C), []
    for _ in range(4):
        rollers.append(table.state.roller)
        roll(table, 5)
        table.play(rollers[-1], pb.BuyNothing())
    assert rollers == [C, A, B, C]


@pytest.mark.rules("MK-8")
def test_the_first_seat_must_be_at_the_table():
    with pytest.raises(Invalid, match=r"options\.first_seat: must be from 1 to 2, not 3"):
        towns(0, 0, first_seat=C)


@pytest.mark.rules("MK-9", "MK-54")
def test_the_roll_comes_before_the_purchase_and_only_once():
    table = towns(3, 3)
    assert table.when(A, pb.Buy(establishment="ranch")).refused_by == "MK-9"
    assert table.when(B, pb.Roll()).refused_by == "GEN-1"
    roll(table, 5)
    assert table.when(A, pb.Roll()).refused_by == "MK-54"
    assert table.when(A, pb.Buy(establishment="casino")).refused_by == "MK-54"
    assert table.when(A, pb.Buy(establishment="ranch")).refusal is None


@pytest.mark.rules("MK-11", "MK-47")
def test_the_train_station_gives_a_choice_from_the_next_roll_on():
    table = towns(4, 0)
    roll(table, 5)
    table.play(A, pb.Build(landmark="train_station"))
    assert table.legal(B) == [pb.Roll()]
    roll(table, 5)
    table.play(B, pb.BuyNothing())
    assert table.legal(A) == [pb.Roll(), pb.Roll(two_dice=True)]


@pytest.mark.rules("MK-13")
def test_only_the_radio_tower_offers_a_reroll_and_keeping_pays_the_first_roll():
    plain, tower = towns(0, 0), towns(0, 0, a="radio_tower")
    roll(plain, 1)
    roll(tower, 1)
    assert plain.when(A, pb.Reroll()).refused_by == "MK-13"
    assert coins(tower) == (0, 0)
    tower.play(A, pb.Keep())
    assert coins(tower) == (1, 1)


@pytest.mark.rules("MK-15", "MK-16")
def test_a_reroll_throws_both_dice_and_forgets_the_double():
    table = towns(0, 0, a="train_station amusement_park radio_tower")
    roll(table, 2, 2)
    answer = table.play(A, pb.Reroll(), dice=[2, 3])
    table.play(A, pb.BuyNothing())
    assert answer.of(pb.DiceRolled) == [pb.DiceRolled(seat=A, faces=[2, 3], reroll=True)]
    assert table.awaited == [(B, "roll")]


@pytest.mark.rules("MK-18")
def test_a_red_card_is_idle_on_its_owners_roll():
    table = towns(5, 5, a="cafe", b="cafe")
    assert payments(roll(table, 3)) == [(A, B, "cafe", 1), (0, A, "bakery", 1)]


@pytest.mark.rules("MK-25", "MK-26")
def test_red_pays_first_then_the_others_blue_then_the_rollers_own():
    table = towns(0, 0, 0, 0, a="train_station mine", b="mine", c="family_restaurant", d="mine")
    assert payments(roll(table, 4, 5)) == [
        (A, C, "family_restaurant", 0),
        (0, D, "mine", 5),
        (0, B, "mine", 5),
        (0, A, "mine", 5),
    ]


@pytest.mark.rules("MK-30")
def test_a_factory_with_nothing_to_count_earns_no_mall_bonus():
    table = towns(0, 0, a="train_station shopping_mall cheese_factory", b="ranch")
    assert payments(roll(table, 3, 4)) == []


@pytest.mark.rules("MK-28")
def test_the_mall_never_raises_a_blue_card_and_cup_bread_still_raises_the_bakery():
    table = towns(0, 0, a="shopping_mall ranch", mall_bonus=pb.MALL_BONUS_CUP_BREAD)
    assert payments(roll(table, 2)) == [(0, A, "ranch", 1), (0, A, "bakery", 2)]


@pytest.mark.rules("MK-34", "MK-35")
def test_the_tv_station_must_be_aimed_even_at_a_lone_penniless_seat():
    table = towns(0, 0, a="tv_station")
    roll(table, 6)
    assert table.when(A, pb.BuyNothing()).refused_by == "MK-35"
    assert table.when(A, pb.TakeFrom(seat=A)).refused_by == "MK-34"
    assert payments(table.play(A, pb.TakeFrom(seat=B))) == [(B, A, "tv_station", 0)]


@pytest.mark.rules("MK-26", "MK-37")
def test_the_swap_follows_the_tv_station_and_may_be_declined():
    table = towns(0, 0, a="tv_station business_center")
    roll(table, 6)
    table.play(A, pb.TakeFrom(seat=B))
    assert table.when(A, pb.BuyNothing()).refused_by == "MK-37"
    table.play(A, pb.DeclineSwap())
    assert table.awaited == [(A, "buy")]


@pytest.mark.rules("MK-36", "MK-38", "MK-46")
def test_a_swap_needs_both_cards_and_respects_the_beginner_limit():
    table = towns(0, 0, a="business_center", b="bakery", beginner_limit=True)
    roll(table, 6)
    assert table.when(A, pb.Swap(give="mine", seat=B, take="bakery")).refused_by == "MK-36"
    assert table.when(A, pb.Swap(give="bakery", seat=B, take="mine")).refused_by == "MK-36"
    assert table.when(A, pb.Swap(give="bakery", seat=B, take="wheat_field")).refused_by == "MK-46"
    table.play(A, pb.Swap(give="bakery", seat=B, take="bakery"))
    assert cards(table, B) == {"wheat_field": 1, "bakery": 2}


@pytest.mark.rules("MK-42", "MK-43")
def test_one_town_may_empty_a_pile_which_then_stays_empty():
    table = towns(9, 9, a="ranch " * 5)
    roll(table, 5)
    table.play(A, pb.Buy(establishment="ranch"))
    roll(table, 5)
    assert table.view(B).towns[0].establishments["ranch"] == 6
    assert table.when(B, pb.Buy(establishment="ranch")).refused_by == "MK-42"


@pytest.mark.rules("MK-39", "MK-52")
def test_landmarks_go_up_in_any_order_but_only_once():
    table = towns(30, 0, a="shopping_mall")
    roll(table, 5)
    assert table.when(A, pb.Build(landmark="shopping_mall")).refused_by == "MK-39"
    table.play(A, pb.Build(landmark="amusement_park"))
    assert coins(table) == (14, 0)


@pytest.mark.rules("MK-50")
def test_a_park_built_after_the_double_earns_no_turn():
    table = towns(16, 0, a="train_station")
    roll(table, 5, 5)
    table.play(A, pb.Build(landmark="amusement_park"))
    assert table.awaited == [(B, "roll")]


@pytest.mark.rules("MK-51")
def test_extra_turns_chain():
    table = towns(0, 0, a="train_station amusement_park")
    for _ in range(5):
        roll(table, 4, 4)
        table.play(A, pb.BuyNothing())
    assert table.awaited == [(A, "roll")]


@pytest.mark.rules("MK-55")
def test_a_resigned_seat_plays_its_defaults_but_cannot_win():
    table = towns(99, 0, 0, a="train_station shopping_mall amusement_park")
    answer = table.resign(A, dice=[5])
    assert answer.of(pb.NothingBought) == [pb.NothingBought(seat=A)]
    assert table.awaited == [(B, "roll")]


@pytest.mark.rules("MK-56")
def test_the_others_are_ranked_by_how_near_they_came():
    table = towns(22, 11, 0, 1, a="train_station shopping_mall amusement_park", d="shopping_mall")
    roll(table, 5)
    table.play(A, pb.Build(landmark="radio_tower"))
    assert table.result.ranks == [1, 2, 4, 2]


def test_a_payment_shows_its_working():
    table = towns(3, 0, b="shopping_mall cafe cafe")
    paid = roll(table, 3).of(pb.IncomePaid)[0]
    assert GAME.explain(table.position, paid) == [
        ("MK-17", "Cafe pays 1 on a roll of 3."),
        ("MK-28", "The Shopping Mall adds 1: 2."),
        ("MK-17", "Each of 2 copies pays: 4."),
        ("MK-24", "Seat 1 has 3; the rest is cancelled."),
    ]


def test_a_board_on_which_nobody_can_earn_is_refused():
    board = copy_of(GAME.default_board(pb.Options()))
    board.establishments[0].starting_copies = board.establishments[2].starting_copies = 0
    with pytest.raises(Invalid, match="no town could ever earn a coin"):
        towns(0, 0, board=board)


def test_the_bot_beats_random_play():
    assert win_rate(GAME, matches=60) >= 0.85


@pytest.mark.rules("MK-36")
def test_a_landmark_cannot_be_swapped():
    table = towns(0, 0, a="business_center train_station", b="shopping_mall")
    roll(table, 6)
    for give, take in (("train_station", "bakery"), ("bakery", "shopping_mall")):
        assert table.when(A, pb.Swap(give=give, seat=B, take=take)).refused_by == "MK-36"
    table.play(A, pb.Swap(give="bakery", seat=B, take="wheat_field"))


@pytest.mark.rules("MK-27", "MK-28")
def test_an_icon_counts_however_its_board_capitalises_it():
    board = copy_of(GAME.default_board(pb.Options()))
    board.establishments[0].icon, board.establishments[2].icon = "Wheat ", "BREAD"
    options = {"board": board, "mall_bonus": pb.MALL_BONUS_CUP_BREAD}
    for faces, earned in (((5, 6), 2), ((2,), 1 + 1)):
        table = towns(0, 0, a="train_station shopping_mall market", **options)
        roll(table, *faces)
        assert coins(table) == (earned, 0)


def test_the_table_says_what_landmarks_do_and_which_cards_have_a_counted_icon():
    shown = GAME.show(towns(0, 0).position)
    assert "Wheat: Wheat Field and Apple Orchard. Cow: Ranch. Gear: Forest and Mine." in shown
    assert "Red and green cards pay 1 more." in shown
    narrow = GAME.show(towns(0, 0, mall_bonus=pb.MALL_BONUS_CUP_BREAD).position)
    assert "Cards with cup or bread pay 1" in narrow
    assert "Bread: Bakery and Convenience Store." in narrow


@pytest.mark.parametrize("word", ["麦畑", "麦畑" * 30, "W" * 60])
def test_the_table_lines_up_in_100_columns_whatever_the_cards_are_called(word):
    board = copy_of(GAME.default_board(pb.Options()))
    first, last = board.establishments[0], board.establishments[-1]
    first.name = first.icon = last.per_icon = word
    first.activates_on[:] = range(1, 13)
    rows = GAME.show(towns(0, 0, 0, 0, board=board).position).splitlines()[:21]
    assert rows[-1].split() == ["Coins", "0", "0", "0", "0"]
    assert word[:2] in rows[1]
    assert set(map(cell_len, rows)) == {100}


def test_a_card_that_lists_a_result_twice_is_refused():
    board = copy_of(GAME.default_board(pb.Options()))
    board.establishments[2].activates_on[:] = [2, 2]
    with pytest.raises(Invalid, match=r"establishments\[2\].activates_on: .* each result once"):
        towns(0, 0, board=board)
