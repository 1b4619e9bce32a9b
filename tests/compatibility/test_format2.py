"""What is stored in format 2 still opens, goes on and verifies."""

import json
import shutil

import pytest

from tests.support.playing import play, verdict_on
from tests.support.stored import FIXTURES, stored_server
from turnlog.audit.records.reading import read_record
from turnlog.registry import installed_games
from turnlog.v1.log_pb2 import Header

FOLDER = FIXTURES / "format2"
CONTENTS = json.loads((FOLDER / "contents.json").read_text())
TRUST = (f"--key={FOLDER / 'first-public.key'}", f"--witness={CONTENTS['witness']}")
GAMES = [game.id for game in installed_games()]


def record(name):
    return FOLDER / "records" / f"{name}.jsonl"


@pytest.fixture
def store(database_kind, new_server, request):
    cluster = request.getfixturevalue("cluster") if database_kind == "postgres" else None
    return stored_server(new_server(started=False), FOLDER, cluster)


@pytest.mark.parametrize("name", [*GAMES, "every_new_kind_of_entry", "sealed"])
def test_a_record_verifies_and_replays(turnlog, name):
    [verdict] = json.loads(turnlog("verify", record(name), *TRUST, "--json").out)

    assert (verdict["valid"], verdict["trusted_signer"]) == (True, True)
    assert verdict["scope"] == ("SCOPE_CHAIN_ONLY" if name == "sealed" else "SCOPE_FULL")
    assert "The table after entry" in turnlog("replay", record(name)).out


def test_the_records_cover_every_new_kind_of_entry():
    lines = read_record(record("every_new_kind_of_entry").read_bytes()).lines
    new_kinds = {field.name for field in Header.DESCRIPTOR.fields if 27 <= field.number <= 33}

    assert {line.entry.header.WhichOneof("change") for line in lines} >= new_kinds


def test_a_seats_receipt_agrees_with_its_record(turnlog):
    ran = turnlog("verify", record("machi_koro"), *TRUST, "--receipt", FOLDER / "receipt.json")

    assert "agrees with the kept receipt" in ran.out
    assert ran.out.count("all but those that are listed as made for the seat") == 2


def test_a_database_passes_the_audit(turnlog, store):
    since = f"--since={FOLDER / 'log.checkpoint'}"

    report = json.loads(turnlog("audit", *store.store_flags(), since, "--json").out)

    assert (report["findings"], report["entries"]) == ([], CONTENTS["entries"])


def test_namespaces_and_lasting_labels_hold_and_kept_keys_sign_on(store, tmp_path):
    admin, match_id = store.start().client(), CONTENTS["paused"]
    token = admin.create_token(role="ROLE_SERVICE", subject="site", namespace="site-a").token
    site = store.client(token, seat_keys=shutil.copytree(FOLDER / "seat-keys", tmp_path / "keys"))

    site.resume_match(match_id=match_id)
    assert play(site, match_id)[-1].result.winners
    admin.forget_player(player_id="player-1", namespace="site-a")

    verdict = verdict_on(store, match_id)
    assert verdict.valid
    assert min(seat.signed_entries for seat in verdict.seats) > 6
    assert len(site.list_matches(labels={"cup": "second"}).matches) == len(GAMES) + 1
    assert not site.list_matches(labels={"host": "player-1"}).matches
    assert not store.client_as("service", subject="site").list_matches().matches
