"""PostgreSQL as operators really have it: behind a pooler, and with logical replication."""

from contextlib import closing
from types import SimpleNamespace

import psycopg
import pytest

from tests.scale.stores import AT_ONCE, audits, await_removal, feed
from tests.support.neighbours import PgBouncer
from tests.support.playing import clock, ended_hands, play_round, start_hands, until_over
from tests.support.postgres import run_sql
from turnlog.server.data_folder import write_new_keys

pytestmark = pytest.mark.postgres_only

LEFT_IN_SESSION = """
    SELECT pg_backend_pid(),
        ARRAY(SELECT name FROM pg_settings WHERE source = 'session' AND setting != reset_val)
        || ARRAY(SELECT name FROM pg_prepared_statements) || ARRAY(SELECT pg_listening_channels())
        || array_remove(ARRAY[nullif(current_setting('turnlog.schema_version', true), '')], NULL)
"""


def test_nodes_work_behind_a_pooler_and_leave_nothing_in_its_sessions(
    new_server, cluster, tmp_path
):
    write_new_keys(tmp_path)
    flags = f"--keys={tmp_path}", f"--archive={tmp_path / 'archive'}", AT_ONCE
    with closing(PgBouncer(cluster)) as pooler:
        url = pooler.new_database()
        nodes = [new_server(*flags, database=url) for _ in range(2)]
        here, there = (node.client(retry_for=0) for node in nodes)
        name = "O'Brien \\ %s ?"
        match_id = start_hands(here, player_ids=[name, "b"], labels={"k": '{a,"b"}'})
        watch = there.watch(match_id=match_id)
        next(watch)

        receipt = play_round(here, match_id).receipt

        assert any(message.receipt == receipt for message in watch)
        [listed] = there.list_matches(player_id=name, labels={"k": '{a,"b"}'}).matches
        assert (listed.seq, feed(there)[-1].hash) == (6, receipt.hash)
        assert until_over(there, start_hands(here, target=1, clock=clock(seconds=1))).reason
        direct = SimpleNamespace(database=url.replace(f":{pooler.port}/", f":{cluster.port}/"))
        await_removal(direct, ended_hands(there))
        assert there.forget_player(player_id=name).matches == 1
        assert audits(nodes[0])[0]["findings"] == []
        with psycopg.connect(url, autocommit=True, prepare_threshold=None) as other:
            sessions = dict(other.execute(LEFT_IN_SESSION).fetchone() for _ in range(40))
        assert len(sessions) > 1
        # The pooler itself sets these for each client.
        assert {name for names in sessions.values() for name in names} <= {"application_name"}


def test_a_database_that_publishes_all_its_tables_can_be_set_up_and_used(
    new_server, cluster, tmp_path
):
    url = cluster.new_database()
    run_sql(url, "CREATE PUBLICATION everything FOR ALL TABLES")

    server = new_server(f"--archive={tmp_path / 'archive'}", AT_ONCE, database=url)

    await_removal(server, ended_hands(server.client()))
    keyless = """
        SELECT tablename FROM pg_tables WHERE schemaname = 'turnlog' AND NOT EXISTS (
            SELECT FROM pg_index WHERE indisprimary AND indrelid = tablename::regclass
        )"""
    assert run_sql(url, keyless) == []


def test_an_older_database_that_publishes_all_its_tables_is_upgraded(old_postgres):
    run_sql(old_postgres.database, "CREATE PUBLICATION everything FOR ALL TABLES")

    assert old_postgres.start().client().list_matches().matches
