"""What a player is told must be enough to check the referee, and to choose."""

import pytest
from rich.cells import cell_len

from tests.games.monopoly_space.orbit import BROWNS, GAME, orbit
from tests.monopoly_common.tables import A, roll
from turnlog.engine import copy_of
from turnlog.games.monopoly_space.board import STAND_IN_BOARD
from turnlog.monopoly_space.v1 import monopoly_space_pb2 as pb


@pytest.mark.rules("SPC-50")
def test_the_two_gravity_losses_within_one_warp_are_told_apart():
    table = orbit(at=[31])
    roll(table, 1, 3)
    labels = [GAME.label(table.position, command) for command in table.legal(A)]
    assert len(set(labels)) == len(labels)
    assert "Warp to Gravity Loss (space 38) for $50" in labels
    assert "Warp to Mercury Caloris Basin for $50" in labels


@pytest.mark.rules("SPC-45")
def test_a_pile_is_named_by_its_space():
    table = orbit(piles={4: 2})
    (moved,) = roll(table, 4, 6).of(pb.ResourcesMoved)
    told = GAME.describe(table.position, moved)
    assert told == "2 resources go from the pile on Gravity Loss (space 4) to seat 1."


@pytest.mark.rules("SPC-36")
def test_several_resources_show_their_working():
    table = orbit(a=BROWNS)
    roll(table, 1, 2)
    (bought,) = table.play(A, pb.BuyResources(count=3)).of(pb.ResourcesBought)
    assert GAME.explain(table.position, bought) == [("SPC-36", "3 resources at $25 each make $75.")]


@pytest.mark.rules("SPC-61")
def test_a_sale_to_the_bank_shows_its_working():
    table = orbit(cash=[0], a=[6])
    roll(table, 1, 3)
    (sold,) = table.time_out().of(pb.DeedSold)
    assert GAME.explain(table.position, sold) == [("SPC-61", "Half the price of $100 is $50.")]


@pytest.mark.rules("SPC-18")
def test_the_table_says_who_is_racing_for_go():
    shown = GAME.show(orbit(domes=[4, 5]).position)
    assert "Seat 2 has a complete colony, and wins on reaching GO." in shown
    assert "Seat 1 has a complete colony" not in shown


@pytest.mark.rules("SPC-48")
@pytest.mark.parametrize(("held", "must_pay"), [(0, True), (1, False)])
def test_wild_times_says_when_the_seat_picked_must_pay(held, must_pay):
    table = orbit(at=[9], resources=[2, held])
    roll(table, 1, 2)
    assert ("pick someone to pay $25" in GAME.show(table.position)) == must_pay


@pytest.mark.parametrize("name", ["水星", "水星" * 30])
def test_the_table_lines_up_where_a_name_has_wide_characters(name):
    board = copy_of(STAND_IN_BOARD)
    board.spaces[1].name = name
    lines = GAME.show(orbit(board=board, at=[1]).position).splitlines()
    assert "水星" in lines[2]
    assert len({cell_len(line.split("|")[0]) for line in lines if "|" in line}) == 1
    assert max(map(cell_len, lines)) <= 100
