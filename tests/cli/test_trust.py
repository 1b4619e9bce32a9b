"""Whose signature `verify` and `replay` take, when nobody names a key."""

import json
from pathlib import Path

import pytest

from tests.support.playing import start

DOUBT = "anyone could have written"


@pytest.fixture
def record(turnlog, client):
    match_id = start(client, "machi_koro")
    client.abort_match(match_id=match_id)
    Path("match.jsonl").write_bytes(client.export_record(match_id=match_id))
    return "match.jsonl"


def test_a_strangers_record_is_not_called_ok(turnlog, record):
    ran = turnlog("verify", record)

    assert ran.code == 3
    assert DOUBT in ran.out.splitlines()[0]
    assert "OK" not in ran.out
    assert "Nobody changed the dice" not in ran.out
    assert "server's signed log" not in ran.out
    assert "locked in before" not in ran.out
    assert json.loads(turnlog("verify", "--json", record).out)[0]["trusted_signer"] is False


def test_replay_tells_a_strangers_record_and_then_doubts_it(turnlog, record):
    ran = turnlog("replay", record)

    assert (ran.code, DOUBT in ran.err, "Machi Koro" in ran.out) == (3, True, True)
    assert json.loads(turnlog("replay", "--json", record).out)["trusted_signer"] is False


def test_the_local_folders_key_vouches_for_its_own_records_only(
    turnlog, record, server, monkeypatch
):
    monkeypatch.setenv("TURNLOG_DATA", str(server.data))
    turnlog("simulate", "monza", "--out=simulated")

    assert turnlog("verify", record).code == turnlog("replay", record).code == 0
    assert turnlog("verify", "simulated", record).code == 3
    assert turnlog("verify", "simulated", "--key=simulated/simulation.key").code == 0


def test_a_failure_or_a_bad_file_outranks_a_doubt(turnlog, record):
    Path("cut.jsonl").write_bytes(Path(record).read_bytes()[:-100])

    assert turnlog("verify", "cut.jsonl", record).code == 1
    assert turnlog("verify", "missing.jsonl", "cut.jsonl", record).code == 2
