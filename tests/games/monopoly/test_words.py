"""What a player is told must be enough to check the referee, and to choose."""

import pytest

from tests.games.monopoly.town import GAME, town
from tests.parts.tables import CH, draw
from turnlog.deeds.v1 import deeds_pb2 as parts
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
