"""The shared database: any number of equal nodes on one PostgreSQL."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from inspect import unwrap
from pathlib import Path
from typing import Any

import psycopg
from eventsourcing.persistence import PersistenceError, StoredEvent
from eventsourcing.postgres import (
    PostgresDatastore,
    PostgresProcessRecorder,
)
from psycopg.rows import tuple_row

from turnlog.store.backends.postgres_pool import Pool
from turnlog.store.database import (
    SCHEMA_VERSION,
    Database,
    Overtaken,
    Row,
    StoreRefused,
    Transaction,
    require_known_schema,
)
from turnlog.store.rows import rows_to_append

SCHEMA = "turnlog"
SCHEMA_LOCK = (int.from_bytes(b"TURN"), 1)
APPEND = f"SELECT lastval() FROM append_entries(%s{', %b' * 19})".encode()
LISTEN_SECONDS = 0.25
QUIET_SECONDS = 10
"""Silence after which the listener checks that its connection is still alive."""


class Postgres(Database):
    shared = True
    position_column = "notification_id"

    def __init__(self, url: str, *, create: bool = True, patient: bool = False) -> None:
        self._pool = Pool(url, patient=patient)
        self.name = self._pool.name
        self._datastore = _Datastore(self._pool)
        self._node = secrets.token_hex(8)
        self._closed = threading.Event()
        try:
            self._require_schema(create)
        except PersistenceError as error:
            cause = " ".join(str(error).split())
            raise StoreRefused(f"{self.name} cannot be opened: {cause}") from None
        self.entries = _EntryRecorder(self._datastore, self._node)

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

    def listen(self, on_news: Callable[[bool], None]) -> None:
        threading.Thread(target=self._listen, args=[on_news], name="listen", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._pool.close()

    def _listen(self, on_news: Callable[[bool], None]) -> None:
        while not self._closed.is_set():
            with suppress(psycopg.Error), closing(self._pool.connect()) as connection:
                connection.execute("LISTEN turnlog_entries")
                on_news(True)
                checked = time.monotonic()
                while not self._closed.is_set():
                    for notice in connection.notifies(timeout=LISTEN_SECONDS):
                        if notice.payload != self._node:
                            on_news(False)
                    if time.monotonic() - checked > QUIET_SECONDS:
                        connection.execute("SELECT 1")
                        checked = time.monotonic()
            self._closed.wait(LISTEN_SECONDS)

    def _require_schema(self, create: bool) -> None:
        if self._has_schema(self.read):
            return
        if not create:
            raise StoreRefused(f"{self.name} holds no turnlog database.")
        with self.write() as transaction:
            # Nodes that start together take turns, and all but the first find the work done.
            transaction.execute("SELECT pg_advisory_xact_lock(?, ?)", SCHEMA_LOCK)
            if self._has_schema(transaction.execute):
                return
            if transaction.execute("SHOW server_encoding") != [("UTF8",)]:
                raise StoreRefused(f"{self.name} must have the encoding UTF8.")
            if not transaction.execute("SELECT 1 FROM pg_namespace WHERE nspname = ?", [SCHEMA]):
                transaction.execute(f"CREATE SCHEMA {SCHEMA}")
            transaction.connection.execute(Path(__file__).with_name("postgres.sql").read_bytes())
            transaction.insert("schema_version", "version", [(SCHEMA_VERSION,)])

    def _has_schema(self, read: Callable[[str, Row], list[Row]]) -> bool:
        tables = read("SELECT tablename FROM pg_tables WHERE schemaname = ?", [SCHEMA])
        if not tables:
            return False
        versions = []
        if ("schema_version",) in tables:
            versions = read(f"SELECT version FROM {SCHEMA}.schema_version", ())
        if len(versions) != 1:
            raise StoreRefused(
                f'The schema "{SCHEMA}" of {self.name} is not turnlog\'s. It was left untouched.'
            )
        require_known_schema(versions[0][0], self.name)
        return True


class PostgresTransaction(Transaction):
    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self.connection = connection

    def execute(self, sql: str, parameters: Row = ()) -> list[Row]:
        cursor = self.connection.cursor(row_factory=tuple_row)
        # The best index for a search depends on its values, so no plan is kept.
        cursor.execute(sql.replace("?", "%s").encode(), parameters, prepare=False)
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
        super().__init__("", "", "", "", "", schema=SCHEMA, originator_id_type="text")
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
