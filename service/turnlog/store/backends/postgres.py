"""The shared database: any number of equal nodes on one PostgreSQL."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from inspect import unwrap
from typing import Any

import psycopg
import structlog
from eventsourcing.persistence import PersistenceError, StoredEvent
from eventsourcing.postgres import (
    PostgresDatastore,
    PostgresProcessRecorder,
)
from psycopg.rows import tuple_row

from turnlog.store.backends.postgres_pool import Connection, Pool
from turnlog.store.database import (
    Database,
    Overtaken,
    Row,
    StoreRefused,
    Transaction,
)
from turnlog.store.migrations import on_postgres, steps
from turnlog.store.rows import rows_to_append

APPEND = f"SELECT lastval() FROM append_entries(%s{', %b' * 19})".encode()
UPGRADE_SECONDS = 3600
LISTEN_SECONDS = 0.25
QUIET_SECONDS = 10
"""Silence after which the listener checks that its connection is still alive."""
INDEX_WALKS = """
    SELECT format(
        'SELECT count(*) FROM (SELECT FROM %s WHERE %s ORDER BY %s) AS walked',
        indrelid::regclass,
        coalesce(pg_get_expr(indpred, indrelid), 'true'),
        (SELECT string_agg(pg_get_indexdef(indexrelid, n, true), ', ' ORDER BY n)
            FROM generate_series(1, indnkeyatts) AS n)
    ) FROM pg_index WHERE indrelid = ?::regclass
"""
"""For each index of a table, a query that reads all of it."""

logger = structlog.get_logger()


class Postgres(Database):
    shared = True
    position_column = "notification_id"

    def __init__(
        self, url: str, *, create: bool = True, patient: bool = False, read_only: bool = False
    ) -> None:
        """A new database gets the latest schema. An older one keeps its own until `upgrade`."""
        self._pool = Pool(url, patient=patient, read_only=read_only)
        self.name, self.read_only = self._pool.name, read_only
        self._datastore = _Datastore(self._pool)
        self._node = secrets.token_hex(8)
        self._closed = threading.Event()
        try:
            with self._datastore.get_connection() as connection:
                self.schema_version = on_postgres.stored_version(connection, self.name)
        except PersistenceError as error:
            cause = " ".join(str(error).split())
            if "SSL was required" in cause:
                cause += ". To send seeds without TLS, add ?sslmode=disable to the URL."
            raise StoreRefused(f"{self.name} cannot be opened: {cause}") from None
        if not self.schema_version:
            if not create:
                raise StoreRefused(f"{self.name} holds no turnlog database.")
            self.upgrade()
        self.entries = _EntryRecorder(self._datastore, self._node)

    def upgrade(self) -> None:
        try:
            with closing(self._pool.connect()) as connection:
                connection.patience = UPGRADE_SECONDS
                on_postgres.upgrade(connection, self.name)
        except psycopg.Error as error:
            raise steps.upgrade_failed(self.name, error) from None
        self.schema_version = steps.latest_version()

    def read(self, sql: str, parameters: Row = ()) -> list[Row]:
        with self._datastore.get_connection() as connection:
            return PostgresTransaction(connection).execute(sql, parameters)

    def walk(self, sql: str, parameters: Row = ()) -> list[Row]:
        with self.write() as transaction:
            transaction.execute("SET LOCAL enable_sort = off")
            return transaction.execute(sql, parameters)

    def change(self, sql: str, parameters: Row = ()) -> list[Row]:
        return self.read(sql, parameters)

    @contextmanager
    def write(self) -> Iterator["PostgresTransaction"]:
        with self._datastore.get_connection() as connection, connection.transaction():
            yield PostgresTransaction(connection)

    def now(self) -> int:
        return int(self.read("SELECT extract(epoch FROM clock_timestamp()) * 1000")[0][0])

    def scrub(self) -> None:
        """Autovacuum frees deleted rows. Nothing short of rewriting a table overwrites them."""

    def columns(self, table: str) -> list[str]:
        sql = "SELECT attname FROM pg_attribute WHERE attrelid = ?::regclass AND attnum > 0"
        return [row[0] for row in self.read(sql, [table])]

    def is_intact(self, table: str) -> bool:
        with self._datastore.get_connection() as connection:
            try:
                with connection.transaction():
                    transaction = PostgresTransaction(connection)
                    transaction.execute("SET LOCAL enable_sort = off")
                    for [walk] in transaction.execute(INDEX_WALKS, [table]):
                        transaction.execute(walk)
            except psycopg.InternalError:
                return False
        return True

    def empty(self, tables: Sequence[str]) -> None:
        """TRUNCATE gives the tables and their indexes new files, and never reads the old ones."""
        self.change(f"TRUNCATE {', '.join(tables)}")

    def listen(self, on_news: Callable[[bool], None]) -> None:
        threading.Thread(target=self._listen, args=[on_news], name="listen", daemon=True).start()

    def when_superseded(self, callback: Callable[[], None]) -> None:
        self._pool.on_superseded = callback

    def close(self) -> None:
        self._closed.set()
        self._pool.close()

    def _listen(self, on_news: Callable[[bool], None]) -> None:
        """It logs the first failure of a run. The nodes poll meanwhile, so news is only late."""
        is_failing = False
        while not self._closed.is_set():
            try:
                with closing(self._pool.connect()) as connection:
                    connection.execute("LISTEN turnlog_entries")
                    is_failing = False
                    on_news(True)
                    self._pass_on_news(connection, on_news)
            except psycopg.Error as error:
                if not is_failing and not self._closed.is_set():
                    logger.error("listening_failed", error=str(error).partition("\n")[0])
                is_failing = True
            self._closed.wait(LISTEN_SECONDS)

    def _pass_on_news(self, connection: Connection, on_news: Callable[[bool], None]) -> None:
        checked = time.monotonic()
        while not self._closed.is_set() and self._pool.is_current(connection):
            for notice in connection.notifies(timeout=LISTEN_SECONDS):
                if notice.payload != self._node:
                    on_news(False)
            if time.monotonic() - checked > QUIET_SECONDS:
                connection.execute("SELECT 1")
                checked = time.monotonic()


class PostgresTransaction(Transaction):
    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self.connection = connection

    def execute(self, sql: str, parameters: Row = ()) -> list[Row]:
        # An ordinary cursor parses the SQL in Python, and a projection's has thousands of marks.
        cursor = psycopg.RawCursor(self.connection, row_factory=tuple_row)
        numbered = sql.replace("%", "%%").replace("?", "$%d") % tuple(range(1, len(parameters) + 1))
        # The best index for a search depends on its values, so no plan is kept.
        cursor.execute(numbered.encode(), parameters, prepare=False)
        return list(cursor.fetchall()) if cursor.rownumber is not None else []

    def track(self, projection: str, old: int, new: int) -> None:
        if old:
            sql = "UPDATE tracking SET notification_id = ? WHERE application_name = ?"
            moved = self.execute(
                f"{sql} AND notification_id = ? RETURNING 1", [new, projection, old]
            )
        else:
            sql = "INSERT INTO tracking VALUES (?, ?) ON CONFLICT DO NOTHING RETURNING 1"
            moved = self.execute(sql, [projection, new])
        if not moved:
            raise Overtaken


class _Datastore(PostgresDatastore):
    def __init__(self, pool: Any) -> None:
        super().__init__("", "", "", "", "", schema=on_postgres.SCHEMA, originator_id_type="text")
        self.pool = pool

    def register_type_adapters(self) -> None:
        """Only the library's own inserts need its composite type."""


# The library retries each call for two seconds. A caller is better served by a quick UNAVAILABLE.
class _EntryRecorder(PostgresProcessRecorder):
    select_events = unwrap(PostgresProcessRecorder.select_events)
    select_notifications = unwrap(PostgresProcessRecorder.select_notifications)
    max_notification_id = unwrap(PostgresProcessRecorder.max_notification_id)
    max_tracking_id = unwrap(PostgresProcessRecorder.max_tracking_id)

    def __init__(self, datastore: PostgresDatastore, node: str) -> None:
        super().__init__(datastore, events_table_name="entries", tracking_table_name="tracking")
        self._node = node

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> range:
        """Writers take turns, so a group's positions have no gaps."""
        arrays = [
            [row[column] for row in rows]
            for _, columns, rows in rows_to_append(stored_events, **kwargs)
            for column in range(columns.count(",") + 1)
        ]
        with self.datastore.get_connection() as connection:
            [row] = connection.execute(APPEND, [self._node, *arrays], prepare=True).fetchall()
        return range(row["lastval"] - len(stored_events) + 1, row["lastval"] + 1)
