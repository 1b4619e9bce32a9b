"""A board typed in by its owner is played as given, or refused with the place and the reason."""

import pytest

from tests.games.monopoly_go.boards import GAME, take
from turnlog.engine import Invalid
from turnlog.engine.proto_dict import from_plain
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb
from turnlog.testing import given

RING = ["go", "gold", "jail", "sky", "chance", "heist", "go_to_jail", "shutdown", "gold"]
GOLD, SKY = {"name": "gold", "blocks": 5}, {"name": "sky", "blocks": 4, "paint": "#88ccff"}
BOARD = {
    "colours": [GOLD, SKY],
    "sides": [{"name": "City", "spaces": RING}],
    "building_spots": 1,
    "mega_track_end": 2,
    "tiles": {"shield": 3},
}


def start(options):
    return given(GAME, options=from_plain(options, pb.Options()))


def ring(*spaces):
    return {"sides": [{"name": "City", "spaces": list(spaces)}]}


def test_a_match_follows_the_board_that_it_was_given():
    table = start({"board": BOARD})
    table.play(1, pb.Roll(), [3, 6])
    table.play(1, take("sky"))
    assert (table.state.tray, table.state.players[1].space) == ({"gold": 5, "sky": 3}, 2)
    table.play(2, pb.Roll(), [5, 1])
    assert table.state.players[0].marker == 1


def test_spaces_and_colours_may_be_typed_as_they_are_printed():
    printed = ring("GO", "Old Gold", "Jail", " Sky", "Chance", "old-gold", "Go To Jail", "Heist")
    table = start({"board": BOARD | printed | {"colours": [GOLD | {"name": "Old gold"}, SKY]}})
    table.play(1, pb.Roll(), [1, 6])
    assert table.legal(1) == [take("old_gold")]
    assert table.state.players[1].jailed


@pytest.mark.parametrize(
    ("in_the_list", "on_the_side", "word"),
    [("Grün", "GRU\u0308N", "grün"), ("金色", "金色", "金色"), ("लाल", "लाल", "लाल")],
)
def test_a_colour_may_be_named_in_any_language(in_the_list, on_the_side, word):
    spaces = [on_the_side if space == "gold" else space for space in RING]
    colours = {"colours": [GOLD | {"name": in_the_list}, SKY]}
    table = start({"board": BOARD | ring(*spaces) | colours})
    table.play(1, pb.Roll(), [1, 6])
    table.play(1, take(word))
    assert table.state.players[0].stacks == {word: 1}


def test_the_largest_board_fits_a_terminal():
    colours = [{"name": f"{'long_' * 3}{n}", "blocks": 40} for n in range(8)]
    side = {"name": "x" * 60, "spaces": ["go", *[colours[0]["name"]] * 39]}
    table = start({"board": BOARD | {"colours": colours, "sides": [side], "building_spots": 6}})
    assert max(map(len, GAME.show(table.position).splitlines())) <= 100


@pytest.mark.parametrize(
    ("change", "place", "reason"),
    [
        ({"colours": []}, "colours", "1 to 8"),
        ({"colours": [GOLD] * 9}, "colours", "1 to 8"),
        ({"colours": [GOLD, GOLD]}, "colours[1].name", "already names"),
        ({"colours": [GOLD | {"name": "jail"}]}, "colours[0].name", "already names"),
        ({"colours": [GOLD | {"name": "gold!"}]}, "colours[0].name", "letters, digits"),
        ({"colours": [GOLD | {"name": "a\u202eb"}]}, "colours[0].name", "letters, digits"),
        ({"colours": [GOLD | {"blocks": 3}]}, "colours[0].blocks", "could ever win"),
        ({"colours": [GOLD | {"blocks": 41}]}, "colours[0].blocks", "4 to 40"),
        ({"colours": [GOLD | {"paint": "url(x)"}]}, "colours[0].paint", "must look like"),
        ({"sides": []}, "sides", "1 to 8"),
        ({"sides": BOARD["sides"] * 2}, "sides[1].name", "another side"),
        ({"sides": [{"spaces": RING}]}, "sides[0].name", "empty"),
        (ring(*RING[:7]), "sides[0].spaces", "8 to 40"),
        (ring(*RING, *["sky"] * 32), "sides[0].spaces", "8 to 40"),
        (ring(*RING[1:]), "sides[0].spaces[0]", "must be go"),
        (ring(*RING, "pink"), "sides[0].spaces[9]", "not 'pink'"),
        (ring(*RING, "jail"), "sides[0].spaces[9]", "only one jail"),
        (ring(*RING, "go_to_jail"), "sides[0].spaces[9]", "only one go_to_jail"),
        (ring(*RING[:2], *RING[3:]), "sides[0].spaces[5]", "no jail"),
        ({"building_spots": 0}, "building_spots", "1 to 6"),
        ({"mega_track_end": 11}, "mega_track_end", "1 to 10"),
        ({"tiles": {"go_button": 21}}, "tiles.go_button", "0 to 20"),
    ],
)
def test_a_faulty_board_is_refused(change, place, reason):
    with pytest.raises(Invalid, match=reason) as refused:
        start({"board": BOARD | change})
    assert refused.value.place == f"options.board.{place}"


@pytest.mark.parametrize(
    ("options", "place"),
    [
        ({"first_seat": 3}, "first_seat"),
        ({"first_seat": 1, "highest_roll": True}, "first_seat"),
        ({"turn_limit": -1}, "turn_limit"),
        ({"seat_colours": ["red", "red"]}, "seat_colours"),
        ({"seat_colours": ["red"]}, "seat_colours"),
        ({"sides": ["A"]}, "sides"),
        ({"sides": ["A", "C"]}, "sides[1]"),
    ],
)
def test_a_faulty_option_is_refused(options, place):
    with pytest.raises(Invalid) as refused:
        start(options)
    assert refused.value.place == f"options.{place}"
