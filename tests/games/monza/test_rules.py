"""The rules that the worked examples leave open, the defaults and the clocks."""

import pytest

from tests.games.monza.tracks import (
    BLUE,
    GAME,
    GREEN,
    PRO,
    RED,
    drawn,
    drive,
    faces,
    path,
    race,
    roll,
    step,
    where,
)
from turnlog.engine import Invalid, copy_of
from turnlog.monza.v1 import monza_pb2 as pb
from turnlog.testing import conformance_cases, given, win_rate

STUCK = "6 purple"
"""A roll that fits nothing from START, on the oval and on the tracks drawn here."""

BLUE_LANE = """
    |blue   |blue   |blue   |blue   |blue   |blue 2 |yellow |green  |white  |
"""
LAST_SPACES = """
    |red    |blue 1 |
    |green  |blue 2 |
    |yellow |blue 3 |
"""


@pytest.mark.rules("MZ-1", "MZ-2")
def test_a_fifth_seat_needs_six_cars():
    with pytest.raises(Invalid, match="six_cars: must be true for 5 seats"):
        given(GAME, seats=5)
    table = given(GAME, seats=6, options=pb.Options(six_cars=True))
    assert [placed.colour for placed in table.opening.of(pb.CarPlaced)] == [1, 2, 3, 4, 5, 6]
    assert list(table.state.cars) == [pb.Car(space="START")] * 6


def test_six_seats_get_every_conformance_check_that_four_do():
    names = [case.name.split("-") for case in conformance_cases(GAME)]
    four, six = ({name[1] for name in names if seats in name} for seats in ("4seats", "6seats"))
    assert six >= four >= {"mixed_play", "resigning_ends_the_match"}


@pytest.mark.rules("MZ-3", "MZ-4")
def test_a_round_begins_with_the_first_seat():
    table, turns = race(first_seat=GREEN), []
    for _ in range(4):
        turns.append((table.state.round, table.state.mover))
        roll(table, STUCK)
    assert turns == [(1, GREEN), (1, RED), (1, BLUE), (2, GREEN)]


@pytest.mark.rules("MZ-6")
def test_a_turn_begins_with_one_roll_and_runs_on_one_clock():
    table = race()
    assert table.when(RED, step("A0")).refused_by == "MZ-6"
    asked = [*table.decisions]
    rolled = table.play(RED, pb.Roll(), [2, 4, 1, 3, 5, 6]).facts[0]
    assert GAME.describe(table.position, rolled) == (
        "Seat 1 rolls blue, yellow, red, green, white and purple."
    )
    assert table.when(RED, pb.Roll()).refused_by == "MZ-19"
    asked += table.decisions
    table.play(RED, step("A0"))
    asked += table.decisions
    assert len({decision.number for decision in asked}) == 3
    assert {decision.clock for decision in asked} == {asked[0].clock} != {None}


@pytest.mark.rules("MZ-9", "MZ-10", "MZ-11", "MZ-12", "MZ-14", "MZ-15")
def test_each_way_out_of_a_space_is_allowed_or_refused_by_its_own_rule():
    table = drawn("""
        |red    |red 1  |red    |red    |
        |red        |red    |###|red    |
        |red            |red            |
    """)
    roll(table, "6 red")
    expected = {
        "A0": "MZ-10",
        "A6": "MZ-10",
        "B0": "MZ-11",
        "B5": "MZ-15",
        "B6": "MZ-9",
        "C4": "MZ-12",
        "Z9": "MZ-9",
        "START": "MZ-9",
        "FINISH": "MZ-14",
    }
    assert {space: table.when(RED, step(space)).refused_by for space in expected} == expected
    assert table.legal(RED) == [step("A4"), step("B3")]


@pytest.mark.rules("MZ-7", "MZ-8", "MZ-13")
def test_a_step_needs_an_unspent_die_of_its_colour():
    table = race()
    roll(table, "blue yellow white 3 red")
    assert [table.when(RED, step(s)).refused_by for s in ("C0", "A3")] == ["MZ-7", "MZ-13"]
    assert table.when(RED, path("A0 A3 A6")).refused_by == "MZ-7"
    assert table.when(RED, path("A0 A3")).refusal is None


@pytest.mark.rules("MZ-17")
def test_a_seat_may_choose_the_shorter_branch():
    table = drawn("""
        |red    |yellow |yellow |
        |blue   |green  |green  |
    """)
    drive(table, "red blue 4 yellow", "B0")
    assert (where(table)[0], table.awaited) == ("B0", [(BLUE, "roll")])


@pytest.mark.rules("MZ-22")
def test_with_no_empty_space_behind_a_bumped_car_goes_to_the_start():
    table = drawn("""
        |red 3  |green 2|blue   |
        |red 1      |blue       |
    """)
    assert where(table) == ["B0", "A2", "A0"]
    (bumped,) = drive(table, "green 5 red", "A2").of(pb.CarBumped)
    assert (bumped.path, where(table)) == (["A0", "START"], ["A2", "START", "A0"])


@pytest.mark.rules("MZ-5", "MZ-24", "MZ-25", "MZ-48")
def test_a_lone_finisher_wins_at_once_if_it_is_last_in_the_round():
    table = race("A3", "B4", "C53")
    roll(table, "6 yellow")
    roll(table, "6 yellow")
    assert drive(table, "6 white", "FINISH").of(pb.TrophyTaken) == [pb.TrophyTaken(seat=GREEN)]
    assert (table.result.rule, table.result.ranks) == ("MZ-25", [3, 2, 1])


@pytest.mark.rules("MZ-28")
def test_equal_counts_share_the_win():
    table = drawn(LAST_SPACES)
    drive(table, "6 white", "FINISH")
    roll(table, STUCK)
    drive(table, "6 white", "FINISH")
    assert (table.result.rule, table.result.winners) == ("MZ-28", [RED, GREEN])


@pytest.mark.rules("MZ-29")
def test_the_round_limit_ends_the_race_with_no_winner():
    table = race(round_limit=1)
    drive(table, "red 5 green", "B0")
    roll(table, STUCK)
    roll(table, STUCK)
    assert (table.result.rule, table.result.winners, table.result.ranks) == ("MZ-29", [], [1, 2, 2])


@pytest.mark.rules("MZ-30")
def test_tiles_and_turbo_rolls_belong_to_professional_mode():
    tiles = pb.Car(space="START", accelerators=[1, 2, 3, 4, 5, 6], extra_roll=True)
    assert list(race(**PRO).state.cars) == [tiles] * 3
    table = drawn(BLUE_LANE)
    roll(table, "6 blue")
    extras = [step("A0*"), pb.Reroll(dice=[0]), pb.RollTurbo()]
    assert [table.when(RED, extra).refused_by for extra in extras] == ["MZ-33", "MZ-31", "MZ-37"]
    table.play(RED, path("A0 A2 A4 A6 A8 A10"))
    assert table.awaited == [(BLUE, "roll")]


@pytest.mark.rules("MZ-31")
@pytest.mark.parametrize("dice", [[], [0, 0], [6], [-1]])
def test_the_extra_roll_names_different_dice(dice):
    table = race(**PRO)
    roll(table, "red purple 4 green")
    assert table.when(RED, pb.Reroll(dice=dice)).refused_by == "MZ-31"
    assert pb.Reroll(dice=[2, 3, 4, 5]) in table.legal(RED)
    assert table.when(RED, pb.Reroll(dice=[0, 5])).refusal is None


@pytest.mark.rules("MZ-32")
@pytest.mark.parametrize("first", ["B0", "B0*"])
def test_any_step_ends_the_chance_of_the_extra_roll(first):
    table = race(**PRO)
    drive(table, "6 red", first)
    assert table.when(RED, pb.Reroll(dice=[5])).refused_by == "MZ-32"


@pytest.mark.rules("MZ-34", "MZ-35", "MZ-36")
def test_a_tile_works_once_and_leaves_the_dice_to_be_used():
    table = drawn(BLUE_LANE, **PRO)
    drive(table, "blue 5 red", "A0*")
    assert table.when(RED, step("A2*")).refused_by == "MZ-34"
    assert table.when(RED, pb.Stop()).refused_by == "MZ-17"
    assert table.when(RED, step("A2")).refusal is None


@pytest.mark.rules("MZ-35", "MZ-36", "MZ-37", "MZ-39")
def test_tiles_and_turbo_dice_make_one_move_with_no_bump_on_the_way():
    table = drawn(BLUE_LANE, **PRO)
    drive(table, "5 blue yellow", "A0 A2* A4 A6 A8 A10")
    assert table.when(RED, pb.RollTurbo()).refused_by == "MZ-37"
    table.play(RED, step("A12"))
    assert pb.Stop() in table.legal(RED)
    table.play(RED, pb.RollTurbo(), faces("2 white"))
    table.play(RED, path("A14* A16 FINISH"))
    assert (where(table), table.state.cars[0].steps) == (["FINISH", "A10", "START"], 10)


@pytest.mark.rules("MZ-37", "MZ-39")
def test_the_default_drive_takes_the_turbo_roll_but_no_tile():
    table = drawn(BLUE_LANE, **PRO)
    roll(table, "6 blue")
    table.time_out()
    assert where(table)[:2] == ["A10", "A10"]
    table.time_out(dice=faces("yellow red"))
    table.time_out()
    assert (where(table)[:2], len(table.state.cars[0].accelerators)) == (["A12", "A10"], 6)
    assert table.awaited == [(BLUE, "roll")]


@pytest.mark.rules("MZ-38")
def test_a_car_that_finishes_on_its_sixth_die_gets_no_turbo_roll():
    table = drawn("|red    |red    |red    |red    |red    |", **PRO)
    drive(table, "5 red white", "A0 A2 A4 A6 A8 FINISH")
    assert table.awaited == [(BLUE, "roll")]


def test_equal_default_drives_go_by_their_lane_letters():
    table = drawn("""
        |red    |green      |
        |blue       |yellow |
        |red    |green      |
    """)
    roll(table, "2 red 2 green 2 blue")
    assert GAME.default(table.position, RED) == path("A0 A2", stop=True)


@pytest.mark.rules("MZ-42", "MZ-44")
def test_a_tile_s_colour_earns_the_bonus_but_standing_still_does_not():
    table = race(**PRO)
    roll(table, STUCK)
    table.play(RED, path("C0*", stop=True))
    assert table.decisions[0][:2] == (GREEN, "bonus")
    assert table.decisions[0].clock is None
    table.time_out()
    assert (where(table), table.awaited) == (["C0", "START", "B0"], [(BLUE, "roll")])
    roll(table, STUCK)
    table.play(BLUE, pb.Stop())
    assert table.awaited == [(GREEN, "roll")]


@pytest.mark.rules("MZ-44")
def test_the_bonus_follows_the_bump_and_needs_an_open_step():
    table = drawn("|red    |red 1  |blue 2 |green  |", **PRO)
    roll(table, "blue 5 red")
    table.play(RED, path("A4", stop=True))
    assert (where(table)[:2], table.awaited) == (["A4", "A2"], [(BLUE, "roll")])


@pytest.mark.rules("MZ-45")
def test_a_bonus_to_the_finish_before_the_seat_s_turn_counts_nothing():
    table = drawn("|red 1  |blue   |green 3|red 2  |", **PRO)
    roll(table, "blue 5 purple")
    table.play(RED, path("A2", stop=True))
    assert table.play(BLUE, pb.TakeBonus(space="FINISH")).of(pb.TurnSkipped)[0].seat == BLUE
    drive(table, "red 5 white", "A6 FINISH")
    assert (table.result.winners, table.state.cars[1].steps) == ([BLUE], 0)


@pytest.mark.rules("MZ-27", "MZ-45")
def test_a_bonus_to_the_finish_after_the_seat_s_turn_keeps_that_turn_s_count():
    table = drawn("|blue 1 |red    |", **PRO)
    roll(table, "6 red")
    table.play(RED, path("A2", stop=True))
    answer = table.play(RED, pb.TakeBonus(space="FINISH"))
    assert answer.of(pb.CarFinished) == [pb.CarFinished(seat=RED, count=1)]


@pytest.mark.rules("MZ-46")
def test_a_whole_path_does_what_its_steps_would():
    whole, stepwise = race(blue="B10"), race(blue="B10")
    roll(whole, "red purple blue white 2 green")
    whole.play(RED, path("B0 B4 A6 A8 B10"))
    drive(stepwise, "red purple blue white 2 green", "B0 B4 A6 A8 B10")
    assert whole.state == stepwise.state
    assert where(whole) == ["B10", "B4", "START"]


@pytest.mark.rules("MZ-46")
@pytest.mark.parametrize(
    ("command", "refusal"),
    [
        (path("B0 B4 B7"), "Step 3 of the path: B7 is blocked by tyres. (MZ-15)"),
        (
            path("B0 B4", stop=True),
            "You cannot stop while a die fits: blue takes you to A6. (MZ-17)",
        ),
        (path(""), "A path needs at least one step. (MZ-46)"),
    ],
)
def test_a_path_with_one_fault_is_refused_whole(command, refusal):
    table = race()
    roll(table, "red purple blue white 2 green")
    before = copy_of(table.state)
    assert str(table.when(RED, command).refusal) == refusal
    assert table.state == before


@pytest.mark.rules("MZ-19")
def test_a_path_cannot_go_on_past_the_finish():
    table = drawn(LAST_SPACES)
    roll(table, "white 5 red")
    assert table.when(RED, path("FINISH A0")).refused_by == "MZ-19"
    assert table.when(RED, path("FINISH", stop=True)).refusal is None


@pytest.mark.rules("MZ-47")
def test_a_seat_that_resigns_does_not_finish():
    table = drawn(LAST_SPACES)
    roll(table, "6 white")
    table.resign(RED)
    assert (where(table)[0], table.awaited) == ("A2", [(BLUE, "roll")])


@pytest.mark.rules("MZ-47")
def test_the_race_goes_on_if_its_only_finisher_resigns():
    table = drawn(LAST_SPACES)
    drive(table, "6 white", "FINISH")
    table.resign(RED)
    for dice in (STUCK, STUCK, STUCK):
        roll(table, dice)
    drive(table, "6 white", "FINISH")
    assert (table.state.round, table.result.winners, table.result.ranks) == (2, [GREEN], [3, 2, 1])


@pytest.mark.parametrize(
    ("mode", "matches", "least"), [("BASIC", 150, 0.6), ("PROFESSIONAL", 40, 0.85)]
)
def test_the_bot_beats_random_play(mode, matches, least):
    assert win_rate(GAME, matches, options=pb.Options(mode=f"MODE_{mode}")) >= least
