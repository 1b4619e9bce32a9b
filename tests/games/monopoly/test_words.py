"""What a player is told must be enough to check the referee, and to choose."""

import pytest

from tests.games.monopoly.town import GAME, town
from tests.parts.tables import CH, draw, roll, working
from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.engine import Invalid
from turnlog.monopoly.v1 import monopoly_pb2 as pb


@pytest.mark.rules("MON-14", "MON-15")
@pytest.mark.parametrize(
    ("card", "edition", "ending"),
    [
        (7, pb.EDITION_STANDARD, "Advance to Boardwalk."),
        (8, pb.EDITION_STANDARD, "next railroad. Any rent there is doubled."),
        (10, pb.EDITION_STANDARD, "utility. Any rent there is $10 for each pip of a fresh throw."),
        (10, pb.EDITION_ELECTRONIC, "is $100,000 for each pip of a fresh throw."),
    ],
)
def test_a_card_that_changes_the_rent_says_so(card, edition, ending):
    table = town(edition=edition)
    (drawn,) = draw(table, CH, card).of(parts.CardDrawn)
    assert GAME.describe(table.position, drawn).endswith(f'{ending}"')


def test_a_space_before_go_is_not_taken_for_boardwalk():
    with pytest.raises(LookupError):
        GAME.label(town().position, pb.Mortgage(space=-1))


@pytest.mark.rules("MON-75")
def test_the_pot_shows_its_working():
    table = town(at=[17], parking_pot=True)
    table.state.pot = 265
    steps = working(table, roll(table, 1, 2))
    assert steps == [("MON-75", "The seat takes all that the pot holds: $265.")]


def test_a_position_cannot_hold_a_debt_that_its_working_contradicts():
    table = town(cash=[10])
    roll(table, 1, 3)
    table.state.common.debts[0].payments[0].amount = 300
    with pytest.raises(Invalid) as fault:
        GAME.check(table.position)
    assert fault.value.place == "common.debts[0].payments[0].working"
