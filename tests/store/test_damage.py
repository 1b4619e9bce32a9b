"""Damage to what follows from the log is noticed, harms no match, and is mended by `rebuild`."""

import json
import shutil
import sqlite3
from contextlib import closing
from functools import cache

import pytest
from structlog.testing import capture_logs

from tests.support.damage import flip, query, zero_index_page
from tests.support.playing import clock, eventually, headers, play, start, start_hands
from tests.support.plugin import GAMES
from tests.support.server import Server, audit
from turnlog.match.model.state import MatchState
from turnlog.server.history.worker import Location
from turnlog.storage.v1 import storage_pb2
from turnlog.store.snapshots import Snapshot
from turnlog.store.store import Store
from turnlog.v1.log_pb2 import BOT_RANDOM

AT_128 = "WHERE originator_version = 128"


@pytest.fixture(scope="session")
def played_once(tmp_path_factory, request):
    @cache
    def on(kind):
        url = request.getfixturevalue("cluster").new_database() if kind == "postgres" else None
        with closing(Server(tmp_path_factory.mktemp("played"), database=url)) as server:
            match_id = start(server.start().client(), "monopoly", seats=4)
            play(server.client(), match_id, moves=260)
            server.client().get_checkpoint()
            server.stop()
        return server, match_id

    return on


@pytest.fixture
def played(played_once, new_server, database_kind, request):
    """A stopped server, and its one match, which has filled more than a tile of the tree."""
    (original, match_id), server = played_once(database_kind), new_server(started=False)
    shutil.copytree(original.data, server.data)
    if original.database:
        template = f"TEMPLATE {original.database.rpartition('/')[2]}"
        server.database = request.getfixturevalue("cluster").new_database(template)
    return server, match_id


def reader(server):
    location = Location(server.database or "", server.data / "turnlog.db")
    return closing(Store(location.open(), GAMES))


def findings(turnlog, server):
    return json.loads(turnlog("audit", "--json", *server.store_flags()).out)["findings"]


def events(server):
    return [line["event"] for line in server.logs() if line["level"] == "error"]


def without_digests(server):
    for seq, state in query(server, "SELECT originator_version, state FROM snapshots"):
        message = storage_pb2.Snapshot.FromString(state)
        message.ClearField("digest")
        sql = "UPDATE snapshots SET state = ? WHERE originator_version = ?"
        query(server, sql, message.SerializeToString(), seq)


def test_a_damaged_snapshot_is_dropped_logged_and_replaced(played, turnlog):
    server, match_id = played
    [(sound,)] = query(server, f"SELECT state FROM snapshots {AT_128}")
    query(server, f"UPDATE snapshots SET state = ? {AT_128}", flip(sound, -20))
    query(server, "UPDATE snapshots SET state = ? WHERE originator_version = 256", sound)
    assert [each.count("snapshot") for each in findings(turnlog, server)] == [1, 1]

    client = server.start().client()
    assert client.get_view(match_id=match_id).view.seq > 256
    client.get_view(match_id=match_id, seq=130)

    eventually(lambda: query(server, f"SELECT state FROM snapshots {AT_128}") == [(sound,)])
    assert events(server) == ["snapshot_damaged"] * 2
    assert findings(turnlog, server) == []


@pytest.mark.sqlite_only
def test_no_byte_of_a_snapshot_can_change_unnoticed(played):
    server, match_id = played
    with reader(server) as store:
        head = store.log.load(match_id, 128).head
    sound = Snapshot.of(head).state

    assert Snapshot(match_id, 128, sound).is_sound(head.entry.hash)
    for place in range(len(sound)):
        assert not Snapshot(match_id, 128, flip(sound, place)).is_sound(head.entry.hash)


def test_snapshots_without_a_digest_are_rebuilt_quietly(played, turnlog):
    server, match_id = played
    everything = "SELECT state FROM snapshots ORDER BY originator_version"
    sound = query(server, everything)
    without_digests(server)
    assert findings(turnlog, server) == []

    server.start().client().get_view(match_id=match_id)

    eventually(lambda: query(server, everything) == sound)
    assert events(server) == []


@pytest.mark.sqlite_only
def test_a_process_that_only_reads_folds_an_old_match_once(played, monkeypatch):
    server, match_id = played
    without_digests(server)
    folded, after = [], MatchState.after
    monkeypatch.setattr(MatchState, "after", lambda s, e: folded.append(e.seq) or after(s, e))

    with reader(server) as store, capture_logs() as logs:
        for seq in (64, 128, 192, 256):
            store.log.load(match_id, seq)
            store.log.forget_unsaved_snapshots()

    assert (folded, logs) == (list(range(2, 257)), [])


def test_audit_finds_and_rebuild_mends_damage_to_each_table(played, turnlog):
    server, match_id = played
    origin = query(server, "SELECT value FROM settings WHERE name = 'origin'")
    with reader(server) as store:
        wrong = store.log.load(match_id, 128).head
        wrong.state.ClearField(wrong.state.ListFields()[0][0].name)
    tiles = dict(query(server, "SELECT level, hashes FROM tree_tiles WHERE number = 0"))
    tile = "UPDATE tree_tiles SET hashes = ? WHERE number = 0 AND level = ?"

    for words, *change in [
        ("snapshot", f"UPDATE snapshots SET state = ? {AT_128}", Snapshot.of(wrong).state),
        ("listing", "UPDATE listing SET due_time = NULL"),
        ("listing", "UPDATE listing SET summary = ?", b"\xff"),
        ("listing", "UPDATE listing SET match_id = 'other'"),
        ("listing", "UPDATE tracking SET notification_id = 999 WHERE application_name = 'listing'"),
        ("tree", "UPDATE tracking SET notification_id = 9 WHERE application_name = 'tree'"),
        ("tree", tile, flip(tiles[0], 5), 0),
        ("tree", tile, flip(tiles[1], 5), 1),
        ("tree", "DELETE FROM tree_tiles WHERE level = 1"),
        ("tree", "UPDATE tree_tiles SET first_position = 7 WHERE level = 0 AND number = 1"),
    ]:
        query(server, *change)
        found = " ".join(findings(turnlog, server))
        assert words in found, change
        assert "rewritten" not in found
        assert turnlog("rebuild", *server.store_flags()).code == 0
        assert findings(turnlog, server) == []

    assert query(server, "SELECT value FROM settings WHERE name = 'origin'") == origin


def test_a_zeroed_index_page_shows_in_health_and_clocks_fire_after_a_rebuild(
    new_server, database_kind, request, turnlog
):
    cluster = request.getfixturevalue("own_cluster") if database_kind == "postgres" else None
    server = new_server(database=cluster and cluster.url())
    match_id = start_hands(server.client(), clock=clock(2, max_timeouts=99))
    server.stop()
    zero_index_page(server, "listing_due", cluster)
    assert "listing" in audit(*server.store_flags()).stdout

    server.start()
    eventually(lambda: not server.is_serving())
    assert any(line.get("work") == "deadlines" for line in server.logs())
    server.stop()
    assert turnlog("rebuild", *server.store_flags()).code == 0

    [(before,)] = query(server, "SELECT count(*) FROM entries")
    server.start()
    eventually(lambda: query(server, "SELECT count(*) FROM entries")[0][0] > before + 1)
    assert server.is_serving()
    assert any(h.HasField("played") for h in headers(server.client(), match_id))
    assert audit(*server.store_flags()).returncode == 0
    if not cluster:
        assert query(server, "PRAGMA integrity_check") == [("ok",)]


@pytest.mark.sqlite_only
def test_a_rebuild_does_not_hide_a_rewritten_log(played, turnlog, tmp_path):
    server, _ = played
    with closing(sqlite3.connect(server.data / "turnlog.db")) as database, database:
        database.execute("DROP TRIGGER entries_stay")
        database.execute(
            "UPDATE entries SET state = (SELECT state FROM entries WHERE rowid = 8) WHERE rowid = 9"
        )
    tree = query(server, "SELECT * FROM tree_tiles")
    origin = query(server, "SELECT value FROM settings WHERE name = 'origin'")

    by_folder = turnlog("rebuild", *server.store_flags())
    (server.data / "last.checkpoint").rename(tmp_path / "kept")
    by_flag = turnlog("rebuild", "--since", "kept", *server.store_flags())

    for refused in (by_folder, by_flag):
        assert (refused.code, "does not extend" in refused.err) == (1, True)
    assert query(server, "SELECT * FROM tree_tiles") == tree
    assert "new origin" in turnlog("rebuild", *server.store_flags()).out
    assert query(server, "SELECT value FROM settings WHERE name = 'origin'") != origin


def test_audit_finds_no_damage_in_a_store_that_is_growing(new_server, database_kind, request):
    url = request.getfixturevalue("cluster").new_database() if database_kind == "postgres" else None
    server, size = new_server(database=url), "SELECT count(*) FROM entries"
    start_hands(server.client(), target=10**6, player_ids=[], bots={1: BOT_RANDOM, 2: BOT_RANDOM})
    eventually(lambda: query(server, "SELECT 1 FROM snapshots"))
    before = query(server, size)

    audited = audit(*server.store_flags())

    assert (audited.returncode, audited.stderr) == (0, ""), audited.stdout
    assert query(server, size) > before


def test_audit_checks_the_snapshots_of_format_1(old_store, turnlog):
    assert findings(turnlog, old_store) == []
    [(match_id, seq, state)] = query(
        old_store, "SELECT originator_id, originator_version, state FROM snapshots LIMIT 1"
    )
    wrong = storage_pb2.Snapshot.FromString(state)
    wrong.resigned_seats.append(1)
    sql = "UPDATE snapshots SET state = ? WHERE originator_id = ? AND originator_version = ?"
    query(old_store, sql, wrong.SerializeToString(), match_id, seq)

    assert findings(turnlog, old_store) == [
        f"Match {match_id}: its snapshot at entry {seq} does not agree with the log."
    ]
