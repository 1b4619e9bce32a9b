"""A game whose code hangs costs its own match a call, and nobody else anything."""

import pytest

from tests.support.playing import clock, eventually, headers, play_round, start_hands, verdict_on
from tests.support.plugin import ROCK, hands, sabotage, throw
from turnlog.client import Unavailable
from turnlog.v1 import log_pb2 as log

pytestmark = pytest.mark.sqlite_only


def logged(server, event):
    return [line for line in server.logs() if line["event"] == event]


@pytest.mark.parametrize("step", ["loop", "sleep"])
def test_an_overrun_stores_nothing_gives_the_time_back_and_names_its_match(new_server, step):
    server = new_server()
    client = server.client(retry_for=0, timeout=20)
    stuck, other = (start_hands(client, clock=clock(seconds=600)) for _ in range(2))

    with pytest.raises(Unavailable, match="took too long") as error:
        client.submit(match_id=stuck, seat=1, command=sabotage(step))

    assert error.value.retryable
    assert not any(header.HasField("played") for header in headers(client, stuck))
    [line] = logged(server, "game_overran")
    assert (line["match_id"], line["game"], line["function"]) == (stuck, "hands", "decide")
    for match_id in (stuck, other):
        play_round(client, match_id)
        assert sum(h.credited.downtime.ToMilliseconds() for h in headers(client, match_id)) >= 1000
        assert verdict_on(server, match_id).valid
    assert server.stop() == 0


def test_a_default_that_hangs_pauses_its_match_for_good_and_staff_can_call_it_off(new_server):
    server = new_server()
    client = server.client(timeout=20)
    stuck = start_hands(client, hands.WITH_ENDLESS_DEFAULT, clock=clock(0.1, max_timeouts=9))

    eventually(lambda: logged(server, "match_set_aside"), seconds=30)

    play_round(client, start_hands(client))
    server.stop()
    server.start()
    match = client.get_match(match_id=stuck).match
    assert (match.status, "taking too long" in match.note) == (log.MATCH_STATUS_PAUSED, True)
    assert len(logged(server, "game_overran")) == 3
    assert client.abort_match(match_id=stuck).match.status == log.MATCH_STATUS_ABORTED


def test_a_view_that_hangs_costs_no_receipt_and_its_match_is_soon_set_aside(new_server):
    server = new_server()
    client = server.client(retry_for=0, timeout=20)
    stuck = start_hands(client, hands.WITH_ENDLESS_VIEW)

    reply = client.submit(match_id=stuck, seat=1, command=throw(ROCK), return_view=True)

    assert (reply.receipt.seq, reply.HasField("view")) == (5, False)
    for message in ("took too long", "took too long", "keeps taking too long"):
        with pytest.raises(Unavailable, match=message):
            client.get_view(match_id=stuck, seat=1)
    assert [line["match_id"] for line in logged(server, "game_overran")] == [stuck] * 3
