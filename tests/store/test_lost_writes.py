"""A disk that forgets what it was given, or takes no more."""

import os
import shutil
import sys

import pytest

from tests.support.damage import SmallDisk, query
from tests.support.playing import eventually, play_round, start_hands, verdict_on
from tests.support.postgres import dump, run_sql
from tests.support.server import failed_start
from turnlog.client import Unavailable
from turnlog.common.files import write_file


def origin(server):
    return query(server, "SELECT value FROM settings WHERE name = 'origin'")


def events(server):
    return [line["event"] for line in server.logs()]


def await_mark(server):
    [(entries,)] = query(server, "SELECT count(*) FROM entries")
    eventually(lambda: f'"position": {entries},' in (server.data / "last.entry").read_text())


def test_a_truncated_write_ahead_log_is_noticed_before_the_node_serves(new_server):
    server = new_server()
    match_id, wal = start_hands(server.client()), server.data / "turnlog.db-wal"
    before, size = origin(server), wal.stat().st_size
    for _ in range(7):
        play_round(server.client(), match_id)
    await_mark(server)
    server.crash_and_restart()
    assert "log_rolled_back" not in events(server)
    server.kill()

    os.truncate(wal, size)
    server.start()

    assert events(server)[-2:] == ["log_rolled_back", "serving"]
    assert origin(server) != before


@pytest.mark.parametrize("kept", ["last.entry", "last.checkpoint"])
def test_either_file_shows_a_roll_back_at_the_start(new_server, tmp_path, kept):
    server = new_server()
    server.stop()
    shutil.copy(server.data / "turnlog.db", tmp_path)
    start_hands(server.start().client())
    server.client().get_checkpoint()
    server.stop()
    shutil.copy(tmp_path / "turnlog.db", server.data)
    (server.data / ({"last.entry", "last.checkpoint"} - {kept}).pop()).unlink()

    assert events(server.start())[-2:] == ["log_rolled_back", "serving"]


def test_going_back_to_one_backup_twice_gives_two_new_origins(new_server, cluster):
    server = new_server(database=cluster.new_database())
    backup, origins = dump(server.database), [origin(server)]
    for _ in range(2):
        start_hands(server.client())
        server.stop()
        run_sql(server.database, b"DROP SCHEMA turnlog CASCADE;" + backup)
        origins.append(origin(server.start()))

    assert len({rows[0] for rows in origins}) == 3


@pytest.mark.parametrize("name", ["admin.token", "last.checkpoint", "last.entry", "token.key"])
def test_a_huge_file_in_the_data_folder_is_not_read_whole(new_server, name):
    server = new_server()
    server.stop()
    with (server.data / name).open("ab") as file:
        file.truncate(2**40)

    if name == "token.key":
        assert "larger than the limit" in failed_start(server)
    else:
        assert server.start().client().get_checkpoint().checkpoint.origin


@pytest.fixture
def small_disk(tmp_path):
    if sys.platform != "linux" or not SmallDisk.is_allowed():
        pytest.skip("mounting is not allowed here")
    disk = SmallDisk(tmp_path / "disk")
    yield disk
    disk.close()


def test_evidence_can_be_had_on_a_full_disk(small_disk, new_server):
    server = new_server(started=False)
    server.data = small_disk.path
    client = server.start().client(retry_for=0)
    match_id = start_hands(client)
    client.list_matches()

    small_disk.fill()
    with pytest.raises(Unavailable):
        client.get_checkpoint()
    assert verdict_on(server, match_id, client).valid
    assert client.verify_match(match_id=match_id).verdict.valid
    assert not list(server.data.glob("*.tmp"))

    small_disk.free()
    assert server.client().get_checkpoint().checkpoint.size


def test_a_file_that_cannot_be_replaced_stays_whole_and_is_named(small_disk):
    path = small_disk.path / "file"
    write_file(path, "old")
    small_disk.fill()

    write_file(path, "old")
    with pytest.raises(OSError, match="No space") as raised:
        write_file(path, "new")

    assert (raised.value.filename, path.read_text()) == (str(path), "old")
    assert not list(small_disk.path.glob("*.tmp"))
