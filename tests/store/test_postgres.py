from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from eventsourcing.persistence import PersistenceError

from tests.support.postgres import PASSWORD, dump, run_sql
from turnlog.engine import Invalid
from turnlog.store.backends.postgres import Postgres
from turnlog.store.database import StoreRefused
from turnlog.store.migrations.steps import latest_version


def test_nodes_that_start_together_make_one_schema(cluster):
    url = cluster.new_database()

    with ThreadPoolExecutor(8) as pool:
        for database in list(pool.map(Postgres, [url] * 8)):
            database.close()

    assert run_sql(url, "SELECT * FROM schema_version") == [(latest_version(),)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("UPDATE schema_version SET version = 999", "schema version 999, from a newer turnlog"),
        ("DROP TABLE schema_version", "is not turnlog's"),
    ],
)
def test_a_newer_or_foreign_schema_is_refused_untouched(cluster, change, cause):
    url = cluster.new_database()
    Postgres(url).close()
    run_sql(url, change)
    before = dump(url)

    with pytest.raises(StoreRefused, match=cause):
        Postgres(url)

    assert dump(url) == before


def test_a_database_that_cannot_hold_every_name_is_refused(cluster):
    with pytest.raises(StoreRefused, match="UTF8"):
        Postgres(cluster.new_database("ENCODING 'LATIN1' TEMPLATE template0"))


def test_ids_are_ordered_as_bytes_whatever_the_databases_own_collation(cluster):
    url = cluster.new_database()
    Postgres(url).close()

    collations = run_sql(
        url,
        "SELECT DISTINCT collation_name FROM information_schema.columns"
        " WHERE table_schema = 'turnlog' AND column_name IN ('match_id', 'originator_id')",
    )

    assert collations == [("C",)]


@pytest.mark.parametrize(
    ("default", "used"), [("off", "on"), ("local", "on"), ("remote_apply", "remote_apply")]
)
def test_commits_are_durable_even_where_the_databases_default_is_not(cluster, default, used):
    url = cluster.new_database()
    run_sql(url, f"ALTER DATABASE {url.rpartition('/')[2]} SET synchronous_commit = {default}")

    with closing(Postgres(url)) as database:
        assert database.read("SHOW synchronous_commit") == [(used,)]


def test_a_node_that_stalls_in_a_transaction_loses_its_locks_before_others_give_up(cluster):
    url = cluster.new_database()
    with closing(Postgres(url)) as stalled, closing(Postgres(url)) as other:
        with pytest.raises(PersistenceError), stalled.write() as transaction:  # noqa: PT012
            transaction.track("tree", 0, 1)
            with other.write() as waiting:
                waiting.track("tree", 0, 2)
            transaction.execute("SELECT 1")

        assert stalled.tracked("tree") == 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda url: url.replace("postgresql", "mysql"),
        lambda url: url.replace(PASSWORD, f"{PASSWORD}%zz"),
        lambda url: url.replace(PASSWORD, f"x@{PASSWORD}"),
        lambda url: url.replace(PASSWORD, f"{PASSWORD}/x"),
        lambda url: url.replace(PASSWORD, f"{PASSWORD}-wrong"),
        lambda url: url + "?nonsense=1",
        lambda url: url + "_missing",
    ],
)
def test_no_error_shows_the_password(cluster, damage):
    with pytest.raises((Invalid, StoreRefused)) as error:
        Postgres(damage(cluster.url()))

    assert PASSWORD not in str(error.value)
