"""The Python client never loses sight of a link that it has sent and that the record lacks."""

from contextlib import closing

import pytest

from tests.support.lying_front import LyingFront, refusal
from tests.support.playing import join_and_start
from turnlog.client import Client, InvalidRequest, LinkExposed, RuleRefused
from turnlog.v1.match_service_pb2 import SubmitRequest


def test_a_roll_that_is_refused_both_ways_is_told_and_outlasts_an_earlier_code(client, tmp_path):
    def refuse_both_ways(request):
        if isinstance(request, SubmitRequest):
            raise refusal("GEN-36" if request.link else "GEN-35")

    with (
        closing(front := LyingFront(client)),
        Client(front.address, token=client.token, seat_keys=tmp_path / "keys") as player,
    ):
        seat = {"match_id": join_and_start(player), "seat": 1}
        roll = player.get_view(**seat).view.legal_commands[0]
        player.take_over(code := player.hand_over(**seat))
        front.lie = refuse_both_ways

        with pytest.warns(LinkExposed), pytest.raises(RuleRefused, match="GEN-35"):
            player.submit(**seat, command=roll)
        with pytest.raises(InvalidRequest, match="older"):
            player.take_over(code)
