"""Whole moves, with each outcome worked out from the rules."""

import pytest

from tests.games.aeroplane_chess.skies import RED, YELLOW, after, fly, planes, roll, sky
from turnlog.aeroplane_chess.v1 import aeroplane_chess_pb2 as pb


@pytest.mark.rules("AIR-5", "AIR-8")
def test_1_a_roll_that_no_plane_can_use_is_lost():
    table = sky()
    assert roll(table, 5).of(pb.RollLost) == [pb.RollLost(seat=RED)]
    assert (planes(table), table.awaited) == ("", [(YELLOW, "roll")])


@pytest.mark.rules("AIR-6", "AIR-9", "AIR-10")
def test_2_a_six_launches_and_earns_another_roll():
    assert after("", 6) == "R0"
    assert after("", 6, 3) == "R3"


@pytest.mark.rules("AIR-25", "AIR-26")
def test_3_a_plane_jumps_once_from_its_own_colour():
    assert after("R3", 3) == "R10"


@pytest.mark.rules("AIR-27")
def test_4_walking_on_to_the_shortcut_flies_it_and_jumps():
    assert after("R15", 3) == "R34"


@pytest.mark.rules("AIR-28")
def test_5_jumping_on_to_the_shortcut_flies_it_and_stops():
    assert after("R12", 2) == "R30"


@pytest.mark.rules("AIR-11", "AIR-12")
def test_6_a_lone_enemy_is_passed_or_captured():
    assert after("R5 G20 G22", 4) == "R9 G20"


@pytest.mark.rules("AIR-13", "AIR-25")
def test_7_both_ends_of_a_jump_capture():
    assert after("R3 G19 G23", 3) == "R10"


@pytest.mark.rules("AIR-14")
def test_8_a_stack_forms():
    assert after("R5 R9", 4) == "R9×2"


@pytest.mark.rules("AIR-17")
def test_9_a_collision_sends_everyone_back():
    assert after("R20 Y10×2", 3) == ""


@pytest.mark.rules("AIR-18", "AIR-19", "AIR-20")
def test_10_a_six_perches_and_that_plane_moves_next():
    table = sky("R20 R5 Y10×2")
    fly(table, 6)
    assert planes(table) == "R23 R5 Y10×2"
    roll(table, 2)
    assert table.when(RED, pb.Move(plane=1)).refused_by == "AIR-19"
    table.play(RED, pb.Move(plane=0))
    assert planes(table) == "R25 R5 Y10×2"


@pytest.mark.rules("AIR-21")
def test_11_a_plane_rebounds_from_a_stack():
    table = sky("R20 Y10×2")
    assert fly(table, 5).of(pb.PlaneMoved)[0].path == [21, 22, 23, 22, 21]
    assert planes(table) == "R21 Y10×2"


@pytest.mark.rules("AIR-21", "AIR-23")
def test_12_a_rebound_earns_no_jump():
    assert after("R20 Y10×2", 4) == "R22 Y10×2"


@pytest.mark.rules("AIR-16", "AIR-25", "AIR-29")
def test_13_a_jump_clears_a_stack():
    assert after("R20 Y10×2", 2) == "R26 Y10×2"


@pytest.mark.rules("AIR-27", "AIR-30")
def test_14_the_shortcut_captures_in_the_column_that_it_crosses():
    assert after("R16 B53", 2) == "R34"


@pytest.mark.rules("AIR-12", "AIR-28")
def test_15_planes_meet_by_square_across_the_ring_s_seam():
    assert after("G9 R1", 5) == "G30"


@pytest.mark.rules("AIR-26")
def test_16_there_is_no_jump_from_the_home_entry():
    assert after("R47", 3) == "R50"


@pytest.mark.rules("AIR-31", "AIR-32")
def test_17_too_high_a_roll_bounces_or_is_lost():
    assert after("R54", 5) == "R53"
    assert after("R54", 5, overshoot="forbid") == "R54"


@pytest.mark.rules("AIR-31", "AIR-34")
def test_18_the_fourth_plane_wins_with_no_extra_roll():
    table = sky("R50 R56×3")
    assert fly(table, 6).of(pb.ExtraRollEarned) == []
    assert (planes(table), table.result.winners, table.awaited) == ("R56×4", [RED], [])


@pytest.mark.rules("AIR-6")
def test_19_three_sixes_cost_nothing():
    assert after("R1", 6, 6, 6, 1) == "R20"


@pytest.mark.rules("AIR-38")
def test_20_the_penalty_sends_back_only_the_plane_that_moved():
    table = sky("R1 R40", third_six="penalty")
    fly(table, 6, 6, 6)
    assert (planes(table), table.awaited) == ("R40", [(YELLOW, "roll")])


@pytest.mark.rules("AIR-39")
def test_21_an_open_stack_is_captured_whole():
    assert after("R20 Y10×2", 3, stacks="open") == "R23"


def test_22_a_timeout_moves_the_leading_plane():
    table = sky("R7 R40")
    table.time_out(dice=[3])
    table.time_out()
    assert planes(table) == "R7 R43"
