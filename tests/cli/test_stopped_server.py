"""Commands on a folder that no server is running on."""

import time

import pytest

from tests.support.damage import query
from tests.support.playing import clock, headers, play, start
from tests.support.server import failed_start
from turnlog.v1.log_pb2 import BOT_RANDOM


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def assert_reads_change_nothing(turnlog, folder, match_id):
    before, on = files_in(folder), f"--data={folder}"
    assert match_id in turnlog("matches", on).out
    for read in (("export", match_id), ("checkpoint",), ("audit",), ("backup", "-o", "copy")):
        ran = turnlog(*read, on)
        assert (ran.code, ran.err) == (0, "")
        assert files_in(folder) == before, read


@pytest.mark.parametrize("state", ["stopped", "killed", "backup"])
def test_a_read_leaves_the_folder_as_it_was(new_server, turnlog, tmp_path, state):
    server = new_server()
    match_id = start(server.client(), clock=clock(1, max_timeouts=50))
    if state == "backup":
        assert turnlog("backup", f"--data={server.data}", "-o", "backup").code == 0
    server.stop() if state == "stopped" else server.kill()

    folder = tmp_path / "backup" if state == "backup" else server.data
    assert_reads_change_nothing(turnlog, folder, match_id)


def test_a_read_of_an_earlier_releases_folder_does_not_upgrade_it(old_sqlite, turnlog):
    before = files_in(old_sqlite.data)

    assert "machi_koro" in turnlog("matches", f"--data={old_sqlite.data}").out

    assert files_in(old_sqlite.data) == before


def test_a_read_sees_entries_that_the_listing_had_not_reached(new_server, turnlog):
    server = new_server()
    match_id = start(server.client())
    server.stop()
    for table in ("tracking", "listing", "tree_tiles"):
        query(server, f"DELETE FROM {table}")
    before = files_in(server.data)

    assert match_id in turnlog("matches", f"--data={server.data}").out

    assert files_in(server.data) == before


def test_a_command_runs_no_other_match_and_its_time_is_an_outage(new_server, turnlog):
    server = new_server()
    client, on = server.client(), f"--data={server.data}"
    bots = {1: BOT_RANDOM, 2: BOT_RANDOM}
    start(client, "monopoly", player_ids=[], bots=bots)
    timed, paused = (start(client, clock=clock(3)) for _ in range(2))
    server.stop()
    stopped, others = time.monotonic(), "SELECT count(*) FROM entries WHERE originator_id != '%s'"
    before = query(server, others % paused)

    while time.monotonic() < stopped + 3:
        assert turnlog("token", "--role=auditor", on).code == 0
    assert turnlog("pause", paused, on).code == 0

    assert query(server, others % paused) == before
    down = time.monotonic() - stopped
    server.start()
    credit = headers(client, timed)[4].credited.downtime.ToMilliseconds()
    assert credit >= down * 1000
    assert [h.WhichOneof("change") for h in headers(client, paused)[4:]] == ["credited", "paused"]


def test_bots_play_a_fork_out_with_no_server_running(new_server, turnlog):
    server = new_server()
    match_id = start(server.client())
    server.client().abort_match(match_id=match_id)
    server.stop()

    assert " wins" in turnlog("fork", match_id, "--at=4", "--bots", f"--data={server.data}").out


@pytest.fixture
def migrated(new_server, cluster, turnlog):
    server, url = new_server(), cluster.new_database()
    play(server.client(), start(server.client(), player_ids=["ana", "bo"]), moves=2)
    server.stop()
    assert turnlog("migrate", f"--data={server.data}", f"--database={url}").code == 0
    return server, url


def test_nothing_uses_the_sqlite_file_that_a_migration_left(migrated, turnlog):
    server, _ = migrated
    before = (server.data / "turnlog.db").read_bytes()

    for words in ("backup -o copy", "audit", "forget ana", "matches", "rebuild", "rotate-key"):
        ran = turnlog(*words.split(), f"--data={server.data}")
        assert (ran.code, "was moved to" in ran.err) == (2, True), words

    assert "was moved to" in failed_start(server)
    assert (server.data / "turnlog.db").read_bytes() == before
    assert turnlog("mark-restored", f"--data={server.data}").code == 0
    assert server.start().client().list_matches(player_id="ana").matches


def test_a_file_that_an_earlier_release_migrated_is_known_by_its_origin(migrated, turnlog):
    server, server.database = migrated[0], None
    query(server, "UPDATE settings SET name = 'copy', value = '1' WHERE name = 'moved_to'")
    server.database = migrated[1]

    server.start()

    assert "was moved to" in turnlog("backup", "-o", "copy", f"--data={server.data}").err


def test_a_file_that_changes_under_a_read_is_not_taken_for_a_backup(
    new_server, turnlog, monkeypatch, tmp_path
):
    from turnlog.store.backends.sqlite import SQLite

    server, copy_to = new_server(), SQLite.copy_to
    server.stop()

    def while_a_server_runs(database, path):
        copy_to(database, path)
        start(server.start().client())
        server.stop()

    monkeypatch.setattr(SQLite, "copy_to", while_a_server_runs)

    assert "Run the command again" in turnlog("backup", "-o", "copy", f"--data={server.data}").err
    assert not (tmp_path / "copy").exists()
