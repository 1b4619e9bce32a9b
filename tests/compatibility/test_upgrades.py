"""A later release opens what version 1 stored: the product's own steps, and one more."""

import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psycopg
import pytest

from tests.support.later_schema import ONE_MORE, give_steps, with_steps
from tests.support.playing import play, start, verdict_on
from tests.support.schemas import definition, query, version_of
from tests.support.server import environment, failed_start
from turnlog.client import Unavailable
from turnlog.server.data_folder import write_new_keys
from turnlog.store.backends.opening import open_database
from turnlog.store.database import StoreRefused
from turnlog.store.migrations import on_postgres, steps

LATER = steps.latest_version() + 1
ENDLESS = {
    "sqlite": "WITH RECURSIVE n AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) FROM n",
    "postgres": "SELECT pg_advisory_xact_lock(7)",  # The test holds it.
}


@pytest.fixture
def later(tmp_path):
    return with_steps(tmp_path / "later", ONE_MORE)


@pytest.fixture
def later_here(later, monkeypatch):
    """This process is of the later release."""
    monkeypatch.setattr(steps, "FOLDER", later)


def place(server):
    return server.database or server.data / "turnlog.db"


def log_of(server):
    columns = "originator_id, originator_version, state, hash, previous_hash"
    return query(place(server), f"SELECT {columns} FROM entries ORDER BY 1, 2")


def everything(server):
    return version_of(place(server)), definition(place(server)), log_of(server)


def steps_run(server):
    return [line["step"] for line in server.logs() if line["event"] == "schema_step_started"]


def test_the_first_start_runs_each_step_once_and_keeps_every_entry(old_store, later):
    log, [(matches,)] = log_of(old_store), query(place(old_store), "SELECT count(*) FROM listing")

    give_steps(old_store, later).start().crash_and_restart()

    assert version_of(place(old_store)) == LATER
    assert [int(step[:4]) for step in steps_run(old_store)] == list(range(2, LATER + 1))
    assert query(place(old_store), "SELECT note FROM later") == [("one; only",)] * matches
    assert set(log) <= set(log_of(old_store))
    match_id = start(old_store.client())
    play(old_store.client(), match_id, moves=5)
    assert verdict_on(old_store, match_id, referee=True).valid


def test_a_kill_in_the_middle_leaves_the_old_version_whole(old_store, later, tmp_path):
    before = everything(old_store)
    give_steps(old_store, with_steps(tmp_path / "endless", ONE_MORE, ENDLESS))
    holder = psycopg.connect(old_store.database) if old_store.database else None
    if holder:
        holder.execute(ENDLESS["postgres"])

    with subprocess.Popen(old_store.command(), env=environment(), stderr=subprocess.PIPE) as node:
        try:
            assert any(f"{LATER + 1:04}_later".encode() in line for line in node.stderr)
        finally:
            node.kill()
    if holder:
        holder.close()

    assert everything(old_store) == before
    give_steps(old_store, later).start()
    assert version_of(place(old_store)) == LATER


def test_a_step_that_fails_takes_the_earlier_ones_back(old_store, tmp_path):
    before, broken = everything(old_store), dict.fromkeys(ONE_MORE, "DROP TABLE nonesuch")

    said = failed_start(give_steps(old_store, with_steps(tmp_path / "broken", ONE_MORE, broken)))

    assert f"could not be brought to schema version {LATER + 1}" in said
    assert "nonesuch" in said
    assert everything(old_store) == before


def test_of_two_nodes_that_start_at_once_one_runs_the_steps(old_postgres, new_server, tmp_path):
    slow = ONE_MORE | {"postgres": ONE_MORE["postgres"] + "SELECT pg_sleep(2)"}
    folder, keys = with_steps(tmp_path / "slow", slow), f"--keys={old_postgres.data}"
    nodes = [
        give_steps(new_server(keys, database=old_postgres.database, started=False), folder)
        for _ in range(2)
    ]

    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda node: node.start(), nodes))

    assert sorted(len(steps_run(node)) for node in nodes) == [0, LATER - 1]
    assert nodes[1].client().get_match(match_id=start(nodes[0].client())).match.seq == 4


def test_many_that_open_a_store_at_once_all_find_it_upgraded(old_store, later_here):
    def version_seen(_):
        with closing(open_database(old_store.database, old_store.data / "turnlog.db")) as database:
            return database.schema_version

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(version_seen, range(6))) == [LATER] * 6


def test_a_node_that_could_not_serve_upgrades_nothing(old_store, later, tmp_path):
    """It would shut the running nodes out, and leave none in their place."""
    write_new_keys(tmp_path)

    said = failed_start(give_steps(old_store, later), f"--keys={tmp_path}")

    assert "is not the key that this database uses" in said
    assert version_of(place(old_store)) == 1


def test_an_upgrade_gives_way_to_a_dump_and_says_so(old_postgres, later_here, monkeypatch):
    monkeypatch.setattr(on_postgres, "TRY_FOR_SECONDS", 0)

    with psycopg.connect(old_postgres.database) as dumping:
        dumping.execute("LOCK TABLE turnlog.listing IN ACCESS SHARE MODE")
        with pytest.raises(StoreRefused, match="such as pg_dump"):
            open_database(old_postgres.database, None)

    assert version_of(old_postgres.database) == 1


def test_an_audit_reads_an_older_store_as_it_is(old_store, later_here, turnlog):
    before = everything(old_store)

    report = json.loads(turnlog("audit", *old_store.store_flags(), "--json").out)

    assert (report["valid"], report["entries"]) == (True, len(before[2]))
    assert everything(old_store) == before


def test_a_read_that_needs_a_later_table_says_what_to_do(old_store, later_here, turnlog):
    query(place(old_store), "DROP TABLE signing_keys")

    ran = turnlog("audit", *old_store.store_flags())

    assert (ran.code, "Start a server of this release on it once" in ran.err) == (2, True)


def test_a_backup_keeps_the_old_version_to_go_back_to(old_sqlite, later_here, turnlog, tmp_path):
    assert turnlog("backup", "--data", old_sqlite.data, "-o", "copy").code == 0

    assert [version_of(place(old_sqlite)), version_of(tmp_path / "copy" / "turnlog.db")] == [1, 1]


def test_a_command_upgrades_a_shared_database_only_if_no_node_runs(
    old_postgres, later_here, turnlog
):
    alive = "UPDATE settings SET value = '{}' WHERE name = 'alive'"
    query(old_postgres.database, alive.format(time.time_ns() // 10**6))
    refused = turnlog("rebuild", *old_postgres.store_flags())

    assert (refused.code, "Upgrade its nodes first" in refused.err) == (2, True)
    assert version_of(old_postgres.database) == 1

    query(old_postgres.database, alive.format(1))
    assert turnlog("rebuild", *old_postgres.store_flags()).code == 0
    assert version_of(old_postgres.database) == LATER


def create_until_refused(node):
    """The ids of the matches that the node acknowledged."""
    client, created = node.client(retry_for=0), []
    with suppress(Unavailable):
        while True:
            created.append(start(client))
    return created


def upgrade_under_load(old, new):
    with ThreadPoolExecutor() as pool:
        callers = [pool.submit(create_until_refused, old) for _ in range(2)]
        try:
            new.start()
            created = {match_id for caller in callers for match_id in caller.result(60)}
        except BaseException:
            old.kill()
            raise
    for match_id in created:
        assert new.client().get_match(match_id=match_id).match.seq == 4
    assert created


def test_the_writes_of_a_node_of_version_1_are_refused(old_postgres):
    """It names no version, so the fence knows it by the settings of its sessions."""
    write = "UPDATE settings SET value = value"
    with psycopg.connect(old_postgres.database, autocommit=True) as old:
        old.execute("SET search_path = turnlog; SET enable_seqscan = off")
        old.execute(write)

        open_database(old_postgres.database, None).close()

        with pytest.raises(psycopg.Error, match="and this node knows version 1: upgrade it"):
            old.execute(write)
        with pytest.raises(psycopg.Error, match="upgrade it"):
            old.execute("INSERT INTO entries SELECT * FROM entries LIMIT 1")


@pytest.mark.parametrize("workers", [1, 2])
def test_a_running_older_node_stops_and_its_watchers_move_on(
    old_postgres, new_server, later, workers
):
    keys, url = f"--keys={old_postgres.data}", old_postgres.database
    old = new_server(keys, f"--workers={workers}", database=url)
    new = give_steps(new_server(keys, database=url, started=False), later)
    watch = old.client(retry_for=0).watch(match_id=start(old.client()))
    next(watch)

    upgrade_under_load(old, new)

    with pytest.raises(Unavailable):
        list(watch)
    assert old.process.wait(60) == 0
    assert "schema_superseded" in old.log_text()


def test_an_operator_may_still_write_to_an_upgraded_database(old_postgres, later_here):
    open_database(old_postgres.database, None).close()

    sql = "DELETE FROM settings WHERE name = 'token_key' RETURNING name"
    assert query(old_postgres.database, sql) == [("token_key",)]
