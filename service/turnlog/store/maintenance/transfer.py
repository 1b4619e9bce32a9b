"""Moves a store from SQLite to PostgreSQL, row for row. This is `turnlog migrate`."""

from collections.abc import Callable
from contextlib import closing

from turnlog.store.backends.postgres import Postgres, PostgresTransaction
from turnlog.store.backends.sqlite import SQLite
from turnlog.store.database import StoreRefused
from turnlog.store.identity import Identity

TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
COUNTERS = """
    SELECT table_name, column_name FROM information_schema.columns
    WHERE table_schema = 'turnlog' AND is_identity = 'YES'
"""
POSITIONS = "SELECT rowid, originator_id, originator_version FROM entries"
PAGE = 2000

Progress = Callable[[str, int, int], None]


def transfer(source: SQLite, target: Postgres, progress: Progress) -> int:
    """Copy everything in one transaction, and return the number of entries.

    The log's origin moves with it. So the source is marked as moved, and nothing uses it again.
    The mark comes before the target's commit, so that no crash leaves both in use.
    """
    tables = [row[0] for row in source.read(f"{TABLES} ORDER BY rowid")]
    with target.write() as transaction:
        transaction.execute(f"LOCK TABLE {', '.join(tables)}")
        used = {"settings": "settings WHERE name != 'distributed'"}
        if any(transaction.execute(f"SELECT 1 FROM {used.get(t, t)} LIMIT 1") for t in tables):
            raise StoreRefused(
                f"{target.name} has been used already, and was left untouched. "
                "Migrate into a database that no server has started on."
            )
        transaction.allow_entries()
        counts = {table: _copy(source, transaction, table, progress) for table in tables}
        _copy_rows(source, transaction, POSITIONS, "positions", lambda done: None)
        for table, column in transaction.execute(COUNTERS):
            transaction.execute(
                f"SELECT setval(pg_get_serial_sequence(?, ?), max({column})) FROM {table}",
                [table, column],
            )
        transaction.execute(f"ANALYZE positions, {', '.join(tables)}")
        Identity(source).mark_as_moved(target.name)
    return counts["entries"]


def _copy(source: SQLite, transaction: PostgresTransaction, table: str, progress: Progress) -> int:
    [(total,)] = source.read(f"SELECT count(*) FROM {table}")
    columns = ", ".join(name for name in source.columns(table) if name != "rowid")
    sql, stage = f"SELECT {columns} FROM {table}", f"Copying {table}"
    target = f"{table} ({columns})"
    return _copy_rows(source, transaction, sql, target, lambda done: progress(stage, done, total))


def _copy_rows(
    source: SQLite,
    transaction: PostgresTransaction,
    sql: str,
    target: str,
    on_page: Callable[[int], None],
) -> int:
    done = 0
    with closing(source.pages(sql, PAGE)) as pages:
        for page in pages:
            with transaction.connection.cursor().copy(f"COPY {target} FROM STDIN".encode()) as copy:
                for row in page:
                    copy.write_row(row)
            on_page(done := done + len(page))
    return done
