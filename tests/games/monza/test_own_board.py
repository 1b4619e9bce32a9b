"""A track typed in by its owner is played as given, or refused with the place and the reason."""

from itertools import pairwise
from random import Random

import pytest

from tests.games.monza.tracks import GAME, PRO, RED, drawn, race, roll
from turnlog.engine import Invalid
from turnlog.games.monza.rules import routes
from turnlog.monza.v1 import monza_pb2 as pb
from turnlog.testing import given


def lane(*spaces):
    return {"spaces": [dict(zip(("colour", "start", "end"), s, strict=True)) for s in spaces]}


def board(*lanes, **changes):
    return {"lanes": list(lanes), "length": 4, "finish": "white"} | changes


SOUND = lane(("red", 0, 2), ("blue", 2, 4))


@pytest.mark.parametrize(
    ("options", "spaces", "tyres", "shortest"),
    [
        (pb.Options(), 55, 5, 20),
        (pb.Options(mode=pb.MODE_PROFESSIONAL), 84, 8, 30),
        (pb.Options(track=pb.TRACK_LONG), 84, 8, 30),
    ],
)
def test_the_stand_in_tracks_have_their_stated_sizes(options, spaces, tyres, shortest):
    track = given(GAME, options=options).position.board
    laid = [space for one in track.lanes for space in one]
    reached, steps = {"START"}, 0
    while "FINISH" not in reached:
        reached, steps = {space.id for here in reached for space in track.exits[here]}, steps + 1
    assert (len(laid), sum(space.is_tyre for space in laid), steps) == (spaces, tyres, shortest)


def test_the_finish_costs_the_colour_that_the_track_gives_it():
    table = race("A2", board=board(SOUND, finish="green"))
    roll(table, "green 5 white")
    assert table.play(RED, pb.Step(space="FINISH")).facts[0].colour == pb.COLOUR_GREEN


@pytest.mark.parametrize(
    ("faulty", "place", "reason"),
    [
        (board(), "lanes", "1 to 6"),
        (board(*[SOUND] * 7), "lanes", "1 to 6"),
        (board(SOUND, length=0), "length", "1 to 100,000"),
        (board(SOUND, finish=0), "finish", "six colours"),
        (board(SOUND, lane()), "lanes[1].spaces", "1 to 200"),
        (board(lane(*[("red", n, n + 1) for n in range(201)])), "lanes[0].spaces", "1 to 200"),
        (board(lane((0, 0, 4))), "lanes[0].spaces[0].colour", "A0 needs a colour"),
        (board(lane(("red", 1, 4))), "lanes[0].spaces[0].start", "A1 leaves a gap"),
        (board(lane(("red", 0, 3), ("red", 2, 4))), "lanes[0].spaces[1].start", "A2 overlaps"),
        (board(lane(("red", 0, 0))), "lanes[0].spaces[0].end", "beyond its start"),
        (board(SOUND, lane(("red", 0, 5))), "lanes[1].spaces[0].end", "lane B ends at 5"),
        (board(lane(("tyre", 0, 2), ("red", 2, 4))), "lanes", "begins with a tyre"),
    ],
)
def test_a_faulty_track_is_refused(faulty, place, reason):
    with pytest.raises(Invalid, match=reason) as refused:
        race(board=faulty)
    assert refused.value.place == f"options.board.{place}"


def test_a_space_with_no_way_out_is_refused():
    drawn("""
        |red    |###    |red    |
        |red        |blue       |
    """)
    with pytest.raises(Invalid, match=r"lanes\[0\].spaces\[0\]: a car on A0 would be trapped"):
        drawn("""
            |red    |###    |red    |
            |red    |blue           |
        """)


@pytest.mark.parametrize(
    ("options", "place"),
    [
        ({"first_seat": 4}, "first_seat"),
        ({"round_limit": -1}, "round_limit"),
        ({"six_cars": True, **PRO}, "six_cars"),
        ({"cars": ["red", "white", "blue"]}, "cars[1]"),
        ({"cars": ["red", "red", "blue"]}, "cars"),
        ({"cars": ["red", "blue"]}, "cars"),
    ],
)
def test_a_faulty_option_is_refused(options, place):
    with pytest.raises(Invalid) as refused:
        race(**options)
    assert refused.value.place == f"options.{place}"


def test_the_widest_track_keeps_the_search_small_and_fits_a_terminal():
    def staggered(offset):
        edges = [0, *range(10 + offset, 1990, 10), 2000]
        return lane(*(("red", *pair) for pair in pairwise(edges)))

    table = race(board=board(*(staggered(n % 2 * 5) for n in range(6)), length=2000), **PRO)
    roll(table, "6 red")
    layer = [routes.standing_still(table.position, RED)]
    for _ in range(6):
        layer = routes.one_step_longer(table.position, RED, layer)
    assert len(layer) == len({route.end for route in layer}) > 6
    assert max(map(len, GAME.show(table.position).splitlines())) <= 100
    assert table.when(RED, GAME.bot(table.position, RED, Random(0))).refusal is None


def test_the_bot_rerolls_no_dice_when_the_furthest_path_uses_them_all():
    slow = lane(*(("red", n, n + 1) for n in range(60)))
    quick = lane(("red", 0, 5), *(("blue", n, n + 5) for n in range(5, 60, 5)))
    table = race(board=board(slow, lane(("tyre", 0, 60)), quick, length=60), **PRO)
    roll(table, "6 red")
    assert table.when(RED, GAME.bot(table.position, RED, Random(0))).refusal is None


def test_a_space_that_runs_off_the_screen_is_still_named():
    short = lane(*(("red", n, n + 1) for n in range(60)))
    table = race(board=board(short, lane(("purple", 0, 60)), length=60))
    names, colours = GAME.show(table.position).splitlines()[2:4]
    assert (names.split(), colours.split()) == (
        ["|START(123)|B0", "..."],
        ["|", "|purple", "..."],
    )
