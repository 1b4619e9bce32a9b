"""Whole turns, with each outcome worked out from the rules."""

import pytest

from tests.games.machi_koro.towns import A, B, C, cards, coins, payments, roll, towns
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb


@pytest.mark.rules("MK-19")
def test_1_every_wheat_field_pays_on_a_one():
    table = towns(3, 3, 3)
    roll(table, 1)
    assert coins(table) == (4, 4, 4)


@pytest.mark.rules("MK-10", "MK-20")
def test_2_one_die_without_a_station_and_green_pays_only_the_roller():
    table = towns(3, 3)
    assert table.when(A, pb.Roll(two_dice=True)).refused_by == "MK-10"
    roll(table, 2)
    assert coins(table) == (4, 3)


@pytest.mark.rules("MK-21", "MK-23")
def test_3_red_cards_are_settled_before_the_roller_collects():
    table = towns(0, 0, b="cafe")
    roll(table, 3)
    assert coins(table) == (1, 0)


@pytest.mark.rules("MK-22", "MK-24")
def test_4_the_roller_pays_counterclockwise_until_the_coins_run_out():
    table = towns(3, 0, 0, b="cafe cafe cafe", c="cafe cafe")
    answer = roll(table, 3)
    assert payments(answer) == [(A, C, "cafe", 2), (A, B, "cafe", 1), (0, A, "bakery", 1)]
    assert coins(table) == (1, 1, 2)


@pytest.mark.rules("MK-12", "MK-17", "MK-27")
def test_5_only_the_sum_of_two_dice_activates_cards():
    table = towns(
        0, 0, a="train_station ranch ranch ranch cheese_factory cheese_factory convenience_store"
    )
    roll(table, 3, 4)
    assert coins(table) == (18, 0)


@pytest.mark.rules("MK-28", "MK-29")
def test_6_the_mall_adds_a_coin_to_each_copy():
    table = towns(1, 0, a="shopping_mall convenience_store convenience_store")
    roll(table, 4)
    assert coins(table) == (9, 0)


@pytest.mark.rules("MK-27", "MK-28", "MK-29")
@pytest.mark.parametrize(
    ("bonus", "earned"), [(pb.MALL_BONUS_UNSPECIFIED, 10), (pb.MALL_BONUS_CUP_BREAD, 9)]
)
def test_7_the_mall_adds_one_coin_to_a_factory_not_one_per_icon(bonus, earned):
    town = "train_station shopping_mall forest forest mine furniture_factory"
    table = towns(0, 0, a=town, mall_bonus=bonus)
    roll(table, 2, 6)
    assert coins(table) == (earned, 0)


@pytest.mark.rules("MK-21", "MK-24", "MK-31")
def test_8_what_could_not_be_paid_is_not_taken_from_later_income():
    table = towns(
        5, 0, a="train_station mine", b="shopping_mall family_restaurant family_restaurant"
    )
    answer = roll(table, 4, 5)
    assert answer.of(pb.IncomePaid)[0].owed == 6
    assert coins(table) == (5, 5)


@pytest.mark.rules("MK-27")
def test_9_the_market_counts_the_starting_wheat_field():
    table = towns(0, 0, a="train_station wheat_field apple_orchard market")
    roll(table, 5, 6)
    assert coins(table) == (6, 0)


@pytest.mark.rules("MK-24", "MK-26", "MK-33", "MK-34")
def test_10_the_stadium_collects_before_the_tv_station():
    table = towns(0, 1, 6, a="stadium tv_station")
    assert payments(roll(table, 6)) == [(C, A, "stadium", 2), (B, A, "stadium", 1)]
    table.play(A, pb.TakeFrom(seat=C))
    assert coins(table) == (7, 0, 0)


@pytest.mark.rules("MK-20", "MK-36", "MK-38")
def test_11_a_starting_card_can_be_swapped_but_a_purple_one_cannot():
    table = towns(0, 0, a="business_center", b="mine stadium")
    roll(table, 6)
    assert table.when(A, pb.Swap(give="bakery", seat=B, take="stadium")).refused_by == "MK-36"
    table.play(A, pb.Swap(give="bakery", seat=B, take="mine"))
    assert cards(table, A) == {"wheat_field": 1, "business_center": 1, "mine": 1}
    assert cards(table, B) == {"wheat_field": 1, "bakery": 2, "stadium": 1}
    assert coins(table) == (0, 0)


@pytest.mark.rules("MK-13", "MK-14", "MK-16")
def test_12_a_discarded_roll_pays_nothing_and_the_second_stands():
    table = towns(2, 0, a="radio_tower", b="cafe")
    roll(table, 3)
    table.play(A, pb.Reroll(), dice=[1])
    assert coins(table) == (3, 1)
    assert table.when(A, pb.Reroll()).refused_by == "MK-14"


@pytest.mark.rules("MK-41", "MK-48", "MK-49")
def test_13_a_double_brings_another_turn_after_the_purchase():
    table = towns(0, 0, a="train_station amusement_park convenience_store")
    roll(table, 2, 2)
    table.play(A, pb.Buy(establishment="forest"))
    assert coins(table) == (0, 0)
    assert table.state.supply["forest"] == 5
    assert table.awaited == [(A, "roll")]


@pytest.mark.rules("MK-39", "MK-41", "MK-44")
def test_14_no_second_purple_copy_and_nothing_on_credit():
    table = towns(7, 0, a="stadium")
    roll(table, 5)
    assert table.when(A, pb.Buy(establishment="stadium")).refused_by == "MK-44"
    assert table.when(A, pb.Build(landmark="shopping_mall")).refused_by == "MK-41"
    table.play(A, pb.Buy(establishment="tv_station"))
    assert coins(table) == (0, 0)
    assert table.awaited == [(B, "roll")]


@pytest.mark.rules("MK-45", "MK-46")
def test_15_the_beginner_limit_counts_starting_cards():
    table = towns(3, 3, a="bakery", beginner_limit=True)
    roll(table, 5)
    assert table.when(A, pb.Buy(establishment="bakery")).refused_by == "MK-45"
    table.play(A, pb.Buy(establishment="wheat_field"))
    assert coins(table) == (2, 3)


@pytest.mark.rules("MK-28", "MK-53")
def test_16_the_fourth_landmark_wins_before_the_extra_turn():
    table = towns(20, 0, a="train_station shopping_mall amusement_park")
    roll(table, 1, 1)
    table.play(A, pb.Build(landmark="radio_tower"))
    assert coins(table) == (0, 0)
    assert (table.result.rule, table.result.winners, table.awaited) == ("MK-53", [A], [])


@pytest.mark.rules("MK-34")
def test_17_a_turn_left_to_the_clock():
    table = towns(0, 5, 5, a="tv_station")
    table.time_out(dice=[6])
    table.time_out()
    table.time_out()
    assert coins(table) == (1, 5, 0)
    assert table.state.towns[0].landmarks == ["train_station"]
    assert table.awaited == [(B, "roll")]
