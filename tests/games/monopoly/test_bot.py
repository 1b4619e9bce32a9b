from random import Random

import pytest

from tests.games.monopoly.town import GAME, town
from tests.monopoly_common.tables import A, B, offer, seat
from turnlog.deeds.v1 import deeds_pb2 as parts


@pytest.mark.parametrize(("cash", "answer"), [(300, parts.RejectOffer), (400, parts.AcceptOffer)])
def test_the_bot_keeps_its_reserve_even_to_complete_a_group(cash, answer):
    table = town(a=[37], b=[39])
    seat(table, A).cash = cash
    table.play(B, offer(A, give={"deeds": [39]}, take={"cash": 300}))

    assert GAME.bot(table.position, A, Random(1)) == answer(id=1)
