"""What holds for every step in store/migrations. A new pair of files is covered unasked."""

import re
import sqlite3
from contextlib import closing

import psycopg
import pytest

from tests.support.later_schema import ONE_MORE, with_steps
from tests.support.schemas import definition, facts, query
from turnlog.store.backends.opening import open_database
from turnlog.store.migrations import steps
from turnlog.store.migrations.on_sqlite import statements_in

ONLY_IN_SQLITE = {
    # The library reads an entry's position from the rowid.
    "entries.rowid integer not null",
    "entries key rowid",
    # A last column spares SQLite a visit to the row when it filters a page.
    "INDEX listing_by_time ON listing create_time, match_id, update_time",
    "INDEX listing_by_game ON listing game, create_time, match_id, status",
    "INDEX listing_by_status ON listing status, create_time, match_id, game",
    "refusals key id",
}
SEQUENCERS = ("queue", "positions", "log_order")
"""SQLite has one writer, and needs none of these."""
ONLY_IN_POSTGRES = {
    "entries.notification_id integer",
    "entries key notification_id",
    "INDEX listing_by_time ON listing create_time, match_id",
    "INDEX listing_by_game ON listing game, create_time, match_id",
    "INDEX listing_by_status ON listing status, create_time, match_id",
    # SQLite keeps the version in the file's header.
    "schema_version.version integer not null",
    "schema_version key version",
    # On Citus a key must name the match. SQLite numbers rows only by a key of one column.
    "refusals key match_id, id",
}
LOG_TABLES = ("entries", "requests")
"""They grow with every move, so a step that read them would hold writers up for too long."""


@pytest.fixture(params=["the product's steps", "one more"])
def any_steps(request, monkeypatch, tmp_path):
    if request.param == "one more":
        monkeypatch.setattr(steps, "FOLDER", with_steps(tmp_path / "steps", ONE_MORE))


def made(url, path):
    open_database(url, path).close()
    return url or path


def test_each_step_is_a_pair_of_files_and_no_number_is_skipped():
    sqlite, postgres = (
        sorted(path.name for path in (steps.FOLDER / dialect).iterdir())
        for dialect in ("sqlite", "postgres")
    )

    assert sqlite == postgres
    assert [name[:5] for name in sqlite] == [f"{n + 1:04}_" for n in range(len(sqlite))]


def test_no_step_ends_the_transaction_that_makes_it_atomic():
    ending = re.compile(r"^\s*(COMMIT|ROLLBACK)\b", re.IGNORECASE | re.MULTILINE)

    assert [path for path in steps.FOLDER.rglob("*.sql") if ending.search(path.read_text())] == []


def test_the_two_schemas_differ_only_on_purpose(any_steps, cluster, tmp_path):
    sqlite = facts(made("", tmp_path / "new.db"))
    postgres = facts(made(cluster.new_database(), None))

    assert sqlite - postgres == ONLY_IN_SQLITE
    assert {f for f in postgres - sqlite if not f.startswith(SEQUENCERS)} == ONLY_IN_POSTGRES
    assert {"requests.fingerprint blob", "requests key match_id, request_key"} <= sqlite


def test_an_upgraded_schema_equals_a_new_one(any_steps, old_store, request, tmp_path):
    new_url = request.getfixturevalue("cluster").new_database() if old_store.database else ""

    upgraded = made(old_store.database, old_store.data / "turnlog.db")

    assert definition(upgraded) == definition(made(new_url, tmp_path / "new.db"))


def log_tables_touched(store):
    """Runs the steps that the store lacks, and takes them back."""
    if store.database:
        work = """
            SELECT relname, pg_relation_filenode(relid), seq_scan, idx_scan,
                n_tup_ins + n_tup_upd + n_tup_del
            FROM pg_stat_xact_user_tables WHERE relname = ANY(%s)"""
        with psycopg.connect(store.database, options="-c search_path=turnlog") as connection:
            before = set(connection.execute(work, [list(LOG_TABLES)]))
            for step in steps.steps_after(1, "postgres"):
                connection.execute(step.encode())
            after = set(connection.execute(work, [list(LOG_TABLES)]))
            connection.rollback()
        return {row[0] for row in after - before}

    touched = set()
    uses = {getattr(sqlite3, f"SQLITE_{use}") for use in ("READ", "INSERT", "UPDATE", "DELETE")}

    def note(action, first, second, *_):
        if action in uses or action == sqlite3.SQLITE_CREATE_INDEX:
            touched.add(first if action in uses else second)
        return sqlite3.SQLITE_OK

    with closing(sqlite3.connect(store.data / "turnlog.db", isolation_level=None)) as connection:
        connection.execute("BEGIN")
        connection.set_authorizer(note)
        for step in steps.steps_after(1, "sqlite"):
            for statement in statements_in(step):
                connection.execute(statement)
    return touched & set(LOG_TABLES)


def test_no_step_scans_or_rewrites_the_log(any_steps, old_store):
    assert log_tables_touched(old_store) == set()


@pytest.mark.parametrize(
    ("sql", "table"),
    [
        ("CREATE INDEX by_hash ON entries (hash)", "entries"),
        ("CREATE TABLE sizes AS SELECT count(*) FROM entries", "entries"),
        ("UPDATE requests SET personal = 0", "requests"),
    ],
)
def test_a_step_that_scans_the_log_is_noticed(sql, table, old_store, monkeypatch, tmp_path):
    step = {"sqlite": sql, "postgres": sql}
    monkeypatch.setattr(steps, "FOLDER", with_steps(tmp_path / "steps", step))

    assert log_tables_touched(old_store) == {table}


def test_moving_to_postgresql_takes_every_table_along(any_steps, old_sqlite, cluster, turnlog):
    url, path = cluster.new_database(), old_sqlite.data / "turnlog.db"
    tables = {fact.partition(" key ")[0] for fact in facts(made("", path)) if " key " in fact}
    sizes = {table: query(path, f"SELECT count(*) FROM {table}") for table in tables}

    assert turnlog("migrate", "--data", old_sqlite.data, "--database", url).code == 0

    assert {table: query(url, f"SELECT count(*) FROM {table}") for table in tables} == sizes
