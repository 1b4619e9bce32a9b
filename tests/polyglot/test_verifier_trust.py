"""The Go verifier with no --key, and with a line that no server writes."""

from pathlib import Path

import pytest

from tests.polyglot.toolchains import BUILD_SECONDS
from tests.support.playing import start

pytestmark = pytest.mark.timeout(BUILD_SECONDS)


@pytest.fixture
def record(client, tmp_path):
    match_id = start(client, "machi_koro")
    client.abort_match(match_id=match_id)
    (tmp_path / "match.jsonl").write_bytes(client.export_record(match_id=match_id))
    return tmp_path / "match.jsonl"


def test_it_trusts_the_local_key_and_no_stranger(go_verifier, turnlog, record, server, monkeypatch):
    turnlog("simulate", "monza", "--out=simulated")
    Path("cut.jsonl").write_bytes(record.read_bytes()[:-100])

    doubted = go_verifier("record", record)
    monkeypatch.setenv("TURNLOG_DATA", str(server.data))

    assert doubted.returncode == 3
    assert "anyone could have written" in doubted.stdout.splitlines()[0]
    assert go_verifier("record", record).returncode == 0
    assert go_verifier("record", record, "simulated").returncode == 3
    assert go_verifier("record", "simulated", "cut.jsonl").returncode == 1


def test_a_files_name_is_shown_as_typed_but_cannot_steer_the_terminal(go_verifier, record):
    named = record.rename(record.with_name("Bo\U0001fa77\x1b[2J.jsonl"))

    assert go_verifier("record", named.name).stdout.startswith("Bo\U0001fa77\\x1b[2J.jsonl: ")


def test_both_refuse_an_endless_line(both, record):
    first, second, rest = record.read_bytes().split(b"\n", 2)
    stuffed = second[:-1] + b', "more": [' + b"[]," * 2_000_000 + b"[]]}"

    assert both(b"\n".join([first, stuffed, rest]), key=None) == 1
