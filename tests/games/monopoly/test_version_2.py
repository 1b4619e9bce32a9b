"""What version 2 of the rules corrects. Each case also shows what version 1 still does."""

import pytest

from tests.games.monopoly.town import (
    BROWNS,
    DARK_BLUES,
    GAME,
    GREENS,
    LIGHT_BLUES,
    ORANGES,
    PINKS,
    REDS,
    levels,
    town,
)
from tests.monopoly_common.tables import (
    CC,
    A,
    B,
    C,
    both_versions,
    draw,
    idle_turn,
    lock_up,
    offer,
    roll,
    trade,
)
from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.engine import Invalid, copy_of
from turnlog.games.monopoly import Monopoly
from turnlog.games.monopoly.board import US_BOARD
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.testing import given

FIVE_DEEDS = (5, 15, 25, 35, 39)
"""They can be mortgaged for $600."""


def owing_the_fine(dice, **position):
    """A has $40, and has just failed its third roll in jail."""
    table = town(**{"cash": [40], "a": FIVE_DEEDS} | position)
    lock_up(table, A, failed_rolls=2)
    roll(table, *dice)
    assert table.awaited == [(A, "debt")]
    return table


def selling(deeds, price):
    return offer(C, give={"deeds": deeds}, take={"cash": price})


@pytest.mark.rules("MON-49")
@both_versions
@pytest.mark.parametrize("rent", [pb.RENT_AUTO, pb.RENT_ASK])
def test_a_seat_on_its_way_from_jail_to_a_hotel_cannot_give_its_deeds_away(version, rent):
    hotels = {"b": ORANGES, "built": {ORANGES: (5, 5, 5)}}
    table = owing_the_fine((4, 5), **hotels, rent=rent, rules_version=version)

    assert table.when(A, selling(FIVE_DEEDS, 10)).refused_by == ("MON-49" if version == 2 else None)


@pytest.mark.rules("MON-49")
@pytest.mark.parametrize(
    ("dice", "position", "least"),
    [
        ((4, 5), {"b": ORANGES, "built": {ORANGES: (5, 5, 5)}}, 1010),
        ((4, 5), {"b": [19], "mortgaged": [19]}, 10),
        ((3, 4), {}, 10),
        ((1, 4), {}, 10 + 200),
    ],
    ids=["a hotel", "a mortgaged street", "a card", "a railroad that is being sold"],
)
def test_the_price_must_cover_the_fine_and_the_rent_as_it_will_be(dice, position, least):
    table = owing_the_fine(dice, **position)

    assert table.when(A, selling(FIVE_DEEDS, least - 1)).refused_by == "MON-49"
    assert table.when(A, selling(FIVE_DEEDS, least)).refused_by is None


@pytest.mark.rules("MON-49")
def test_a_tax_ahead_counts_as_a_rent_does():
    board = copy_of(US_BOARD)
    board.spaces[17].CopyFrom(board.spaces[4])
    table = owing_the_fine((3, 4), board=board)

    assert table.when(A, selling(FIVE_DEEDS, 209)).refused_by == "MON-49"
    assert table.when(A, selling(FIVE_DEEDS, 210)).refused_by is None


@pytest.mark.rules("MON-49")
@both_versions
def test_an_offer_made_before_the_roll_is_checked_again_when_it_is_accepted(version):
    hotels = {"b": ORANGES, "built": {ORANGES: (5, 5, 5)}}
    table = town(cash=[40], a=FIVE_DEEDS, **hotels, rules_version=version)
    lock_up(table, A, failed_rolls=2)
    table.play(A, selling(FIVE_DEEDS, 10))
    roll(table, 4, 5)

    answer = table.when(C, parts.AcceptOffer(id=1))

    assert answer.refused_by == ("MON-49" if version == 2 else None)


@pytest.mark.rules("MON-49", "MON-62")
@both_versions
def test_a_seat_whose_debt_is_still_queued_cannot_give_its_deeds_away(version):
    table = town(seats=4, cash=[1500, 0, 0], b=[1], c=[39], rules_version=version)
    draw(table, CC, 12)
    assert table.awaited == [(B, "debt")]
    gift = offer(4, give={"deeds": [39]}, take={"cash": 9})

    assert table.when(C, gift).refused_by == ("MON-49" if version == 2 else None)
    if version == 2:
        trade(table, C, 4, give={"deeds": [39]}, take={"cash": 10})


@pytest.mark.rules("MON-35")
@both_versions
def test_a_full_bank_sells_houses_however_many_the_seats_could_afford(version):
    table = town(a=LIGHT_BLUES, b=PINKS, c=ORANGES, rules_version=version)

    answer = table.when(A, pb.Build(streets=LIGHT_BLUES))

    expected = (None, (1, 1, 1)) if version == 2 else ("MON-36", (0, 0, 0))
    assert (answer.refused_by, levels(table, LIGHT_BLUES)) == expected


@pytest.mark.rules("MON-35")
@pytest.mark.parametrize(
    ("level", "stock", "is_contested"),
    [
        (0, {"houses": 10}, False),
        (0, {"houses": 9}, True),
        (4, {"hotels": 5}, False),
        (4, {"hotels": 4}, True),
    ],
)
def test_an_auction_needs_a_bank_that_would_keep_at_most_8_houses_or_3_hotels(
    level, stock, is_contested
):
    board = copy_of(US_BOARD)
    board.MergeFrom(pb.Board(**stock))
    built = {LIGHT_BLUES + PINKS: [level] * 6}
    table = town(a=LIGHT_BLUES, b=PINKS, built=built, board=board)

    table.play(A, pb.Build(streets=[6]))

    assert table.awaited == [(B, "auction") if is_contested else (A, "start")]


@pytest.mark.rules("MON-36")
@both_versions
def test_a_seat_that_has_sold_buildings_opens_no_auction_until_the_next_turn(version):
    built = {BROWNS: (1, 1), REDS + GREENS: [4] * 6}
    table = town(a=BROWNS, b=DARK_BLUES, c=REDS + GREENS, built=built, rules_version=version)
    build = pb.Build(streets=[3])
    table.play(A, pb.SellBuildings(group="brown", levels=[1, 0]))

    assert (build in table.legal(A)) == (version == 1)
    assert table.when(A, build).refused_by == ("MON-36" if version == 2 else None)
    if version == 2:
        assert pb.Build(streets=[37]) in table.legal(B)
        idle_turn(table)
        table.play(A, build)
    assert table.awaited == [(B, "auction")]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("no_rent_in_jail", True),
        ("lap_before_buying", True),
        ("double_ones_prize", 5),
        ("pot_seed", 5),
    ],
)
def test_version_1_refuses_the_options_that_came_later(name, value):
    with pytest.raises(Invalid, match=f"options.{name}: needs version 2"):
        given(GAME, options=pb.Options(**{name: value}), rules_version=1)


def test_a_subclass_with_versions_of_its_own_keeps_the_rules_that_they_were_written_on():
    class Renumbered(Monopoly):
        rules_version = 2

    class Renamed(Monopoly):
        name = "Our Monopoly"

    assert given(Renumbered()).position.board.variant.version == 1
    assert given(Renamed()).position.board.variant.version == 2
    assert type(given(Renamed(), rules_version=1).game) is Renamed
