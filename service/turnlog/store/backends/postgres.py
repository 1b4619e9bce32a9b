"""The shared database: any number of equal nodes on one PostgreSQL."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from zlib import crc32

import psycopg
from eventsourcing.persistence import IntegrityError, OperationalError, PersistenceError

from turnlog.store.backends.postgres_pool import Connection, Pool
from turnlog.store.database import Database, Row, Rows, StoreRefused, Transaction
from turnlog.store.migrations import on_postgres, steps

WITH_SEQUENCER = 4
"""The first schema version that has one."""
APPEND = f"SELECT append_entries({', '.join('?' * 19)})"
UPGRADE_SECONDS = 3600
SEQUENCE_SECONDS = 5
NEWS = """
    (SELECT * FROM log_order WHERE position > ? ORDER BY position LIMIT 100000)
    UNION ALL SELECT NULL, unnest(match_ids), unnest(seqs) FROM queue
    WHERE number > (SELECT last_value - 10000 FROM queue_number_seq)
"""
"""The bound keeps it off the queue's dead rows, of which a long pg_dump preserves millions."""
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


class Postgres(Database):
    shared = True

    def __init__(
        self, url: str, *, create: bool = True, patient: bool = False, read_only: bool = False
    ) -> None:
        """A new database gets the latest schema. An older one keeps its own until `upgrade`."""
        self._pool = Pool(url, patient=patient, read_only=read_only)
        self.name, self.read_only = self._pool.name, read_only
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
                on_postgres.upgrade(connection, self.name, connection.local_settings)
        except psycopg.Error as error:
            raise steps.upgrade_failed(self.name, error) from None
        self.schema_version = steps.latest_version()

    @property
    def interruptions(self) -> int:  # type: ignore[override]
        return self._pool.interruptions

    @property
    def log_order(self) -> str:
        if self.schema_version >= WITH_SEQUENCER:
            return "log_order"
        columns = "notification_id AS position, originator_id, originator_version"
        return f"(SELECT {columns} FROM entries) AS log_order"

    def read(self, sql: str, parameters: Row = ()) -> list[Row]:
        with self._pool.connection() as connection:
            return connection.run(sql, parameters)

    def read_often(self, sql: str, parameters: Row = ()) -> list[Row]:
        with self._pool.connection() as connection:
            return connection.run(sql, parameters, keep_plan=True)

    def append(self, tables: Sequence[Rows]) -> None:
        arrays = [
            [row[column] for row in rows]
            for _, columns, rows in tables
            for column in range(columns.count(",") + 1)
        ]
        with self._pool.connection() as connection:
            commit = partial(connection.run, APPEND, arrays, keep_plan=True, binary=True)
            try:
                with suppress(psycopg.errors.DeadlockDetected):  # Citus writes shards in any order.
                    commit()
                    return
                commit()
            except psycopg.errors.InternalError_ as error:
                # Citus reports a worker's duplicate key so. The log then looks for the conflict.
                raise IntegrityError(str(error)) from error

    def sequence(self) -> None:
        if self.read_only or self.schema_version < WITH_SEQUENCER:
            return
        deadline = time.monotonic() + SEQUENCE_SECONDS
        while not self.read_often("SELECT sequence_entries()")[0][0]:
            if time.monotonic() > deadline:
                raise OperationalError("the queue holds commits that cannot be sequenced yet")
            time.sleep(0.005)

    def in_order(self, columns: str, after: int, until: int, limit: int) -> list[Row]:
        return self.read(
            f"WITH page AS MATERIALIZED (SELECT * FROM {self.log_order}"
            " WHERE position > ? AND position <= ? ORDER BY position LIMIT ?)"
            f" SELECT {columns}, position FROM page"
            " JOIN entries USING (originator_id, originator_version) ORDER BY position",
            [after, until, limit],
        )

    def news(self, after: int) -> list[Row]:
        return self.read_often(NEWS, [after]) if self.schema_version >= WITH_SEQUENCER else []

    def forget_positions(self, transaction: Transaction, match_id: str, until: int) -> None:
        sql = "DELETE FROM positions WHERE originator_id = ? AND originator_version <= ?"
        transaction.execute(sql, [match_id, until])

    @contextmanager
    def turn(self, work: str) -> Iterator[bool]:
        """The lock is held by a transaction, which ends if the node is paused for long."""
        with self._pool.connection() as connection:
            try:
                connection.execute("BEGIN")
                sql = (
                    "SELECT pg_try_advisory_xact_lock(?::bigint),"
                    " set_config('idle_in_transaction_session_timeout', '30s', true)"
                )
                yield connection.run(sql, [crc32(work.encode())], keep_plan=True)[0][0]
            finally:
                with suppress(psycopg.Error):
                    connection.execute("ROLLBACK")

    def walk(self, sql: str, parameters: Row = ()) -> list[Row]:
        with self.write() as transaction:
            transaction.execute("SET LOCAL enable_sort = off")
            return transaction.execute(sql, parameters)

    def change(self, sql: str, parameters: Row = ()) -> list[Row]:
        return self.read(sql, parameters)

    @contextmanager
    def write(self) -> Iterator["PostgresTransaction"]:
        with self._pool.connection() as connection, connection.begun():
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
                with connection.begun():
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

    def when_superseded(self, callback: Callable[[], None]) -> None:
        self._pool.on_superseded = callback

    def close(self) -> None:
        self._pool.close()


class PostgresTransaction(Transaction):
    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def execute(self, sql: str, parameters: Row = ()) -> list[Row]:
        return self.connection.run(sql, parameters)

    def allow_entries(self) -> None:
        self.execute("SET LOCAL turnlog.appending = on")
