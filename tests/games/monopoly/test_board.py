import pytest

from tests.games.monopoly.town import (
    BROWNS,
    GAME,
    GREENS,
    PINKS,
    REDS,
    town,
)
from tests.monopoly_common.tables import (
    roll,
)
from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.engine import Invalid, copy_of
from turnlog.games.monopoly.board import US_BOARD
from turnlog.monopoly.v1 import monopoly_pb2 as pb


def test_the_deeds_add_up_to_the_published_figures():
    streets = [space for space in US_BOARD.spaces if space.kind == pb.SPACE_KIND_STREET]
    assert (len(streets), sum(space.price for space in US_BOARD.spaces)) == (22, 5690)


@pytest.mark.parametrize(
    ("damage", "place"),
    [
        (lambda board: board.spaces[1].rents.pop(), "spaces[1].rents"),
        (lambda board: board.spaces[5].rents.pop(), "spaces[5].rents"),
        (lambda board: board.spaces[1].ClearField("house_cost"), "spaces[1].house_cost"),
        (lambda board: setattr(board.spaces[20], "price", 100), "spaces[20].price"),
        (lambda board: board.spaces.pop(10), "spaces"),
        (lambda board: board.spaces.pop(0), "spaces[0].kind"),
        (lambda board: board.ClearField("chance"), "chance"),
        (lambda board: board.chance.add(effect=pb.EFFECT_JAIL_CARD), "chance"),
        (lambda board: board.chance.add(effect=pb.EFFECT_ADVANCE, space=40), "chance[16].space"),
        (lambda board: board.chance.add(effect=pb.EFFECT_ADVANCE, space=7), "chance"),
    ],
)
def test_a_board_that_cannot_be_played_is_refused_with_the_place(damage, place):
    board = copy_of(US_BOARD)
    damage(board)
    with pytest.raises(Invalid) as fault:
        town(board=board)
    assert fault.value.place == f"options.board.{place}"


def test_a_callers_board_is_the_one_played():
    board = copy_of(US_BOARD)
    board.spaces[3].name, board.spaces[3].rents[0] = "Whitechapel Road", 7
    table = town(b=[3], board=board)
    (paid,) = roll(table, 1, 2).of(parts.Paid)
    assert (
        GAME.describe(table.position, paid) == "Seat 1 pays seat 2 $7 in rent for Whitechapel Road."
    )


@pytest.mark.parametrize(
    ("position", "place"),
    [
        ({"a": BROWNS, "built": {BROWNS: (0, 2)}}, "levels[3]"),
        ({"a": [1], "b": [3], "built": {BROWNS: (1, 1)}}, "levels[1]"),
        ({"a": BROWNS, "built": {BROWNS: (1, 1)}, "mortgaged": [3]}, "levels[1]"),
        ({"a": REDS + GREENS + PINKS, "built": {REDS + GREENS + PINKS: [4] * 9}}, "levels"),
        ({"mortgaged": [5]}, "mortgaged"),
        ({"at": [30]}, "common.players[0].space"),
        ({"cash": [-1]}, "common.players[0].cash"),
    ],
)
def test_an_impossible_position_is_refused_with_the_place(position, place):
    with pytest.raises(Invalid) as fault:
        GAME.check(town(**position).position)
    assert fault.value.place == place


@pytest.mark.rules("MON-2")
def test_the_electronic_edition_scales_every_sum_on_the_board_and_nothing_else():
    def amounts(track):
        spaces = [space.printed for space in track.spaces]
        cards = [card.printed for deck in track.decks.values() for card in deck]
        return [
            *(track.starting_cash, track.salary, track.jail_fine, track.bid_step),
            *(amount for s in spaces for amount in (s.price, s.house_cost, s.tax, *s.rents)),
            *(amount for c in cards for amount in (c.amount, c.hotel_amount, c.rent_per_pip)),
        ]

    standard = town().position.board
    electronic = town(edition=pb.EDITION_ELECTRONIC).position.board
    assert amounts(electronic) == [10_000 * amount for amount in amounts(standard)]
    assert electronic.supply == standard.supply
    assert electronic.spaces[4].printed.tax_percentage == 10
    assert electronic.decks[parts.DECK_CHANCE][7].printed.rent_factor == 2
