"""Pinning a version, and what version 2 of the general rules asks of a server."""

import time
from datetime import timedelta

import pytest

from tests.support.playing import (
    clock,
    eventually,
    headers,
    start,
    start_hands,
    until_over,
    verdict_on,
)
from turnlog.client import InvalidRequest
from turnlog.match.model.times import millis
from turnlog.v1 import log_pb2 as log

pytestmark = pytest.mark.sqlite_only


@pytest.mark.parametrize(
    ("pinned", "versions"),
    [
        ({}, (2, 3)),
        ({"rules_version": 1}, (1, 3)),
        ({"rules_version": 1, "engine_version": 1}, (1, 1)),
    ],
)
def test_a_match_takes_the_versions_that_it_pins_and_a_fork_keeps_the_games(
    server, client, pinned, versions
):
    match_id = start(client, "monopoly", **pinned)
    terms = client.abort_match(match_id=match_id).match.terms

    fork = client.fork_match(match_id=match_id, seq=4).match.terms

    assert (terms.rules_version, terms.engine_version) == versions
    assert (fork.rules_version, fork.engine_version) == (versions[0], 3)
    assert verdict_on(server, match_id).valid


@pytest.mark.parametrize(("field", "latest"), [("rules_version", 2), ("engine_version", 3)])
@pytest.mark.parametrize("is_later", [False, True])
def test_a_version_that_does_not_exist_is_refused(client, field, latest, is_later):
    version = latest + 1 if is_later else -1
    with pytest.raises(InvalidRequest, match=f"{field}: must be from 1 to {latest}"):
        client.create_match(game="monopoly", **{field: version})


def test_lobbies_and_idle_matches_get_downtime_back(new_server):
    server, limit = new_server(), timedelta(seconds=2)
    client = server.client()
    matches = [
        client.create_match(game="hands", lobby_timeout=limit).match.match_id,
        start_hands(client, idle_timeout=limit),
    ]
    server.kill()
    time.sleep(2)
    server.start()

    for match_id in matches:
        until_over(client, match_id)
        before, credit, expiry = headers(client, match_id)[-3:]
        downtime = millis(credit.credited.downtime)
        assert downtime >= 1900
        assert millis(expiry.time) >= millis(before.due_time) + downtime
        assert verdict_on(server, match_id).valid


@pytest.mark.parametrize(("shape", "cause"), [("rock", "raised ValueError"), ("9", "H-1 refused")])
def test_a_failing_default_calls_the_match_off_and_alerts_the_operator(new_server, shape, cause):
    server = new_server(HANDS_DEFAULT_SHAPE=shape)
    client = server.client()
    match_id = start_hands(client, clock=clock(seconds=0.05))
    old = start_hands(client, clock=clock(seconds=0.05), engine_version=1)

    result = until_over(client, match_id)

    assert (result.reason, result.rule) == (log.END_REASON_GAME_FAULT, "GEN-23")
    [alert] = [line for line in server.logs() if line["event"] == "match_called_off"]
    assert (alert["level"], alert["match_id"]) == ("error", match_id)
    assert cause in alert["error"]
    assert verdict_on(server, match_id).valid  # Here the game's default is sound.
    eventually(lambda: "clock_failed" in server.log_text())
    assert client.get_match(match_id=old).match.status == log.MATCH_STATUS_RUNNING
