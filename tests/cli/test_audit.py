"""Someone with the database file and the keys alters history. `turnlog audit` must say how."""

import json
import shutil
import sqlite3
from contextlib import closing, contextmanager

import pytest

from tests.support.playing import play, start
from tests.support.server import Server
from turnlog.audit.records.reading import read_record
from turnlog.audit.transparency.checkpoint import Checkpoint
from turnlog.v1.log_pb2 import Body, Entry

pytestmark = pytest.mark.sqlite_only


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """A stopped server's folder, a backup from half-way, and a checkpoint of the whole."""
    folder = tmp_path_factory.mktemp("history")
    server = Server(folder).start()
    client = server.client()
    first = start(client)
    play(client, first)
    server.stop()
    shutil.copytree(server.data, folder / "backup")
    server.start()
    second, third = start(client), start(client)
    play(client, second)
    play(client, third, moves=6)
    (folder / "saved.checkpoint").write_text(client.get_checkpoint().checkpoint.note)
    server.stop()
    server.close()
    return folder, (first, second, third)


@pytest.fixture
def case(history, new_server):
    folder, matches = history
    server = new_server(started=False)
    shutil.copytree(folder / "data", server.data)
    return server, matches, folder


@contextmanager
def unguarded(server):
    with closing(sqlite3.connect(server.data / "turnlog.db")) as database, database:
        for trigger in ("entries_follow", "entries_stay", "entries_remain"):
            database.execute(f"DROP TRIGGER {trigger}")
        yield database


@pytest.fixture(params=["database", "workers", "server"])
def audit(request, turnlog, case, monkeypatch):
    server, _, folder = case
    if request.param == "workers":
        monkeypatch.setattr("turnlog.cli.sources.audit_workers.FEWEST_ENTRIES", 0)
        monkeypatch.setattr("turnlog.audit.verify.whole_log.BATCH_ENTRIES", 1)

    def run():
        where = (
            ["--server", server.start().address] if request.param == "server" else ["--workers=2"]
        )
        ran = turnlog(
            "audit", "--data", server.data, "--since", folder / "saved.checkpoint", "--json", *where
        )
        report = json.loads(ran.out)
        assert ran.code == (0 if report["valid"] else 1)
        return report

    return run


def test_an_honest_log_passes(audit):
    report = audit()

    assert (report["valid"], report["matches"], report["notes"]) == (True, 3, [])


@pytest.mark.parametrize("part", ["header", "body"])
def test_an_edited_entry_is_named(case, audit, part):
    server, (_, match_id, _), _ = case
    with unguarded(server) as database:
        where = "WHERE originator_id = ? AND originator_version = 5"
        entry = Entry.FromString(
            database.execute(f"SELECT state FROM entries {where}", [match_id]).fetchone()[0]
        )
        if part == "body":
            body = Body.FromString(entry.body)
            rolled = body.events[0].machi_koro.dice_rolled
            rolled.faces[0] = rolled.faces[0] % 6 + 1
            entry.body = body.SerializeToString()
        else:
            entry.header += b"\x6a\x01x"  # A note's digest.
        database.execute(
            f"UPDATE entries SET state = ? {where}", [entry.SerializeToString(), match_id]
        )

    findings = " ".join(audit()["findings"]).lower()

    assert f"match {match_id}: " in findings
    assert ("body of entry 5" if part == "body" else "entry 6 does not") in findings


def test_a_second_version_of_an_entry_is_named(case, audit):
    server, (_, match_id, _), _ = case
    with unguarded(server) as database:
        where = "WHERE originator_id = ? AND originator_version = 5"
        [(state,)] = database.execute(f"SELECT state FROM entries {where}", [match_id])
        other = Entry.FromString(state)
        other.header += b"\x6a\x01x"  # A note's digest.
        database.execute(
            "INSERT INTO entries SELECT NULL, 'hidden', 5, topic, ?, hash, previous_hash"
            f" FROM entries {where}",
            [other.SerializeToString(), match_id],
        )

    assert any(f"{match_id}: the log holds a second entry 5" in f for f in audit()["findings"])


def test_a_deleted_match_is_named(case, audit):
    server, (_, match_id, _), _ = case
    with unguarded(server) as database:
        database.execute("DELETE FROM entries WHERE originator_id = ?", [match_id])

    assert any(f"Match {match_id} was deleted" in finding for finding in audit()["findings"])


def test_a_match_deleted_without_a_trace_is_caught_by_the_saved_checkpoint(case, audit):
    server, (match_id, _, _), _ = case
    with unguarded(server) as database:
        database.execute("DELETE FROM entries WHERE originator_id = ?", [match_id])
        database.execute("DELETE FROM seeds WHERE match_id = ?", [match_id])
        database.executescript("DELETE FROM listing; DELETE FROM tree_tiles; DELETE FROM tracking")

    [finding] = audit()["findings"]

    assert finding.startswith("Entries were deleted or rolled back: the checkpoint in")


def test_a_roll_back_to_a_backup_is_caught(case, audit):
    server, _, folder = case
    shutil.copy(folder / "backup" / "turnlog.db", server.data)

    [finding] = audit()["findings"]

    assert finding.startswith("Entries were deleted or rolled back")


def test_history_that_was_rewritten_and_signed_again_is_caught(case, audit, turnlog):
    server, _, folder = case
    saved = Checkpoint.parse((folder / "saved.checkpoint").read_text())
    shutil.rmtree(server.data)
    shutil.copytree(folder / "backup", server.data)
    client = server.start().client()
    while (forged := client.get_checkpoint().checkpoint).size <= saved.size:
        play(client, start(client))
    server.stop()

    assert forged.origin == saved.origin
    assert turnlog("audit", "--data", server.data).code == 0
    [finding] = audit()["findings"]
    assert finding.startswith(f"History was rewritten: the first {saved.size:,} entries")


def test_a_server_that_finds_its_log_rolled_back_signs_under_a_new_origin(case):
    server, _, folder = case
    saved = Checkpoint.parse((folder / "saved.checkpoint").read_text())
    shutil.copy(folder / "backup" / "turnlog.db", server.data)

    checkpoint = server.start().client().get_checkpoint().checkpoint

    assert checkpoint.origin != saved.origin
    assert "log_rolled_back" in [line["event"] for line in server.logs()]


def test_a_kept_receipt_proves_that_a_match_was_played_again(case, turnlog, tmp_path):
    server, (_, _, match_id), _ = case
    where = ("--data", server.data)
    client = server.start().client()
    server.stop()
    shutil.copy(server.data / "turnlog.db", tmp_path)
    server.start()
    client.submit(match_id=match_id, seat=1, command={"resign": {}})
    turnlog("receipt", match_id, "-o", "kept.json", *where)
    turnlog("export", match_id, "-o", "honest.jsonl", *where)
    server.stop()
    shutil.copy(tmp_path / "turnlog.db", server.data)
    for trace in ("last.entry", "last.checkpoint"):  # By these the server would notice.
        (server.data / trace).unlink()
    server.start()
    turnlog("export", match_id, "-o", "short.jsonl", *where)
    server.client().submit(match_id=match_id, seat=2, command={"resign": {}})
    turnlog("export", match_id, "-o", "rewritten.jsonl", *where)

    honest, short, rewritten = (
        turnlog("verify", f"{name}.jsonl", "--receipt", "kept.json", *where)
        for name in ("honest", "short", "rewritten")
    )

    assert len(read_record((tmp_path / "rewritten.jsonl").read_bytes()).lines) == 11
    assert (honest.code, short.code, rewritten.code) == (0, 1, 1)
    assert "agrees with the kept receipt for entry 11" in honest.out
    assert "its end was cut off" in short.out
    assert "signed a different entry 11" in rewritten.out
