"""After a restore, nobody plays on with dice that they have seen, and nothing withdrawn is back."""

import shutil
from datetime import timedelta

import pytest

from tests.support.damage import query
from tests.support.playing import (
    clock,
    eventually,
    headers,
    join_and_start,
    joined_lobby,
    play,
    play_round,
    start,
    start_hands,
    verdict_on,
)
from tests.support.postgres import dump, run_sql
from tests.support.server import audit
from turnlog.client import Forbidden, RuleRefused, Unauthenticated
from turnlog.v1.log_pb2 import (
    BOT_RANDOM,
    MATCH_STATUS_ABORTED,
    MATCH_STATUS_LOBBY,
    MATCH_STATUS_PAUSED,
    MATCH_STATUS_RUNNING,
)


def match_of(client, match_id):
    return client.get_match(match_id=match_id).match


def works(server, token):
    try:
        return bool(server.client(token).get_caller())
    except Unauthenticated:
        return False


class Backup:
    """Taken from a running server. Each way of putting it back returns a server that runs on it."""

    def __init__(self, server, new_server, turnlog, folder):
        self.server, self.new_server, self.turnlog, self.folder = (
            server,
            new_server,
            turnlog,
            folder,
        )
        if server.database:
            self.rows = dump(server.database)
        else:
            assert turnlog("backup", f"--data={server.data}", "-o", folder).code == 0

    def put_back(self):
        if self.server.database:
            # One transaction, as a failover is one step.
            sql = b"BEGIN; DROP SCHEMA turnlog CASCADE;" + self.rows + b"COMMIT;"
            run_sql(self.server.database, sql)
        else:
            shutil.copy(self.folder / "turnlog.db", self.server.data)

    def noticed(self):
        self.server.stop()
        self.put_back()
        if not self.server.database:
            query(self.server, "DELETE FROM settings WHERE name LIKE 'cop%'")
        return self.server.start()

    def noticed_while_serving(self):
        self.put_back()
        eventually(lambda: "log_rolled_back" in self.server.log_text())
        return self.server

    def copied(self):
        self.server.stop()
        restored = self.new_server(started=False)
        shutil.copytree(self.folder, restored.data)
        return restored.start()

    def marked(self):
        """In a new folder, so that there is nothing to notice it by."""
        old = self.server
        old.stop()
        self.put_back()
        restored = self.new_server(started=False, database=old.database)
        shutil.copytree(old.data, restored.data, ignore=shutil.ignore_patterns("last.*", "with*"))
        if not old.database:
            query(restored, "DELETE FROM settings WHERE name LIKE 'cop%'")
        ran = self.turnlog("mark-restored", *restored.store_flags(), f"--old-data={old.data}")
        assert ran.code == 0, ran.err
        return restored.start()


@pytest.fixture
def back_up(new_server, turnlog, tmp_path):
    return lambda server: Backup(server, new_server, turnlog, tmp_path / "backup")


@pytest.mark.parametrize("way", ["copied", "marked", "noticed", "noticed_while_serving"])
def test_a_restore_pauses_play_and_brings_back_nothing_withdrawn(
    new_server, back_up, database_kind, way
):
    if (database_kind, way) in (("postgres", "copied"), ("sqlite", "noticed_while_serving")):
        pytest.skip("this database has no such restore")
    server = new_server()
    admin = server.client()
    running = [start_hands(admin, engine_version=version) for version in (1, 2, 0)]
    timed, paused = start_hands(admin, clock=clock(600)), start_hands(admin)
    server.client_as("service").pause_match(match_id=paused)
    lobby, anas = joined_lobby(admin), start_hands(admin, player_ids=["annabel", "bo"])
    staff = [admin.token, server.client_as("service").token]
    seat, revoked = (admin.create_token(role="ROLE_SEAT", match_id=timed, seat=n) for n in (1, 2))
    backup = back_up(server)
    staff.append(server.client_as("support").token)
    for match_id in running:
        play_round(admin, match_id)
    admin.revoke_token(token_id=revoked.token_id)
    admin.forget_player(player_id="annabel")
    eventually(lambda: is_marked(server))

    server = getattr(backup, way)()

    eventually(lambda: not works(server, staff[0]), 5)
    eventually(lambda: works(server, None))  # By then admin.token has been renewed.
    assert [works(server, t) for t in (*staff, revoked.token, seat.token)] == [False] * 4 + [True]
    admin, service = server.client(), server.client_as("service")
    with pytest.raises(RuleRefused, match="paused"):
        play_round(service, running[0])
    service.start_match(match_id=lobby)
    held = admin.list_matches(status="MATCH_STATUS_PAUSED").matches
    assert {m.match_id for m in held if m.HasField("restore_pause")} == {
        *running, timed, paused, lobby, anas,
    }  # fmt: skip
    assert match_of(admin, anas).seats[0].player_id == ""
    assert server.database or b"annabel" not in server.stored_bytes()
    for match_id in (*running, paused):
        with pytest.raises((RuleRefused, Forbidden)):
            service.resume_match(match_id=match_id)
        admin.resume_match(match_id=match_id)
        assert headers(admin, match_id)[-1].resumed.after_restore
        play_round(service, match_id)
        assert verdict_on(server, match_id).valid

    server.crash_and_restart()
    assert match_of(admin, running[0]).status == MATCH_STATUS_RUNNING
    assert works(server, service.token)
    assert audit(*server.store_flags()).stdout.startswith("OK")


def is_marked(server):
    [(entries,)] = query(server, "SELECT count(*) FROM entries")
    return f'"position": {entries},' in (server.data / "last.entry").read_text()


@pytest.mark.sqlite_only
def test_a_rotation_outlives_a_restore_and_the_kept_file_names_nobody(new_server, back_up):
    server = new_server()
    admin = server.client()
    match_id = start_hands(admin, player_ids=["annabel", "bo"])
    seat = admin.create_token(role="ROLE_SEAT", match_id=match_id, seat=2).token
    [(salt,)] = query(server, "SELECT salt FROM texts WHERE value = 'annabel'")
    backup = back_up(server)
    admin.forget_player(player_id="annabel")
    with (server.data / "withdrawals.jsonl").open("a") as file:
        file.write('{"revoke": "torn by a cra')
    admin.rotate_token_key(overlap=timedelta(0))

    restored = backup.copied()

    assert not works(restored, seat)
    kept = (restored.data / "withdrawals.jsonl").read_text()
    assert (match_id in kept, "annabel" in kept, salt.hex() in kept) == (True, False, False)


@pytest.mark.sqlite_only
def test_resuming_all_leaves_matches_with_keys_and_earlier_pauses(
    new_server, back_up, turnlog, tmp_path
):
    server = new_server()
    admin = server.client()
    plain, suspect = start(admin), start(admin)
    keyed = join_and_start(server.client(seat_keys=tmp_path / "keys"))
    admin.pause_match(match_id=suspect, note="Fraud check")
    restored = back_up(server).copied()
    restored.stop()

    ran = turnlog("after-restore", "--all", "--resume", f"--data={restored.data}")

    assert (ran.code, keyed in ran.out, suspect in ran.out) == (0, True, True)
    admin = restored.start().client()
    statuses = [match_of(admin, match_id).status for match_id in (plain, keyed, suspect)]
    assert statuses == [MATCH_STATUS_RUNNING, MATCH_STATUS_PAUSED, MATCH_STATUS_PAUSED]
    story = turnlog("replay", plain, f"--data={restored.data}").out
    assert "restored from a backup" in story
    assert "may have seen" in story


@pytest.mark.sqlite_only
def test_play_goes_on_in_a_fork_with_the_same_table_and_fresh_dice(
    new_server, back_up, turnlog, tmp_path
):
    server = new_server()
    admin, table = server.client(), {"labels": {"cup": "spring"}, "clock": clock(600)}
    timed = start(admin, player_ids=["ana", "bo"], engine_version=1, **table)
    alone = start(admin, player_ids=["cy"], bots={2: BOT_RANDOM}, seats=2)
    keyed = join_and_start(server.client(seat_keys=tmp_path / "keys"))
    play(admin, timed, moves=6)
    position = admin.get_view(match_id=timed, seat=1).view.state
    restored = back_up(server).copied()
    admin, service = restored.client(), restored.client_as("service")
    with pytest.raises(Forbidden):
        service.fork_match(match_id=timed, after_restore=True)
    with pytest.raises(RuleRefused):
        admin.fork_match(match_id=(new := start(admin)), after_restore=True)

    support = restored.client_as("support").token
    ran = turnlog("after-restore", "--all", "--fork", f"--data={restored.data}", "--token", support)

    assert (ran.code, match_of(admin, new).status) == (0, MATCH_STATUS_RUNNING)
    forks = {
        old: admin.fork_match(match_id=old, after_restore=True).match
        for old in (timed, alone, keyed)
    }
    for old, fork in forks.items():
        called_off = match_of(admin, old)
        assert called_off.status == MATCH_STATUS_ABORTED
        assert fork.match_id in called_off.note
        assert fork.match_id in ran.out
        assert [s.player_id for s in fork.seats] == [s.player_id for s in called_off.seats]
        assert fork.terms.seed_commitment != called_off.terms.seed_commitment
        assert verdict_on(restored, old).valid
    statuses = [fork.status for fork in forks.values()]
    assert statuses == [MATCH_STATUS_PAUSED, MATCH_STATUS_RUNNING, MATCH_STATUS_LOBBY]
    fork = forks[timed]
    assert (dict(fork.labels), fork.terms.clock.per_decision.seconds) == (table["labels"], 600)
    assert admin.get_view(match_id=fork.match_id, seat=1).view.state == position
    service.resume_match(match_id=fork.match_id)
    play(service, fork.match_id, moves=4)
    assert verdict_on(restored, fork.match_id).valid


@pytest.mark.postgres_only
def test_every_node_follows_a_restore_that_one_of_them_noticed(new_node, back_up):
    one, other = new_node(), new_node()
    match_id, old = start_hands(one.client()), other.client().token
    backup = back_up(one)
    play_round(other.client(), match_id)
    eventually(lambda: is_marked(one) and is_marked(other))

    backup.put_back()

    for node in (one, other):
        eventually(lambda node=node: not works(node, old) and works(node, None))
        eventually(lambda node=node: match_of(node.client(), match_id).HasField("restore_pause"))
    assert sum(h.paused.after_restore for h in headers(one.client(), match_id)) == 1


@pytest.mark.sqlite_only
def test_the_running_matches_of_an_earlier_release_are_paused_and_still_verify(old_sqlite, turnlog):
    assert turnlog("mark-restored", f"--data={old_sqlite.data}").code == 0
    admin = old_sqlite.start().client()

    paused = admin.list_matches(status="MATCH_STATUS_PAUSED").matches

    assert paused
    assert not admin.list_matches(status="MATCH_STATUS_RUNNING").matches
    for match in paused:
        admin.resume_match(match_id=match.match_id)
        assert verdict_on(old_sqlite, match.match_id).valid


@pytest.mark.sqlite_only
def test_a_signing_key_that_was_replaced_does_not_sign_again(new_server, back_up, turnlog):
    server = new_server()
    backup = back_up(server)
    server.stop()
    assert turnlog("rotate-key", f"--data={server.data}").code == 0
    keys = [key.key_id for key in server.start().client().get_public_keys().keys]

    restored = backup.copied()

    assert [key.key_id for key in restored.client().get_public_keys().keys] == keys
    assert verdict_on(server, start(restored.client()), restored.client()).valid
