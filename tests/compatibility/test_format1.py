"""What version 1 stored still opens, goes on and verifies."""

import json
from pathlib import Path

import pytest

from tests.support.playing import play, verdict_on
from turnlog.audit.records.reading import read_record
from turnlog.audit.transparency import merkle
from turnlog.audit.transparency.checkpoint import Checkpoint
from turnlog.registry import installed_games
from turnlog.v1.log_pb2 import Header

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format1"
CONTENTS = json.loads((FIXTURES / "contents.json").read_text())
KEY = f"--key={FIXTURES / 'data' / 'public.key'}"
GAMES = [game.id for game in installed_games()]


def record(name):
    return FIXTURES / "records" / f"{name}.jsonl"


@pytest.mark.parametrize("name", [*GAMES, "every_kind_of_entry", "sealed_fork"])
def test_a_record_verifies_and_replays(turnlog, name):
    [verdict] = json.loads(turnlog("verify", record(name), KEY, "--json").out)

    assert (verdict["valid"], verdict["trusted_signer"]) == (True, True)
    assert verdict["scope"] == ("SCOPE_CHAIN_ONLY" if name == "sealed_fork" else "SCOPE_FULL")
    assert "The table after entry" in turnlog("replay", record(name)).out


def test_the_records_cover_every_kind_of_entry():
    lines = read_record(record("every_kind_of_entry").read_bytes()).lines
    version_1_kinds = {f.name for f in Header.DESCRIPTOR.fields if 14 <= f.number <= 26}

    assert {line.entry.header.WhichOneof("change") for line in lines} == version_1_kinds


def test_a_kept_receipt_agrees_with_its_record(turnlog):
    ran = turnlog("verify", record("machi_koro"), KEY, "--receipt", FIXTURES / "receipt.json")

    assert "agrees with the kept receipt for entry 2" in ran.out


def test_a_database_passes_the_audit(turnlog, old_store):
    since = f"--since={FIXTURES / 'log.checkpoint'}"

    report = json.loads(turnlog("audit", *old_store.store_flags(), since, "--json").out)

    assert (report["findings"], report["entries"]) == ([], CONTENTS["entries"])


def test_a_database_serves_its_matches_cursors_and_proofs(old_store):
    client = old_store.start().client()
    saved = Checkpoint.parse((FIXTURES / "log.checkpoint").read_text("utf-8"))

    growth = client.get_consistency_proof(old_size=saved.size)
    later = [item for run in client.read_log(cursor=CONTENTS["cursor"]) for item in run.items]

    now = growth.checkpoint
    assert now.origin == saved.origin
    assert merkle.is_consistent(saved.size, saved.root, now.size, now.root, growth.hashes)
    assert len(later) == CONTENTS["entries"] - saved.size
    assert len(client.list_matches(player_id="player-1", labels={"cup": "first"}).matches) == 6
    for game in GAMES:
        exported = read_record(client.export_record(match_id=CONTENTS[game], with_labels=True))
        kept = read_record(record(game).read_bytes())
        assert [line.hash for line in exported.lines] == [line.hash for line in kept.lines]
        assert exported.texts == kept.texts


def test_a_paused_match_remembers_its_requests_and_plays_on(old_store):
    client, match_id = old_store.start().client(), CONTENTS["paused"]
    create = {"game": "machi_koro", "player_ids": ["player-1", "player-2"], "start": True}
    roll = {"seat": 1, "command": {"machi_koro": {"roll": {}}}, "request_id": "first roll"}

    assert client.create_match(**create, request_id="create").match.match_id == match_id
    assert client.submit(match_id=match_id, **roll).receipt.hash.hex() == CONTENTS["first_roll"]
    client.resume_match(match_id=match_id)
    assert play(client, match_id)[-1].result.winners
    assert verdict_on(old_store, match_id).valid
