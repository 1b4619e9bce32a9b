"""Matches that are over move to the archive, and every read works as before."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from tests.scale.stores import (
    AT_ONCE,
    audits,
    await_removal,
    every_read,
    feed,
    is_sound,
    restarted,
    rows_of,
    run_until_killed,
)
from tests.support.damage import SmallDisk, flip, query
from tests.support.playing import ended_hands, eventually, play, play_round, start, start_hands
from tests.support.plugin import PAPER, ROCK, first_to, throw
from tests.support.server import failed_start
from turnlog.client import RequestIdReused, TurnlogError, Unavailable

METRICS = "--metrics-listen=127.0.0.1:0"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "archive"


@pytest.fixture
def archiving(folder):
    return f"--archive={folder}", AT_ONCE, METRICS


def objects_in(folder):
    return sorted(folder.rglob("*.gz"))


def errors(server):
    return [line["error"] for line in server.logs() if line["event"] == "housekeeping_failed"]


def test_every_read_gives_what_it_gave_before(new_server, archiving, folder):
    server = new_server()
    client = server.client()
    ended = start(client, labels={"cup": "spring"})
    running = start_hands(client)
    play(client, ended, moves=20)
    play_round(client, running)
    play(client, ended)
    before, size = every_read(server, ended), rows_of(server, running)

    await_removal(restarted(server, *archiving), ended)

    assert len(objects_in(folder)) == 1
    assert rows_of(server, running) == size
    assert every_read(restarted(server), ended) == before
    assert query(server, "SELECT count(*) FROM snapshots") == [(0,)]
    for report in audits(server):
        assert (report["findings"], report["entries"]) == ([], len(before["feed"]))


def test_nothing_moves_unless_the_operator_asks_and_not_before_its_time(new_server, folder):
    servers = [
        new_server(*flags)
        for flags in (
            [f"--archive={folder}"],
            [f"--archive={folder}", "--archive-after=1h"],
            [f"--archive={folder}", "--archive-after=2s"],
        )
    ]
    matches = [ended_hands(server.client()) for server in servers]

    await_removal(servers[-1], matches[-1])

    assert list(map(rows_of, servers, matches)) == [6, 6, 1]


def test_a_feed_goes_on_from_any_cursor_with_no_gap(new_server, archiving):
    server = new_server()
    other = server.client_as("service", namespace="other")
    matches = [start_hands(client, target=2) for client in (server.client(), other) * 2]
    for match_id in matches * 2:
        play_round(server.client(), match_id)
    whole, others = feed(server.client()), feed(other)

    await_removal(restarted(server, *archiving), *matches)

    for place in (0, 1, 9, 17, len(whole) - 2):
        cursor = whole[place].cursor
        assert feed(server.client(), cursor=cursor) == whole[place + 1 :]
        assert feed(other, cursor=cursor) == [x for x in whole[place + 1 :] if x in others]
        results = [item.hash for item in feed(server.client(), cursor=cursor, results_only=True)]
        assert results == [x.hash for x in whole[place + 1 :] if x.HasField("result")]


def test_a_retry_gets_its_first_answer_and_creates_nothing(new_server, archiving):
    server = new_server(*archiving)
    client = server.client()
    create = {"game": "hands", "player_ids": ["a", "b"], "start": True, "request_id": "new"}
    created = client.create_match(options=first_to(1), **create)
    match_id = created.match.match_id
    move = {"match_id": match_id, "seat": 1, "command": throw(PAPER), "request_id": "move"}
    moved = client.submit(**move)
    client.submit(match_id=match_id, seat=2, command=throw(ROCK))

    await_removal(server, match_id)
    restarted(server)

    assert client.submit(**move) == moved
    assert client.create_match(options=first_to(1), **create) == created
    with pytest.raises(RequestIdReused):
        client.submit(**move | {"command": throw(ROCK)})
    with pytest.raises(RequestIdReused):
        client.create_match(options=first_to(2), **create)
    assert rows_of(server, match_id) == 1


def test_forks_rematches_and_erasure_need_no_change_to_the_archive(new_server, archiving, folder):
    server = new_server(*archiving)
    client = server.client()
    match_id = ended_hands(client, player_ids=["ana-1987", "bo"])
    await_removal(server, match_id)
    before = [path.read_bytes() for path in objects_in(folder)]
    restarted(server, *archiving)

    fork = client.fork_match(
        match_id=match_id, seq=4, player_ids=["c", "d"], start=True, keep_order=True
    ).match
    client.rematch(match_id=match_id)
    client.forget_player(player_id="ana-1987")

    assert client.submit(match_id=fork.match_id, seat=1, command=throw(ROCK)).receipt.seq
    assert b"ana-1987" not in b"".join([client.export_record(match_id=match_id), *before])
    assert [path.read_bytes() for path in objects_in(folder)] == before
    assert is_sound(server, match_id)


def test_rulings_that_race_the_move_to_the_archive_all_stand(new_server, archiving):
    server = new_server(*archiving)
    client = server.client()
    match_id, seqs = ended_hands(client), []

    def rule():
        seqs.append(client.record_ruling(match_id=match_id, reason="r", ranks=[2, 1]).receipt.seq)

    eventually(lambda: rule() or rows_of(server, match_id) < seqs[-1])
    restarted(server)
    rule()

    assert seqs == list(range(7, 7 + len(seqs)))
    assert len(client.list_entries(match_id=match_id, page_size=1000).entries) == min(
        seqs[-1], 1000
    )
    assert is_sound(server, match_id)


@pytest.mark.parametrize("step", ["Removals.add", "_drop_entries", "_drop_archived"])
def test_a_kill_at_any_step_loses_nothing(new_server, archiving, folder, step):
    server = new_server()
    match_id = start_hands(server.client(), target=3)
    for _ in range(3):
        play_round(server.client(), match_id)
    before = every_read(server, match_id)
    server.stop()
    server.flags = archiving

    run_until_killed(server, step)

    server.flags = ()
    assert every_read(server.start(), match_id) == before
    await_removal(restarted(server, *archiving), match_id)
    assert every_read(server, match_id) == before
    assert len(objects_in(folder)) == 1


@pytest.mark.sqlite_only
@pytest.mark.parametrize("damage", ["changed", "cut short", "swapped", "lost"])
def test_a_damaged_object_is_an_error_that_names_it(new_server, archiving, folder, damage):
    server = new_server(*archiving)
    client = server.client(retry_for=0)
    match_id, other = ended_hands(client), ended_hands(client)
    await_removal(server, match_id, other)
    [path], [others] = (list(folder.rglob(f"{id_}.*")) for id_ in (match_id, other))
    sound = path.read_bytes()
    path.unlink()
    wrong = {"changed": flip(sound, 40), "cut short": sound[:99], "swapped": others.read_bytes()}
    if damage in wrong:
        path.write_bytes(wrong[damage])
    client = restarted(server).client(retry_for=0)

    with pytest.raises(TurnlogError, match=match_id) as error:
        client.get_view(match_id=match_id)

    assert (error.value.code, error.value.reason) == (grpc.StatusCode.DATA_LOSS, "ARCHIVE_DAMAGED")
    assert str(folder) not in str(error.value)
    assert is_sound(server, other)
    assert str(path) in "".join(audits(server)[0]["findings"])
    path.write_bytes(sound)
    assert is_sound(server, match_id)


@pytest.mark.sqlite_only
def test_no_row_goes_unless_its_object_is_read_back_right(new_server, archiving, folder):
    server = new_server(f"--archive={folder}")
    match_id = ended_hands(server.client())
    server.stop()
    server.flags = archiving
    run_until_killed(server, "Removals.add")
    [path] = objects_in(folder)
    path.write_bytes(b"torn")

    server.start()
    eventually(lambda: errors(server))

    assert str(path) in errors(server)[0]
    assert (rows_of(server, match_id), path.read_bytes()) == (6, b"torn")
    eventually(lambda: server.metrics()["turnlog_housekeeping_failing"])
    assert server.is_serving()
    path.unlink()
    await_removal(server, match_id)


@pytest.mark.sqlite_only
def test_a_full_archive_keeps_matches_in_the_database(new_server, archiving, folder):
    if not SmallDisk.is_allowed():
        pytest.skip("mounting is not allowed here")
    disk = SmallDisk(folder)
    try:
        server = new_server(*archiving)
        disk.fill()
        match_id = ended_hands(server.client())
        assert "No space left" in eventually(lambda: errors(server))[0]
        assert rows_of(server, match_id) == 6
        disk.free()
        await_removal(server, match_id)
        assert is_sound(restarted(server), match_id)
    finally:
        disk.close()


@pytest.mark.sqlite_only
def test_only_the_stores_own_archive_is_used_and_it_can_be_moved(new_server, archiving, folder):
    server, moved = new_server(*archiving), folder.with_name("moved")
    match_id = ended_hands(server.client())
    await_removal(server, match_id)
    server.stop()
    server.flags = ()
    moved.mkdir()

    assert "is not this store's archive" in failed_start(server, f"--archive={moved}")

    moved.rmdir()
    folder.rename(moved)
    folder.mkdir()  # As when a volume is not mounted.
    server.flags = archiving
    client = server.start().client(retry_for=0)
    later = ended_hands(client)
    with pytest.raises(Unavailable, match="archive cannot be reached"):
        client.get_view(match_id=match_id)
    eventually(lambda: len(errors(server)) > 1)
    assert not list(folder.iterdir())

    await_removal(restarted(server, f"--archive={moved}", AT_ONCE), later)
    assert is_sound(restarted(server), match_id)


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--archive-after=30d"], "--archive-after: needs --archive"),
        (["--archive=a", "--archive-after=30"], "such as 12h, 30d or 7y"),
        (["--archive=ftp://host/a"], "must be a folder, or s3://"),
        (["--archive=s3://key:not-for-logs@bucket/a"], "credentials in AWS_ variables"),
    ],
)
def test_a_setting_that_is_wrong_is_named(new_server, flags, cause):
    said = failed_start(new_server(started=False), *flags)

    assert cause in said
    assert "not-for-logs" not in said


def test_the_listing_and_the_tree_are_rebuilt_from_the_archive(new_server, archiving, turnlog):
    server = new_server(*archiving)
    matches = [start_hands(server.client(), target=70) for _ in range(2)]
    for match_id in matches * 70:
        play_round(server.client(), match_id)
    await_removal(server, *matches)
    before = every_read(server, matches[0]), server.client().get_checkpoint().checkpoint
    server.stop()
    query(server, "DELETE FROM tree_tiles")

    assert turnlog("rebuild", *server.store_flags()).code == 0

    server.start()
    assert (every_read(server, matches[0]), server.client().get_checkpoint().checkpoint) == before


@pytest.mark.sqlite_only
def test_backups_and_commands_find_the_archive(new_server, archiving, folder, turnlog):
    server = new_server(*archiving)
    match_id = start(server.client())
    play(server.client(), match_id)
    await_removal(server, match_id)
    server.stop()

    assert f"are in {folder}" in turnlog("backup", f"--data={server.data}", "-o", "copy").out
    exported = turnlog("events", "--data=copy", "--table=matches")
    shutil.move(folder, "elsewhere")
    lost = turnlog("audit", "--data=copy")
    found = turnlog("audit", "--data=copy", "--archive=elsewhere")

    assert json.loads(exported.out)["match_id"] == match_id
    assert (lost.code, "archive cannot be reached" in lost.err) == (2, True)
    assert found.code == 0


@pytest.mark.postgres_only
def test_a_store_moves_to_postgresql_with_its_archive(new_server, archiving, cluster, turnlog):
    server = new_server(*archiving, database=None)
    match_id = ended_hands(server.client())
    await_removal(server, match_id)
    before = every_read(server, match_id)
    server.stop()
    server.database = cluster.new_database()

    assert turnlog("migrate", *server.store_flags()).code == 0

    assert every_read(server.start(), match_id) == before
    await_removal(server, ended_hands(server.client()))


@pytest.mark.postgres_only
def test_nodes_share_the_work_and_read_what_others_archived(new_node, archiving):
    nodes = [new_node(*archiving), new_node(*archiving), new_node()]

    with ThreadPoolExecutor(3) as pool:
        matches = list(pool.map(ended_hands, [node.client() for node in nodes] * 10))
    await_removal(nodes[0], *matches)

    assert all(is_sound(nodes[2], match_id) for match_id in matches[:3])
    assert len(feed(nodes[2].client())) == 6 * 30
    assert not errors(nodes[0]) + errors(nodes[1])
