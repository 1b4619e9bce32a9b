"""The rules and options that the worked examples leave open."""

import pytest

from tests.games.aeroplane_chess.skies import (
    BLUE,
    GAME,
    GREEN,
    RED,
    YELLOW,
    after,
    fly,
    planes,
    roll,
    sky,
)
from turnlog.aeroplane_chess.v1 import aeroplane_chess_pb2 as pb
from turnlog.engine import Invalid
from turnlog.testing import given, win_rate


@pytest.mark.rules("AIR-1", "AIR-2")
@pytest.mark.parametrize("colours", ["RED BLUE", "RED YELLOW BLUE", "RED YELLOW BLUE GREEN"])
def test_seats_take_their_colours_and_start_in_the_hangar(colours):
    expected = [pb.Colour.Value(f"COLOUR_{name}") for name in colours.split()]
    table = given(GAME, seats=len(expected))
    assert [parked.colour for parked in table.opening.of(pb.FleetParked)] == expected
    assert [own.planes for own in table.state.fleets] == [[-1] * 4] * len(expected)


@pytest.mark.rules("AIR-2", "AIR-30")
def test_the_second_of_two_seats_flies_blue_s_route():
    table = given(GAME)
    table.state.fleets[0].planes[0] = 16
    table.state.fleets[1].planes[:] = [53, 4, 5, 52]
    fly(table, 2)
    assert table.state.fleets[1].planes == [-1, -1, 5, 52]


@pytest.mark.rules("AIR-3")
def test_the_turn_wraps_round_from_the_first_seat():
    table = sky(first_seat=4)
    assert table.when(RED, pb.Roll()).refused_by == "GEN-1"
    table.play(GREEN, pb.Roll(), [1])
    assert table.awaited == [(RED, "roll")]
    with pytest.raises(Invalid, match="first_seat"):
        sky(first_seat=5)


@pytest.mark.rules("AIR-4", "AIR-5", "AIR-8", "AIR-33", "AIR-35")
def test_a_roll_must_be_played_with_a_plane_that_can_use_it():
    table = sky("R4 R56")
    assert table.when(RED, pb.Move(plane=0)).refused_by == "AIR-4"
    roll(table, 5)
    assert table.when(RED, pb.Roll()).refused_by == "AIR-5"
    refusals = [table.when(RED, pb.Move(plane=plane)).refused_by for plane in (1, 2, 4, -1)]
    assert refusals == ["AIR-33", "AIR-8", "AIR-35", "AIR-35"]
    assert (table.awaited, table.legal(RED)) == ([(RED, "move")], [pb.Move(plane=0)])


@pytest.mark.rules("AIR-7")
@pytest.mark.parametrize(
    ("before", "face", "next_seat"),
    [("R17 Y10×2", 6, RED), ("R53 R56×3", 6, RED), ("R20 Y10", 3, YELLOW), ("R53", 3, YELLOW)],
    ids=["a collision on a six", "a lost six", "a capture", "a finish"],
)
def test_every_six_and_nothing_else_earns_a_roll(before, face, next_seat):
    table = sky(before, overshoot="forbid")
    fly(table, face)
    assert table.awaited == [(next_seat, "roll")]


@pytest.mark.rules("AIR-8")
@pytest.mark.parametrize(
    ("option", "faces"), [("six", [6]), ("five_six", [5, 6]), ("even", [2, 4, 6])]
)
def test_the_launching_rolls_are_an_option(option, faces):
    assert [face for face in range(1, 7) if after("", face, launch_rolls=option) == "R0"] == faces


@pytest.mark.rules("AIR-15")
def test_a_stack_leaves_one_plane_at_a_time_and_the_last_can_be_captured():
    table = sky("R23×2 Y7")
    fly(table, 1)
    assert planes(table) == "R24 R23 Y7"
    fly(table, 3)
    assert planes(table) == "R24 Y14"


@pytest.mark.rules("AIR-16")
def test_only_the_nearest_enemy_stack_on_the_route_matters():
    assert after("R20 Y9×2 Y11×2", 4) == "R20 Y9×2 Y11×2"
    assert after("R20 R21×2", 3) == "R23 R21×2"
    assert after("R49 Y38×2", 4) == "R53 Y38×2"


@pytest.mark.rules("AIR-20")
def test_a_perch_earns_no_jump_and_can_lead_to_another():
    assert after("R20 Y9×2", 6) == "R22 Y9×2"
    assert after("R20 Y9×2 Y11×2", 6, 6) == "R24 Y9×2 Y11×2"


@pytest.mark.rules("AIR-22")
def test_a_rebound_stops_on_the_pad():
    table = sky("R1 G15×2")
    (moved,) = fly(table, 5).of(pb.PlaneMoved)
    assert (moved.path, planes(table)) == ([2, 1, 0], "R0 G15×2")
    assert [step.rule for step in GAME.explain(table.position, moved)][-1] == "AIR-22"


@pytest.mark.rules("AIR-23")
def test_backward_steps_pass_a_stack_and_capture_where_they_end():
    assert after("R20 Y8×2 Y6×2 G30", 5) == "R17 Y8×2 Y6×2"


@pytest.mark.rules("AIR-24")
@pytest.mark.parametrize(
    ("before", "faces", "left"),
    [
        ("R20 Y8×2 Y6×2", [3], "Y8×2"),
        ("R20 Y9×2 Y11×2", [6, 4], "Y11×2"),
        ("R12 Y5×2 B53", [2], "B53"),
        ("R16 Y17×2 Y21", [2], "Y21"),
        ("R16 Y21×2", [2], ""),
    ],
    ids=["rebound", "rebound on to the perch", "jump", "shortcut", "jump after the shortcut"],
)
def test_any_touchdown_on_a_stack_is_a_collision_that_ends_the_move(before, faces, left):
    assert after(before, *faces) == left


@pytest.mark.rules("AIR-13", "AIR-29", "AIR-30")
def test_the_longest_move_logs_each_stage_and_each_capture_in_order():
    table = sky("R12 R30 Y5 Y21 B53×2 B52")
    answer = fly(table, 6)
    assert answer.rules == [
        "AIR-10", "AIR-12", "AIR-27", "AIR-30", "AIR-30", "AIR-27", "AIR-13", "AIR-6",
    ]  # fmt: skip
    assert planes(table) == "R34 R30 B52"


@pytest.mark.rules("AIR-27", "AIR-30")
def test_the_shortcut_s_jump_and_capture_can_be_turned_off():
    assert after("R16 B53", 2, jump_after_shortcut=False) == "R30"
    assert after("R16 B53", 2, crossing_capture=False) == "R34 B53"


@pytest.mark.rules("AIR-32")
def test_a_forbidden_overshoot_leaves_the_roll_to_another_plane():
    table = sky("R54 R51", overshoot="forbid")
    roll(table, 5)
    assert table.when(RED, pb.Move(plane=0)).refused_by == "AIR-32"
    table.time_out()
    assert planes(table) == "R54 R56"


@pytest.mark.rules("AIR-36")
def test_a_seat_that_resigns_does_not_finish_its_last_plane():
    table = sky("R53 R56×3")
    roll(table, 3)
    assert table.resign(RED).of(pb.RollLost) == [pb.RollLost(seat=RED)]
    assert (planes(table), table.awaited) == ("R53 R56×3", [(YELLOW, "roll")])


@pytest.mark.rules("AIR-37")
def test_the_others_rank_by_how_far_their_planes_have_come():
    table = sky("R55 R56×3 Y20 B10 B9 G21")
    fly(table, 1)
    assert table.result.ranks == [1, 3, 3, 2]


@pytest.mark.rules("AIR-38")
def test_the_penalty_takes_a_perched_plane_but_not_a_finished_one():
    table = sky("R50 R20 Y10×2", third_six="penalty")
    fly(table, 6)
    fly(table, 6, 6, plane=1)
    assert (planes(table), table.awaited) == ("R56 Y10×2", [(YELLOW, "roll")])
    assert after("R1 G20", 6, 6, 6, third_six="penalty") == ""


@pytest.mark.rules("AIR-39")
def test_an_open_stack_is_passed():
    assert after("R20 Y10×2", 5, stacks="open") == "R25 Y10×2"


@pytest.mark.rules("AIR-29", "AIR-40")
def test_a_plane_may_stay_only_with_optional_flight():
    stay = pb.Move(plane=0, stay=True)
    strict, free = sky("R15 R4"), sky("R15 R4", optional_flight=True)
    roll(strict, 3)
    roll(free, 3)
    assert strict.when(RED, stay).refused_by == "AIR-29"
    assert free.legal(RED) == [pb.Move(plane=0), stay, pb.Move(plane=1)]
    assert GAME.default(free.position, RED) == pb.Move(plane=0)
    free.play(RED, stay)
    assert planes(free) == "R18 R4"


@pytest.mark.rules("AIR-41")
def test_playing_on_skips_finished_seats_until_one_is_left():
    table = sky("B50 B56×3 G55 G56×3 R54 R56×3 Y1", play_on=True)
    fly(table, 6)
    assert table.awaited == [(GREEN, "roll")]
    fly(table, 1, 1, 2)
    assert table.awaited == [(RED, "roll")]
    fly(table, 1)
    assert (table.result.winners, table.result.ranks) == ([BLUE], [3, 4, 1, 2])


@pytest.mark.rules("AIR-41")
def test_playing_on_ends_when_resignations_leave_one_seat_racing():
    table = sky("R55 R56×3 Y1", play_on=True)
    fly(table, 1)
    assert table.resign(RED).refused_by == "GEN-6"
    table.resign(BLUE)
    assert table.result is None
    table.resign(GREEN)
    assert (table.result.winners, table.result.ranks) == ([RED], [1, 2, 4, 3])


def test_a_rebound_and_a_bounce_show_their_working():
    table = sky("R20 Y10×2")
    assert GAME.explain(table.position, fly(table, 5).facts[0]) == [
        ("AIR-16", "A rival's stack is 3 steps ahead, and the roll is 5."),
        ("AIR-21", "With 2 steps to spare, the plane goes back to square 23."),
    ]
    assert GAME.explain(table.position, fly(sky("R54"), 5).facts[0]) == [
        ("AIR-31", "The finish is 2 steps ahead, and the roll is 5."),
        ("AIR-32", "With 3 steps to spare, the plane goes back to home square 3."),
    ]


def test_a_perch_can_be_shown_and_drawn():
    table = sky("R20 Y10×4")
    fly(table, 6)
    canvas = GAME.draw_board(table.position)
    GAME.draw(table.position, canvas)
    assert "R1Y1234" in GAME.show(table.position)
    layers = [canvas.pieces[key].layer for key in ("plane 2.0", "plane 2.3", "plane 1.0")]
    assert layers == [1, 4, 5]


def test_two_colours_on_one_square_are_not_a_position():
    with pytest.raises(Invalid, match="two colours share square 25"):
        GAME.check(sky("R23 Y10").position)


def test_the_bot_beats_random_play():
    assert win_rate(GAME, matches=60) >= 0.75
