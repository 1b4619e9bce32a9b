"""Commands that must do no harm when given no options."""

import re
import shutil
import threading
from pathlib import Path

import pytest

from tests.support.damage import query
from tests.support.playing import eventually, headers, play, start
from turnlog.client import InvalidRequest
from turnlog.store.backends.postgres_pool import parse_url


@pytest.fixture
def on(server):
    return f"--data={server.data}"


def movers(client, match_id):
    return {header.actor.seat for header in headers(client, match_id) if header.HasField("played")}


def test_a_resumed_match_waits_for_the_other_person(turnlog, client, on):
    match_id, moved_alone = start(client, player_ids=["ana", "bo"]), []

    def as_bo():
        eventually(lambda: client.get_match(match_id=match_id).match.awaited[0].seat == 2, 10)
        moved_alone.extend(movers(client, match_id))
        play(client, match_id, moves=1)
        client.abort_match(match_id=match_id)

    (bo := threading.Thread(target=as_bo)).start()
    ran = turnlog("play", "machi_koro", "--resume", match_id, "--seat=1", "--auto", on)
    bo.join()

    assert "Waiting for seat 2." in ran.out
    assert moved_alone == [1]


def test_with_no_server_a_resumed_match_stops_at_the_other_persons_turn(turnlog, new_server):
    server = new_server()
    match_id = start(server.client(), player_ids=["ana", "bo"])
    server.stop()
    resume = ("play", "machi_koro", "--resume", match_id, "--auto", f"--data={server.data}")

    assert "--seat" in turnlog(*resume).err
    assert "cannot connect" in turnlog(*resume, "--seat=1").out

    assert movers(server.start().client(), match_id) == {1}


def test_resuming_finds_your_own_seat(turnlog, on):
    stopped = turnlog("play", "machi_koro", "--seat=2", on, typed="q\n")
    match_id = re.search(r"--resume (\S+)", stopped.out)[1]

    ran = turnlog("play", "machi_koro", "--resume", match_id, on, typed="q\n")

    assert "You are seat 2." in ran.out


def test_a_rotation_of_the_token_key_needs_an_overlap(turnlog, client, on):
    ran = turnlog("rotate-token-key", on)

    assert (ran.code, "0s" in ran.err) == (2, True)
    with pytest.raises(InvalidRequest, match="overlap: is required"):
        client.rotate_token_key()


def test_a_service_token_needs_a_subject(turnlog, on):
    assert "subject: is required" in turnlog("token", "--role=service", on).err
    assert "subject: is required" in turnlog("token", "--role=service", "--subject= ", on).err
    assert turnlog("token", "--role=service", "--subject=web", on).code == 0


def test_a_kept_checkpoint_is_replaced_only_by_one_that_extends_it(turnlog, client, on, new_server):
    kept, other = Path("kept.checkpoint"), new_server()
    start(client)
    assert turnlog("checkpoint", "-o", kept, on).code == 0
    first = kept.read_bytes()
    start(client)
    assert turnlog("checkpoint", "-o", kept, on).code == 0
    assert kept.read_bytes() != first

    start(other.client())
    assert turnlog("checkpoint", "-o", "other", f"--data={other.data}").code == 0
    for file, folder in ((kept, f"--data={other.data}"), (Path("other"), on)):
        before = file.read_bytes()
        ran = turnlog("checkpoint", "-o", file, folder)
        assert (ran.code, "does not extend" in ran.err, file.read_bytes()) == (1, True, before)

    kept.write_text("My notes")
    assert (turnlog("checkpoint", "-o", kept, on).code, kept.read_text()) == (2, "My notes")


def test_evidence_of_a_roll_back_is_neither_overwritten_nor_overlooked(turnlog, new_server):
    server, kept = new_server(), Path("kept.receipt")
    client, on = server.client(), f"--data={server.data}"
    match_id = start(client)
    assert turnlog("backup", on, "-o", "backup").code == 0
    for _ in range(2):
        play(client, match_id, moves=1)
        assert turnlog("receipt", match_id, "-o", kept, on).code == 0
    client.get_checkpoint()
    server.stop()
    shutil.copy("backup/turnlog.db", server.data)
    query(server, "DELETE FROM settings WHERE name LIKE 'cop%'")
    before = kept.read_bytes()

    receipt, audit = turnlog("receipt", match_id, "-o", kept, on), turnlog("audit", on)

    assert (receipt.code, kept.read_bytes()) == (1, before)
    assert (audit.code, "rolled back" in audit.out) == (1, True)


@pytest.mark.parametrize(
    ("url", "variables", "mode"),
    [
        ("postgresql://db.internal/turnlog", {}, "require"),
        ("postgresql://localhost,db.internal/turnlog", {}, "require"),
        ("postgresql:///turnlog", {"PGHOST": "db.internal"}, "require"),
        ("postgresql://db.internal/turnlog?sslmode=disable", {}, "disable"),
        ("postgresql://db.internal/turnlog", {"PGSSLMODE": "verify-full"}, None),
        ("postgresql://127.0.0.1/turnlog", {}, None),
        ("postgresql://[::1]:5432/turnlog", {}, None),
        ("postgresql:///turnlog?host=/run/postgresql", {}, None),
    ],
)
def test_seeds_go_to_another_machine_only_over_tls(monkeypatch, url, variables, mode):
    for name in ("PGHOST", "PGHOSTADDR", "PGSSLMODE", "PGSERVICE"):
        monkeypatch.setenv(name, variables.get(name, ""))

    assert parse_url(url).get("sslmode") == mode
