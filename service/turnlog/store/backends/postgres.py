"""The shared database: any number of equal nodes on one PostgreSQL."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

import psycopg
import structlog
from eventsourcing.persistence import PersistenceError

from turnlog.store.backends.postgres_pool import Connection, Pool
from turnlog.store.database import Database, Row, Rows, StoreRefused, Transaction
from turnlog.store.migrations import on_postgres, steps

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
        self._node = secrets.token_hex(8)
        self._closed = threading.Event()
        try:
            with self._pool.connection() as connection:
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

    def upgrade(self) -> None:
        try:
            with closing(self._pool.connect()) as connection:
                connection.patience = UPGRADE_SECONDS
                on_postgres.upgrade(connection, self.name)
        except psycopg.Error as error:
            raise steps.upgrade_failed(self.name, error) from None
        self.schema_version = steps.latest_version()

    def read(self, sql: str, parameters: Row = ()) -> list[Row]:
        with self._pool.connection() as connection:
            return PostgresTransaction(connection).execute(sql, parameters)

    def read_often(self, sql: str, parameters: Row = ()) -> list[Row]:
        with self._pool.connection() as connection:
            return PostgresTransaction(connection).execute(sql, parameters, keep_plan=True)

    def append(self, tables: Sequence[Rows]) -> int:
        arrays = [
            [row[column] for row in rows]
            for _, columns, rows in tables
            for column in range(columns.count(",") + 1)
        ]
        with self._pool.connection() as connection:
            [[last]] = connection.execute(APPEND, [self._node, *arrays], prepare=True).fetchall()
        return int(last)

    def walk(self, sql: str, parameters: Row = ()) -> list[Row]:
        with self.write() as transaction:
            transaction.execute("SET LOCAL enable_sort = off")
            return transaction.execute(sql, parameters)

    def change(self, sql: str, parameters: Row = ()) -> list[Row]:
        return self.read(sql, parameters)

    @contextmanager
    def write(self) -> Iterator["PostgresTransaction"]:
        with self._pool.connection() as connection, connection.transaction():
            yield PostgresTransaction(connection)

    def now(self) -> int:
        return int(self.read("SELECT extract(epoch FROM clock_timestamp()) * 1000")[0][0])

    def scrub(self) -> None:
        """Autovacuum frees deleted rows. Nothing short of rewriting a table overwrites them."""

    def columns(self, table: str) -> list[str]:
        sql = "SELECT attname FROM pg_attribute WHERE attrelid = ?::regclass AND attnum > 0"
        return [row[0] for row in self.read(sql, [table])]

    def is_intact(self, table: str) -> bool:
        with self._pool.connection() as connection:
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

    def execute(self, sql: str, parameters: Row = (), *, keep_plan: bool = False) -> list[Row]:
        # An ordinary cursor parses the SQL in Python, and a projection's has thousands of marks.
        cursor = psycopg.RawCursor(self.connection)
        numbered = sql.replace("%", "%%").replace("?", "$%d") % tuple(range(1, len(parameters) + 1))
        cursor.execute(numbered.encode(), parameters, prepare=keep_plan)
        return list(cursor.fetchall()) if cursor.rownumber is not None else []
