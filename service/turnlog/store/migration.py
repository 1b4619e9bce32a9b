"""Moves a store from SQLite to PostgreSQL, row for row."""

from collections.abc import Callable
from contextlib import closing

from turnlog.store.backends.postgres import Postgres, PostgresTransaction
from turnlog.store.backends.sqlite import SQLite
from turnlog.store.database import StoreRefused
from turnlog.store.identity import Identity

TABLES = (
    "entries", "seeds", "requests", "texts", "settings", "signing_keys", "revoked_tokens",
    "outages", "refusals", "snapshots", "tracking", "listing", "tree_tiles",
)  # fmt: skip
COUNTERS = {"entries": "notification_id", "refusals": "id"}
PAGE = 2000

Progress = Callable[[str, int, int], None]


def migrate(source: SQLite, target: Postgres, progress: Progress) -> int:
    """Copy everything in one transaction, and return the number of entries.

    The log's origin moves with it. So the source is marked as a copy: a server that is started
    on it by mistake cannot sign a checkpoint that contradicts the target's.
    """
    with target.write() as transaction:
        transaction.execute(f"LOCK TABLE {', '.join(TABLES)}")
        if any(transaction.execute(f"SELECT 1 FROM {table} LIMIT 1") for table in TABLES):
            raise StoreRefused(
                f"{target.name} has been used already, and was left untouched. "
                "Migrate into a database that no server has started on."
            )
        counts = {table: _copy(source, transaction, table, progress) for table in TABLES}
        for table, column in COUNTERS.items():
            transaction.execute(
                f"SELECT setval(pg_get_serial_sequence(?, ?), max({column})) FROM {table}",
                [table, column],
            )
        transaction.execute(f"ANALYZE {', '.join(TABLES)}")
    Identity(source).mark_as_copy()
    return counts["entries"]


def _copy(source: SQLite, transaction: PostgresTransaction, table: str, progress: Progress) -> int:
    [(total,)] = source.read(f"SELECT count(*) FROM {table}")
    names = [row[0] for row in source.read("SELECT name FROM pragma_table_info(?)", [table])]
    columns = ", ".join(COUNTERS[table] if name == "rowid" else name for name in names)
    order, done = " ORDER BY rowid" if table == "entries" else "", 0
    with closing(source.pages(f"SELECT * FROM {table}{order}", PAGE)) as pages:
        for page in pages:
            statement = f"COPY {table} ({columns}) FROM STDIN".encode()
            with transaction.connection.cursor().copy(statement) as copy:
                for row in page:
                    copy.write_row(row)
            done += len(page)
            progress(f"Copying {table}", done, total)
    return done
