"""The embedded database: one process, a write-ahead log, and an fsync on every commit."""

import sqlite3
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from eventsourcing import persistence
from eventsourcing.persistence import StoredEvent, Tracking
from eventsourcing.sqlite import (
    SQLiteConnection,
    SQLiteConnectionPool,
    SQLiteCursor,
    SQLiteDatastore,
    SQLiteProcessRecorder,
)

from turnlog.store.database import (
    Database,
    Overtaken,
    Row,
    StoreRefused,
    Transaction,
    marks,
)
from turnlog.store.migrations import on_sqlite, steps
from turnlog.store.rows import rows_to_append

OLDEST_SQLITE = (3, 35)
"""The first with RETURNING."""
LOCK_TIMEOUT = 5

PRAGMAS = (
    "synchronous = FULL",
    "fullfsync = ON",  # On macOS a plain fsync leaves the data in the drive's cache.
    "secure_delete = ON",  # ForgetPlayer must not leave the id in a free page.
    "temp_store = MEMORY",
    "cache_size = -16000",
    "wal_autocheckpoint = 8000",
    "journal_size_limit = 67108864",
)


class SQLite(Database):
    shared = False
    position_column = "rowid"

    def __init__(self, path: Path, *, read_only: bool = False, at_rest: bool = False) -> None:
        """A new file gets the latest schema. An older one keeps its own until `upgrade`.

        `at_rest` says that no server has it open. Reading it then changes no file, and adds none.
        """
        _require_recent_sqlite()
        self.path = path.resolve()
        self.name, self.read_only = str(path), read_only
        self._stamp = _stamp(self.path) if at_rest else None
        self._reading_uri = _reading_uri(self.path, at_rest=at_rest)
        self.schema_version = _stored_version(self.path, at_rest=at_rest)
        if not self.schema_version:
            if read_only:
                raise StoreRefused(f"{path} is not a turnlog database.")
            self.upgrade()
        self._datastore = _Datastore(self._reading_uri if read_only else self.path.as_uri())
        self.entries = self._recorder = _EntryRecorder(self._datastore, events_table_name="entries")

    def upgrade(self) -> None:
        try:
            if not self.schema_version:
                self.path.touch(mode=0o600)  # It holds the seeds of running matches.
            with closing(_configured(self.path.as_uri())) as connection:
                connection.execute("PRAGMA journal_mode = WAL")
                on_sqlite.upgrade(connection, self.name)
        except (OSError, sqlite3.Error) as error:
            if self.schema_version:
                raise steps.upgrade_failed(self.name, error) from None
            raise StoreRefused(f"{self.path} cannot be created: {error}.") from None
        self.schema_version = steps.latest_version()

    def read(self, sql: str, parameters: Row = ()) -> list[Row]:
        try:
            with self._datastore.get_connection(commit=False) as connection:
                cursor = connection.cursor()
                cursor.execute(sql, parameters)
                rows: list[Row] = cursor.fetchall()
                return rows
        except sqlite3.Error as error:
            raise persistence.OperationalError(error) from error

    def pages(self, sql: str, size: int) -> Generator[list[Row]]:
        """For a result that may not fit in memory."""
        with self._own_connection() as connection:
            cursor = connection.execute(sql)
            while page := cursor.fetchmany(size):
                yield page

    def copy_to(self, path: Path) -> None:
        """Copy the database as of one instant. Its server carries on meanwhile."""
        path.touch(mode=0o600)
        with (
            self._own_connection() as connection,
            closing(_configured(path.absolute().as_uri())) as copy,
        ):
            connection.backup(copy)

    def require_unchanged(self) -> None:
        """A file at rest is read with no lock, so this comes after the last read."""
        if self._stamp not in (None, _stamp(self.path)):
            raise StoreRefused(
                f"A server wrote to {self.name} while it was being read. Run the command again."
            )

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        with self._datastore.transaction(commit=True) as cursor:
            yield _Transaction(cursor, self._recorder)

    def now(self) -> int:
        return time.time_ns() // 1_000_000

    def scrub(self) -> None:
        with self._datastore.get_connection(commit=True) as connection:
            connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def columns(self, table: str) -> list[str]:
        return [row[0] for row in self.read("SELECT name FROM pragma_table_info(?)", [table])]

    def is_intact(self, table: str) -> bool:
        with self._own_connection() as connection:
            try:
                return ("ok",) in connection.execute(f"PRAGMA integrity_check({table})").fetchall()
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorname.startswith("SQLITE_CORRUPT"):
                    return False
                raise

    def empty(self, tables: Sequence[str]) -> None:
        if all(map(self.is_intact, tables)):
            with self.write() as transaction:
                for table in tables:
                    transaction.execute(f"DELETE FROM {table}")
            return
        try:
            with closing(_configured(self.path.as_uri())) as connection:
                _replace_tables(connection, tables)
        except sqlite3.Error as error:
            raise persistence.OperationalError(error) from error

    def close(self) -> None:
        self._datastore.close()

    @contextmanager
    def _own_connection(self) -> Iterator[sqlite3.Connection]:
        uri = self._reading_uri
        try:
            with closing(sqlite3.connect(uri, timeout=LOCK_TIMEOUT, uri=True)) as connection:
                yield connection
        except sqlite3.Error as error:
            raise persistence.OperationalError(error) from error


class _Datastore(SQLiteDatastore):
    """Writes share one connection, since a commit empties the page cache of every other."""

    def __init__(self, uri: str) -> None:
        super().__init__(uri, originator_id_type="text")
        self.pool = _Readers(db_name=uri, pool_size=8, max_overflow=24)
        self._writer: SQLiteConnection | None = None
        self._writing = threading.Lock()

    def get_connection(self, *, commit: bool) -> Any:
        return self._the_writer() if commit else super().get_connection(commit=False)

    @contextmanager
    def _the_writer(self) -> Iterator[SQLiteConnection]:
        if not self._writing.acquire(timeout=LOCK_TIMEOUT):
            raise persistence.OperationalError("another write is taking too long")
        try:
            if self.pool.closed:
                raise persistence.ConnectionPoolClosedError
            self._writer = self._writer or _connect(self.pool.db_name)
            yield self._writer
        finally:
            self._writing.release()

    def close(self) -> None:
        super().close()
        with self._writing:
            if self._writer is not None:
                self._writer.close()
                self._writer = None


class _Readers(SQLiteConnectionPool):
    def _create_connection(self) -> SQLiteConnection:
        return _connect(self.db_name)


def _configured(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        uri,
        timeout=LOCK_TIMEOUT,
        isolation_level=None,
        check_same_thread=False,
        cached_statements=512,  # Each size of group is a statement of its own.
        uri=True,
    )
    for pragma in PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
    return connection


def _connect(uri: str) -> SQLiteConnection:
    try:
        connection = _configured(uri)
    except sqlite3.Error as error:
        raise persistence.OperationalError(error) from error
    connection.row_factory = sqlite3.Row
    return SQLiteConnection(connection, max_age=None)


class _EntryRecorder(SQLiteProcessRecorder):
    def _insert_events(
        self, c: SQLiteCursor, stored_events: Sequence[StoredEvent], **kwargs: Any
    ) -> range:
        """There is one writer and nothing is deleted, so a group's positions have no gaps."""
        transaction = _Transaction(c, self)
        entries, *others = rows_to_append(stored_events, **kwargs)
        transaction.insert(*entries)
        last: int = c.lastrowid
        for rows in others:
            transaction.insert(*rows)
        return range(last - len(stored_events) + 1, last + 1)

    def track(self, cursor: SQLiteCursor, projection: str, old: int, new: int) -> None:
        if (self._max_tracking_id(projection, cursor) or 0) != old:
            raise Overtaken
        self._insert_tracking(cursor, Tracking(projection, new))


class _Transaction(Transaction):
    insert_verb = "INSERT OR ROLLBACK"
    """To undo one statement alone, SQLite would first copy every page that it changes."""

    def __init__(self, cursor: SQLiteCursor, recorder: _EntryRecorder) -> None:
        self._cursor = cursor
        self._recorder = recorder

    def execute(self, sql: str, parameters: Row = ()) -> list[Row]:
        self._cursor.execute(sql, parameters)
        rows: list[Row] = self._cursor.fetchall()
        return rows

    def track(self, projection: str, old: int, new: int) -> None:
        self._recorder.track(self._cursor, projection, old, new)


def _replace_tables(connection: sqlite3.Connection, tables: Sequence[str]) -> None:
    """DROP would follow the damaged pages, and could free another table's. So the tables are
    struck from the schema and made again, and VACUUM leaves their old pages behind."""
    theirs = f"FROM sqlite_master WHERE tbl_name IN ({marks(tables)})"
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        made = connection.execute(f"SELECT sql {theirs} AND sql NOT NULL ORDER BY rowid", tables)
        statements = [row[0] for row in made]
        connection.execute("PRAGMA writable_schema = ON")
        connection.execute(f"DELETE {theirs}", tables)
        connection.execute("PRAGMA writable_schema = RESET")
        for statement in statements:
            connection.execute(statement)
    connection.execute("PRAGMA temp_store = FILE")
    connection.execute("VACUUM")


def _require_recent_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        found, needed = (
            ".".join(map(str, v)) for v in (sqlite3.sqlite_version_info, OLDEST_SQLITE)
        )
        raise StoreRefused(
            f"This Python has SQLite {found}, and turnlog needs {needed} or newer. "
            "Use a Python with a newer SQLite, or PostgreSQL with --database."
        )


def _stamp(path: Path) -> tuple[int, int]:
    stat = path.stat()
    return stat.st_size, stat.st_mtime_ns


def _reading_uri(path: Path, *, at_rest: bool) -> str:
    """Even with `mode=ro`, SQLite would create a write-ahead log, and rewrite its index."""
    if at_rest and not Path(f"{path}-wal").exists():
        return f"{path.as_uri()}?mode=ro&immutable=1"
    keeps_index = at_rest and Path(f"{path}-shm").exists()
    return f"{path.as_uri()}?mode=ro{'&readonly_shm=1' * keeps_index}"


def _stored_version(path: Path, *, at_rest: bool) -> int:
    """0 if there are no tables yet. It only reads, so a file that is refused stays as it was."""
    if not path.exists() or not path.stat().st_size:
        return 0
    uri = _reading_uri(path, at_rest=at_rest or not Path(f"{path}-wal").exists())
    try:
        with closing(sqlite3.connect(uri, uri=True)) as connection:
            application, version, tables = connection.execute(
                "SELECT *, (SELECT count(*) FROM sqlite_master)"
                " FROM pragma_application_id, pragma_user_version"
            ).fetchone()
    except sqlite3.Error as error:
        raise StoreRefused(f"{path} cannot be opened: {error}.") from None
    if tables and application != on_sqlite.APPLICATION_ID:
        raise StoreRefused(f"{path} is not a turnlog database. It was left untouched.")
    steps.require_known_schema(version, str(path))
    return int(version) if tables else 0
