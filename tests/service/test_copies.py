"""Backups, restores and the move to PostgreSQL."""

import shutil

import pytest

from tests.support.playing import ended_hands, play, play_round, start_hands, verdict_on
from tests.support.plugin import ROCK, throw
from tests.support.postgres import dump, run_sql
from tests.support.server import audit
from turnlog.client import CursorLost, RuleRefused, Unauthenticated
from turnlog.v1.log_pb2 import BOT_RANDOM


def origin_of(server):
    return server.client().get_checkpoint().checkpoint.origin


@pytest.mark.sqlite_only
def test_a_backup_of_a_busy_server_is_whole_and_each_restore_gets_its_own_origin(
    new_server, turnlog, tmp_path
):
    server, backup = new_server(), tmp_path / "backups" / "monday"
    client = server.client()
    start_hands(client, target=10**6, player_ids=[], bots={1: BOT_RANDOM, 2: BOT_RANDOM})
    match_id, origins = start_hands(client), [origin_of(server)]

    assert turnlog("backup", f"--data={server.data}", "-o", backup).code == 0

    lost = play_round(client, match_id).receipt
    cursor = list(client.read_log(from_now=True))[-1].cursor
    assert origin_of(server) == origins[0]
    server.kill()
    assert {path.stat().st_mode & 0o077 for path in (backup, backup / "turnlog.db")} == {0}
    assert audit(f"--data={backup}").stdout.startswith("OK")
    for _ in range(2):
        restored = new_server(started=False)
        shutil.copytree(backup, restored.data)
        origins.append(origin_of(restored.start()))
        with pytest.raises(CursorLost):
            next(restored.client().watch(match_id=match_id, after_seq=6, after_hash=lost.hash))
        restored.client().resume_match(match_id=match_id)
        assert play_round(restored.client(), match_id).receipt.seq == 8
        with pytest.raises(CursorLost) as gone:
            next(restored.client().read_log(cursor=cursor))
        pages = restored.client().read_log(cursor=gone.value.metadata["resume_cursor"])
        news = [item.header for page in pages for item in page.items]
        assert [header.seq for header in news if header.match_id == match_id] == [5, 6, 7, 8]
        restored.crash_and_restart()
        assert origin_of(restored) == origins[-1]
        restored.kill()
    assert len(set(origins)) == 3


@pytest.mark.sqlite_only
def test_a_backup_overwrites_nothing_and_is_not_for_postgresql(server, turnlog, monkeypatch):
    assert "exists" in turnlog("backup", f"--data={server.data}", "-o", server.data).err
    monkeypatch.setenv("TURNLOG_DATABASE", "postgresql://127.0.0.1/unused")
    assert "pg_dump" in turnlog("backup", f"--data={server.data}", "-o", "copy").err


@pytest.mark.sqlite_only
def test_a_migrated_store_is_the_same_log(new_server, cluster, turnlog):
    server, url = new_server(), cluster.new_database()
    client = server.client()
    ended_hands(client, labels={"club": "Zoë's"})
    long, running = start_hands(client, target=50), start_hands(client)
    play(client, long, moves=70)
    move = {"match_id": running, "seat": 1, "command": throw(ROCK), "request_id": "move"}
    first = client.submit(**move)
    with pytest.raises(RuleRefused):
        client.submit(match_id=running, seat=2, command=throw(9))
    revoked = client.create_token(role="ROLE_SERVICE", subject="web")
    client.revoke_token(token_id=revoked.token_id)

    def observed():
        return (
            list(client.read_log(with_bytes=True)),
            client.get_checkpoint(),
            client.list_matches(),
            client.list_refusals(match_id=running),
            client.get_view(match_id=long, referee=True),
            client.get_public_keys(),
        )

    before, migrate = observed(), ("migrate", f"--data={server.data}", f"--database={url}")
    assert "already running" in turnlog(*migrate).err
    server.stop()

    assert turnlog(*migrate).code == 0

    server.database = url
    server.start()
    assert observed() == before
    assert client.submit(**move) == first
    with pytest.raises(Unauthenticated):
        server.client(revoked.token).list_games()
    with pytest.raises(RuleRefused):
        client.submit(match_id=running, seat=2, command=throw(9))
    assert len(client.list_refusals(match_id=running).refusals) == 2
    last = play(client, long)[-1].receipt
    assert list(client.read_log(cursor=before[0][-1].cursor))[-1].items[-1].hash == last.hash
    assert verdict_on(server, long).valid
    assert audit(*server.store_flags()).stdout.startswith("OK")

    server.stop()
    stored = dump(url)
    other = new_server()
    other.stop()
    assert "has been used already" in turnlog(migrate[0], f"--data={other.data}", migrate[2]).err
    assert dump(url) == stored
    assert other.start().is_serving()


@pytest.mark.postgres_only
@pytest.mark.parametrize("declared", [True, False])
def test_a_restored_postgresql_gets_a_new_origin_if_declared_or_noticed(
    new_node, cluster, turnlog, declared
):
    node, url = new_node(), cluster.new_database()
    match_id = start_hands(node.client())
    run_sql(url, dump(node.database))
    play_round(node.client(), match_id)
    origin = origin_of(node)
    node.stop()

    if declared:
        assert turnlog("mark-restored", f"--database={url}").code == 0
        node = new_node(database=url)
    else:
        node.database = url
        node.start()

    assert origin_of(node) != origin
    node.client().resume_match(match_id=match_id)
    assert play_round(node.client(), match_id).receipt.seq == 8
    assert audit(f"--database={url}").stdout.startswith("OK")
