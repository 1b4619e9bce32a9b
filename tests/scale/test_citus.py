"""The store on Citus. Only the test of the keys runs without it."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.scale.stores import audits, feed, is_sound
from tests.support import citus
from tests.support.playing import play_round, start_hands
from tests.support.postgres import run_sql
from tests.support.stored import FIXTURES, stored_server
from turnlog.store.backends.postgres import Postgres
from turnlog.store.maintenance.distribution import BY_MATCH

pytestmark = pytest.mark.postgres_only

ON_THE_COORDINATOR = {
    # These order the log, or are emptied as fast as they fill.
    *("positions", "queue", "tree_tiles", "purges"),
    # These do not grow with play.
    *("schema_version", "settings", "tracking", "signing_keys", "revoked_tokens", "outages"),
    *("namespaces", "namespace_policies"),
}
UNIQUE_KEYS = """
    SELECT indrelid::regclass::text, pg_get_indexdef(indexrelid, 1, true) FROM pg_index
    WHERE (indisunique OR indisexclusion) AND indrelid::regclass::text = ANY('{%s}')
"""


@pytest.fixture
def own_citus():
    if not citus.PROGRAMS:
        pytest.skip(citus.MISSING)
    with closing(citus.Citus()) as running:
        yield running


def test_every_table_that_grows_with_play_is_keyed_by_its_match(cluster):
    Postgres(url := cluster.new_database()).close()

    tables = run_sql(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'turnlog'")
    keys = run_sql(url, UNIQUE_KEYS % ",".join(BY_MATCH))

    assert {name for (name,) in tables} == {*BY_MATCH, *ON_THE_COORDINATOR}
    # `turnlog distribute` moves that column's values to `positions`, and drops it.
    assert set(keys) - {("entries", "notification_id")} == set(BY_MATCH.items())
    assert run_sql(url, "SELECT conname FROM pg_constraint WHERE contype = 'f'") == []


def test_plain_postgresql_is_told_what_it_lacks(own_cluster, turnlog):
    ran = turnlog("distribute", f"--database={own_cluster.new_database()}")

    assert (ran.code, "Run CREATE EXTENSION citus there" in ran.err) == (2, True)


@pytest.mark.parametrize("stored", ["format1", "format2"])
def test_a_released_store_is_distributed_while_it_is_served(new_server, own_citus, turnlog, stored):
    own_citus.distributes = False
    server = stored_server(new_server(started=False, database=None), FIXTURES / stored, own_citus)
    client = server.start().client()
    match_id = start_hands(client)
    before = feed(client)

    for _ in range(2):
        ran = turnlog("distribute", f"--database={server.database}", "--shards=4")
        assert "spread over 2 workers" in ran.out, ran.err

    assert feed(client)[: len(before)] == before
    receipt = play_round(client, match_id).receipt
    assert receipt.hash in [item.hash for item in feed(client, cursor=before[-1].cursor)]
    assert audits(server)[0]["findings"] == []


def test_a_worker_is_added_during_play(new_server, own_citus):
    server = new_server(database=own_citus.new_database())
    stop = threading.Event()

    def play(client):
        match_id, receipts = start_hands(client, target=10**6), []
        while not stop.wait(0.05):
            receipts.append(play_round(client, match_id).receipt)
        return receipts

    with ThreadPoolExecutor(6) as pool:
        tables = [pool.submit(play, server.client()) for _ in range(6)]
        try:
            own_citus.add_worker(server.database)
        finally:
            stop.set()

    assert run_sql(server.database, "SELECT count(DISTINCT nodeport) FROM citus_shards") == [(3,)]
    fed = {item.hash for item in feed(server.client())}
    for receipts in (table.result() for table in tables):
        assert [receipt.seq for receipt in receipts] == list(range(6, 6 + 2 * len(receipts), 2))
        assert {receipt.hash for receipt in receipts} <= fed
        assert is_sound(server, receipts[0].match_id)
    assert audits(server)[0]["findings"] == []
