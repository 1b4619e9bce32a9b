"""The embedded database: one process, a write-ahead log, and an fsync on every commit."""

import sqlite3
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from eventsourcing.persistence import OperationalError

from turnlog.store.database import (
    Database,
    Row,
    Rows,
    StoreRefused,
    Transaction,
    marks,
    persistence_errors,
)
from turnlog.store.migrations import on_sqlite, steps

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
    log_order = (
        "(SELECT rowid AS position, originator_id, originator_version FROM entries) AS log_order"
    )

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
        self._uri = self._reading_uri if read_only else self.path.as_uri()
        self._idle_readers: deque[sqlite3.Connection] = deque()
        self._writer: sqlite3.Connection | None = None
        """Writes share one connection, since a commit empties the page cache of every other."""
        self._writing = threading.Lock()
        self._is_closed = False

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
        with persistence_errors(sqlite3):
            try:
                connection = self._idle_readers.pop()
            except IndexError:
                connection = self._connect()
            try:
                return connection.execute(sql, parameters).fetchall()
            finally:
                self._idle_readers.append(connection)
                if self._is_closed:
                    self._close_readers()

    def append(self, tables: Sequence[Rows]) -> int:
        entries, *others = tables
        with self.write() as transaction:
            transaction.insert(*entries)
            last = transaction.cursor.lastrowid
            for rows in others:
                transaction.insert(*rows)
        assert last is not None
        return last

    def in_order(self, columns: str, after: int, until: int, limit: int) -> list[Row]:
        sql = f"SELECT {columns}, rowid FROM entries WHERE rowid > ? AND rowid <= ? ORDER BY rowid"
        return self.read(f"{sql} LIMIT ?", [after, until, limit])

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
    def write(self) -> Iterator["_Transaction"]:
        with self._the_writer() as connection, connection:
            yield _Transaction(connection.execute("BEGIN"))

    def now(self) -> int:
        return time.time_ns() // 1_000_000

    def scrub(self) -> None:
        with self._the_writer() as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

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
        with persistence_errors(sqlite3), closing(_configured(self.path.as_uri())) as connection:
            _replace_tables(connection, tables)

    def close(self) -> None:
        self._is_closed = True
        self._close_readers()
        with self._writing:
            if self._writer is not None:
                self._writer.close()
                self._writer = None

    def _close_readers(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle_readers.pop().close()

    def _connect(self) -> sqlite3.Connection:
        if self._is_closed:
            raise OperationalError("the database is closed")
        return _configured(self._uri)

    @contextmanager
    def _the_writer(self) -> Iterator[sqlite3.Connection]:
        if not self._writing.acquire(timeout=LOCK_TIMEOUT):
            raise OperationalError("another write is taking too long")
        try:
            with persistence_errors(sqlite3):
                self._writer = self._writer or self._connect()
                yield self._writer
        finally:
            self._writing.release()

    @contextmanager
    def _own_connection(self) -> Iterator[sqlite3.Connection]:
        with (
            persistence_errors(sqlite3),
            closing(sqlite3.connect(self._reading_uri, timeout=LOCK_TIMEOUT, uri=True)) as own,
        ):
            yield own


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


class _Transaction(Transaction):
    insert_verb = "INSERT OR ROLLBACK"
    """To undo one statement alone, SQLite would first copy every page that it changes."""

    def __init__(self, cursor: sqlite3.Cursor) -> None:
        self.cursor = cursor

    def execute(self, sql: str, parameters: Row = ()) -> list[Row]:
        return self.cursor.execute(sql, parameters).fetchall()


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
