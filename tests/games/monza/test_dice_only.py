"""The option that leaves tiles out of the tie-break and the bonus colour."""

import pytest

from tests.games.monza.tracks import BLUE, GAME, GREEN, PRO, RED, drawn, path, roll
from turnlog.engine import Invalid
from turnlog.monza.v1 import monza_pb2 as pb
from turnlog.testing import given, win_rate


@pytest.mark.rules("MZ-49")
@pytest.mark.parametrize(("dice_only", "winners"), [(False, [BLUE]), (True, [RED])])
def test_tiles_do_not_count_in_the_tie_break(dice_only, winners):
    table = drawn("|blue 1 |purple2|yellow |", count_dice_only=dice_only, **PRO)
    roll(table, "6 white")
    table.play(RED, path("A2* A4* FINISH"))
    roll(table, "yellow 5 white")
    table.play(BLUE, path("A4 FINISH"))
    roll(table, "6 red")

    table.play(GREEN, pb.Stop())

    assert table.result.winners == winners


@pytest.mark.rules("MZ-49")
@pytest.mark.parametrize(
    ("dice_only", "steps", "asked"),
    [
        (False, "A0 A2*", (GREEN, "bonus")),
        (True, "A0 A2*", (BLUE, "bonus")),
        (True, "A0* A2*", (BLUE, "roll")),
    ],
)
def test_the_bonus_colour_is_that_of_the_last_die(dice_only, steps, asked):
    table = drawn("|blue   |green  |yellow |", count_dice_only=dice_only, **PRO)
    roll(table, "blue 5 red")

    table.play(RED, path(steps, stop=True))

    assert table.awaited == [asked]


def test_version_1_refuses_the_option():
    with pytest.raises(Invalid, match="count_dice_only: needs version 2"):
        given(GAME, options=pb.Options(count_dice_only=True), rules_version=1)


def test_the_bot_still_beats_random_play():
    options = pb.Options(mode=pb.MODE_PROFESSIONAL, count_dice_only=True)

    assert win_rate(GAME, matches=20, options=options) >= 0.7
