"""Whole turns, with each outcome worked out from the rules."""

import pytest

from tests.games.monopoly_go.boards import (
    BAG,
    BUTTON,
    DONE,
    GAME,
    HEIST,
    MR_MONOPOLY,
    SHIELD,
    boards,
    play,
    player,
    rob,
    roll,
    seat,
    stacks,
    take,
)
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb
from turnlog.testing import given


@pytest.mark.rules("GO-8", "GO-10", "GO-14", "GO-18", "GO-37")
def test_1_one_roll_moves_everyone_and_seats_build_at_once():
    table = given(GAME, seats=3)
    roll(table, 1, 4, 2)
    assert table.awaited == [(1, "colour_duty"), (3, "colour_duty")]
    table.play(3, take("orange"))
    table.play(1, take("pink"))
    assert table.state.tray == {"pink": 5, "orange": 5, "purple": 6, "teal": 6}
    assert (player(table, 2).space, player(table, 2).jailed) == (4, False)
    assert table.awaited == [(2, "roll")]


@pytest.mark.rules("GO-11", "GO-18", "GO-36")
def test_2_passing_go_gives_nothing_and_a_colour_duty_cannot_be_dodged():
    table = boards(seat(on=13))
    assert roll(table, 4).of(pb.TokenMoved)[0].path == [14, 15, 0, 1]
    assert table.when(1, DONE).refused_by == "GO-36"
    assert table.when(1, take("teal")).refused_by == "GO-18"
    table.play(1, take("pink"))
    assert (stacks(table, 1), table.awaited) == ({"pink": 1}, [(2, "roll")])


@pytest.mark.rules("GO-21", "GO-23")
def test_3_a_colour_that_does_not_fit_advances_the_marker():
    table = boards(seat(on=5, pink=1, orange=1, purple=1))
    roll(table, 2)
    assert (player(table, 1).marker, table.awaited) == (1, [(2, "roll")])


@pytest.mark.rules("GO-21", "GO-22", "GO-23")
def test_4_the_first_command_gets_the_last_block():
    table = boards(seat(pink=3), seat(on=0, pink=2), seat(on=9))
    roll(table, s2=1, s3=2)
    table.play(3, take("pink"))
    assert (stacks(table, 3), player(table, 2).marker) == ({"pink": 1}, 1)
    assert table.when(2, take("pink")).refused_by == "GO-22"


@pytest.mark.rules("GO-38")
def test_5_in_turn_order_speed_decides_nothing():
    order = pb.BUILD_ORDER_TURN_ORDER
    table = boards(seat(pink=3), seat(on=0, pink=2), seat(on=9), build_order=order)
    roll(table, s2=1, s3=2)
    assert table.when(3, take("pink")).refused_by == "GO-38"
    table.play(2, take("pink"))
    assert (stacks(table, 2), player(table, 3).marker) == ({"pink": 3}, 1)


@pytest.mark.rules("GO-15", "GO-16", "GO-17")
def test_6_jail_costs_one_move_but_not_the_roll():
    table = boards(seat(on=0), seat(on=9), seat(on=0))
    roll(table, s2=3)
    assert (player(table, 2).space, player(table, 2).jailed) == (4, True)
    assert table.awaited == [(2, "roll")]
    roll(table, s2=5)
    assert (player(table, 2).space, player(table, 2).jailed) == (4, False)
    roll(table, s2=1)
    assert table.legal(2) == [take("purple")]


@pytest.mark.rules("GO-25", "GO-42", "GO-44")
def test_7_matching_dials_let_the_attacker_keep_a_block():
    table = boards(seat(on=10), seat(teal=2))
    roll(table, 6)
    table.play(1, pb.QueueAttack(attack=HEIST))
    rob(table, 1, 2, images=(2, 2))
    table.play(1, pb.StealBlock(colour="teal", keep=True))
    assert stacks(table, 1) == stacks(table, 2) == {"teal": 1}
    assert table.state.tray["teal"] == 4


@pytest.mark.rules("GO-41", "GO-43")
def test_8_a_heist_needs_a_target_with_blocks_and_fails_on_different_images():
    table = boards(seat(on=0), seat(teal=2))
    roll(table, 6)
    assert table.when(1, pb.StartHeist(target=3)).refused_by == "GO-41"
    rob(table, 1, 2, images=(0, 1))
    assert (stacks(table, 2), table.awaited) == ({"teal": 2}, [(2, "roll")])


def shutdown_on_a_seat_holding(tile):
    table = boards(seat(on=9), seat(pink=2, hand=[tile]))
    roll(table, 5)
    table.play(2, DONE)
    table.play(1, pb.ShutDown(target=2, colour="pink"))
    assert table.awaited == [(2, "defence")]
    return table


@pytest.mark.rules("GO-28", "GO-36", "GO-47")
def test_9_a_shield_stops_a_shutdown():
    table = shutdown_on_a_seat_holding(SHIELD)
    table.play(2, pb.UseShield())
    assert (stacks(table, 2), table.state.discards) == ({"pink": 2}, [SHIELD])
    assert table.awaited == [(2, "roll")]


@pytest.mark.rules("GO-46", "GO-48")
def test_10_a_target_without_a_shield_is_asked_all_the_same():
    table = shutdown_on_a_seat_holding(BUTTON)
    assert table.when(2, pb.UseShield()).refused_by == "GO-47"
    table.play(2, pb.AllowShutdown())
    assert (stacks(table, 2), table.state.tray["pink"]) == ({"pink": 1}, 5)


@pytest.mark.rules("GO-39", "GO-40")
def test_11_attacks_start_from_the_roller():
    table = boards(seat(on=13), seat(teal=2), seat(on=5), first_seat=3)
    roll(table, s1=1, s3=1)
    assert table.awaited == [(3, "heist_target")]
    rob(table, 3, 2, images=(0, 1))
    assert table.awaited == [(1, "shutdown")]


@pytest.mark.rules("GO-24", "GO-29")
def test_12_a_win_ends_the_match_before_the_attacks():
    table = boards(seat(on=0, orange=3), seat(on=13), top=[BAG])
    roll(table, 3, 1)
    assert (table.state.discards, player(table, 2).attacks) == ([BAG], [pb.ATTACK_SHUTDOWN])
    table.play(1, take("orange"))
    assert (table.result.winners, table.result.rule) == ([1], "GO-24")
    assert (table.awaited, player(table, 2).attacks) == ([], [])


@pytest.mark.rules("GO-33", "GO-49", "GO-50", "GO-52")
def test_13_a_mega_shutdown_clears_a_colour_from_the_other_boards():
    table = boards(
        seat(marker=2, pink=1, hand=[MR_MONOPOLY]), seat(pink=3, hand=[SHIELD]), seat(pink=1)
    )
    roll(table)
    table.play(1, play(MR_MONOPOLY))
    table.play(2, DONE)
    table.play(1, pb.CallMegaShutdown(colour="pink"))
    assert [stacks(table, number) for number in (1, 2, 3)] == [{"pink": 1}, {}, {}]
    assert (table.state.tray["pink"], player(table, 1).marker) == (5, 0)
    assert player(table, 2).hand == [SHIELD]


@pytest.mark.rules("GO-32", "GO-34")
def test_14_a_go_button_waits_for_the_duty():
    table = boards(seat(on=0, hand=[BUTTON]))
    roll(table, 1)
    assert table.when(1, play(BUTTON)).refused_by == "GO-32"
    for command in (take("pink"), play(BUTTON), take("pink")):
        table.play(1, command)
    assert (stacks(table, 1), player(table, 1).space) == ({"pink": 2}, 1)


@pytest.mark.rules("GO-25")
def test_15_a_timeout_on_go_takes_the_first_of_the_tallest_colours():
    table = boards(seat(on=15, orange=2, teal=2))
    roll(table, 1)
    table.time_out()
    assert stacks(table, 1) == {"orange": 3, "teal": 2}


@pytest.mark.rules("GO-27", "GO-35")
def test_16_an_empty_pile_is_refilled_from_the_discards_alone():
    table = boards(seat(on=7), seat(hand=[SHIELD, BUTTON]))
    table.state.discards[:] = table.state.pile
    del table.state.pile[:]
    answer = roll(table, 3)
    (shuffled,) = answer.of(pb.PileShuffled)
    assert answer.of(pb.TileDrawn) == [pb.TileDrawn(seat=1, tile=shuffled.pile[0])]
    assert (len(shuffled.pile), len(table.state.pile)) == (14, 13)
    assert player(table, 2).hand == [SHIELD, BUTTON]
