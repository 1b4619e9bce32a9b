"""Whole turns on the oval, with each outcome worked out from the rules."""

import pytest

from tests.games.monza.tracks import (
    BLUE,
    GAME,
    GREEN,
    PRO,
    RED,
    drive,
    faces,
    path,
    race,
    roll,
    step,
    where,
)
from turnlog.monza.v1 import monza_pb2 as pb


@pytest.mark.rules("MZ-7", "MZ-8", "MZ-13", "MZ-18", "MZ-19")
def test_1_a_move_ends_by_itself_when_no_die_fits():
    table = race()
    answer = drive(table, "red purple blue white 2 green", "B0 B4 A6 A8 B10")
    assert answer.of(pb.CarStepped)[0].die == 4
    assert answer.of(pb.MoveEnded) == [pb.MoveEnded(seat=RED, space="B10", steps=5, unused_dice=1)]
    assert table.awaited == [(BLUE, "roll")]


@pytest.mark.rules("MZ-18", "MZ-19")
def test_2_a_roll_with_no_step_passes_the_turn():
    table = race()
    roll(table, "2 yellow 2 white 2 purple")
    assert (where(table)[0], table.awaited) == ("START", [(BLUE, "roll")])


@pytest.mark.rules("MZ-9", "MZ-15")
def test_3_a_tyre_can_be_neither_entered_nor_jumped():
    table = race("B4")
    roll(table, "blue 5 green")
    assert [table.when(RED, step(s)).refused_by for s in ("B7", "B10")] == ["MZ-15", "MZ-10"]
    assert table.legal(RED) == [step("A6")]


@pytest.mark.rules("MZ-11")
@pytest.mark.parametrize(("origin", "rule"), [("A3", "MZ-11"), ("A0", None)])
def test_4_a_lane_change_must_gain_ground(origin, rule):
    table = race(origin)
    roll(table, "red blue 4 green")
    assert table.when(RED, step("B0")).refused_by == rule


@pytest.mark.rules("MZ-12")
def test_5_a_corner_is_not_enough():
    table = race("C36")
    roll(table, "yellow 5 green")
    assert table.when(RED, step("B38")).refused_by == "MZ-12"
    assert table.legal(RED) == [step("C38")]


@pytest.mark.rules("MZ-17")
@pytest.mark.parametrize(("options", "rule"), [({}, "MZ-17"), ({"must_move": False}, None)])
def test_6_a_seat_drives_on_while_a_die_fits(options, rule):
    table = race(**options)
    drive(table, "blue yellow 4 green", "A0")
    assert table.when(RED, pb.Stop()).refused_by == rule
    assert (where(table)[0], table.state.mover) == ("A0", RED if rule else BLUE)


@pytest.mark.rules("MZ-16")
def test_7_a_car_drives_through_another():
    table = race(blue="B0")
    drive(table, "red purple 4 yellow", "B0 B4")
    assert where(table) == ["B4", "B0", "START"]


@pytest.mark.rules("MZ-20", "MZ-22")
def test_8_a_bumped_car_may_take_the_space_that_the_mover_left():
    table = race("B10", "B13")
    drive(table, "blue 5 white", "B13")
    assert where(table) == ["B13", "B10", "START"]


@pytest.mark.rules("MZ-20", "MZ-21")
def test_9_a_bumped_car_skips_tyres_and_cars():
    table = race("A8", "B10", "B4")
    (bumped,) = drive(table, "green 5 white", "B10").of(pb.CarBumped)
    assert where(table) == ["B10", "B0", "B4"]
    assert GAME.explain(table.position, bumped) == [
        ("MZ-20", "Seat 1's move ended on B10."),
        ("MZ-21", "B7 has tyres."),
        ("MZ-20", "B4 has a car."),
        ("MZ-20", "B0 is the first empty space behind it in the lane."),
    ]


@pytest.mark.rules("MZ-14", "MZ-23", "MZ-24", "MZ-26")
def test_10_the_round_is_played_out_and_the_fewest_dice_win():
    table = race("B49", "A53")
    drive(table, "yellow 5 white", "B52 FINISH")
    drive(table, "6 white", "FINISH")
    assert table.awaited == [(GREEN, "roll")]
    (ended,) = roll(table, "6 white").of(pb.RaceEnded)
    result = table.result
    assert (result.rule, result.winners, result.ranks) == ("MZ-26", [BLUE], [2, 1, 3])
    assert GAME.explain(table.position, ended) == [
        ("MZ-27", "Seat 1 needed 2 paid steps in the last round."),
        ("MZ-27", "Seat 2 needed 1 paid step in the last round."),
        ("MZ-26", "Seat 2 needed the fewest."),
    ]


@pytest.mark.rules("MZ-31")
def test_11_there_is_one_extra_roll():
    table = race(**PRO)
    roll(table, "6 yellow")
    table.play(RED, pb.Reroll(dice=[1, 0]), faces("red purple"))
    assert [die.face for die in table.state.dice] == faces("red purple 4 yellow")
    assert table.when(RED, pb.Reroll(dice=[2])).refused_by == "MZ-31"


@pytest.mark.rules("MZ-27", "MZ-33", "MZ-34", "MZ-36", "MZ-44")
def test_12_a_tile_pays_for_a_step_and_counts():
    table = race("A6", **PRO)
    drive(table, "purple 5 red", "A8* A11")
    table.play(RED, pb.Stop())
    own = table.state.cars[0]
    assert (own.space, own.steps) == ("A11", 2)
    assert own.accelerators == faces("red blue green yellow purple")
    assert table.awaited == [(BLUE, "roll")]


@pytest.mark.rules("MZ-37", "MZ-38")
def test_13_six_spent_dice_earn_one_turbo_roll():
    table = race(**PRO)
    drive(table, "3 blue yellow white purple", "A0 A3 A6 A8 A11 B13")
    table.play(RED, pb.RollTurbo(), faces("green yellow"))
    assert [stepped.die for stepped in table.play(RED, path("B16 B19")).facts] == [6, 7]
    assert table.when(RED, pb.RollTurbo()).refused_by == "MZ-38"
    table.play(RED, pb.Stop())
    assert (where(table)[0], table.state.cars[0].steps) == ("B19", 8)


def a_green_last_step(**options):
    table = race("B13", "A24", "A21", **PRO, **options)
    drive(table, "green 5 red", "B16")
    table.play(RED, pb.Stop())
    return table


@pytest.mark.rules("MZ-40", "MZ-41", "MZ-43")
def test_14_another_seat_s_car_gets_the_bonus_unless_it_is_for_the_mover_only():
    assert a_green_last_step(bonus="mover_only").awaited == [(BLUE, "roll")]
    table = a_green_last_step()
    assert table.awaited == [(GREEN, "bonus")]
    assert table.when(GREEN, pb.TakeBonus(space="A24")).refused_by == "MZ-43"
    table.play(GREEN, pb.TakeBonus(space="B22"))
    assert (where(table), table.awaited) == (["B16", "A24", "B22"], [(BLUE, "roll")])


@pytest.mark.rules("MZ-40", "MZ-41", "MZ-43")
@pytest.mark.parametrize("bonus", ["any_car", "mover_only"])
def test_15_the_mover_s_own_colour_earns_a_bonus_either_way(bonus):
    table = race(**PRO, bonus=bonus)
    drive(table, "red 5 green", "B0")
    table.play(RED, pb.Stop())
    steps = [pb.TakeBonus(space=space) for space in ("A3", "B4", "C3")]
    assert table.legal(RED) == [*steps, pb.DeclineBonus()]


def test_16_the_default_drive_goes_furthest_in_the_fewest_steps():
    table = race()
    table.time_out(dice=[1, 2, 3, 4, 5, 6])
    steps = table.time_out().of(pb.CarStepped)
    assert [stepped.space for stepped in steps] == ["B0", "A3", "A6", "A8", "A11"]
    assert table.awaited == [(BLUE, "roll")]
