"""What the store needs from a database. All SQL above this layer is portable, with `?` marks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from types import ModuleType
from typing import Any, NamedTuple

from eventsourcing.persistence import IntegrityError, OperationalError

MAX_PARAMETERS = 30_000

Row = Sequence[Any]


class Rows(NamedTuple):
    table: str
    columns: str
    rows: Sequence[Row]


class StoreRefused(Exception):
    """The database must not be used as it is. The message tells the operator why."""


class Overtaken(Exception):
    """Another follower has moved a projection on, so this pass is dropped."""


def marks(values: Sequence[object]) -> str:
    return ",".join("?" * len(values))


@contextmanager
def persistence_errors(driver: ModuleType) -> Iterator[None]:
    """Raise a DB-API driver's errors as the eventsourcing library's."""
    try:
        yield
    except driver.IntegrityError as error:
        raise IntegrityError(str(error)) from error
    except driver.Error as error:
        raise OperationalError(str(error)) from error


class Transaction(ABC):
    insert_verb = "INSERT"

    @abstractmethod
    def execute(self, sql: str, parameters: Row = ()) -> list[Row]: ...

    def allow_entries(self) -> None:  # noqa: B027
        """Let it insert entries other than by `Database.append`. They get no positions."""

    def track(self, projection: str, old: int, new: int) -> None:
        """Record that a projection has reached `new`. Raises Overtaken unless it was at `old`."""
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

    def insert(self, table: str, columns: str, rows: Sequence[Row], on_conflict: str = "") -> None:
        """One statement for many rows: each statement gives up the GIL, and waits to regain it."""
        if not rows:
            return
        row_marks, size = f"({marks(rows[0])})", MAX_PARAMETERS // len(rows[0])
        for start in range(0, len(rows), size):
            chunk = rows[start : start + size]
            values = ",".join([row_marks] * len(chunk))
            flat = [value for row in chunk for value in row]
            target = f"{self.insert_verb} INTO {table} ({columns})"
            self.execute(f"{target} VALUES {values} {on_conflict}", flat)

    def upsert(
        self, table: str, key: str, others: str, rows: Sequence[Row], only: str = ""
    ) -> None:
        """With `only`, an existing row gets just those columns, which spares other indexes."""
        changes = ", ".join(f"{name} = excluded.{name}" for name in (only or others).split(", "))
        self.insert(table, f"{key}, {others}", rows, f"ON CONFLICT ({key}) DO UPDATE SET {changes}")


class Database(ABC):
    """Failures surface as eventsourcing's PersistenceError and its subclasses."""

    name: str
    """For messages and logs. It holds no password."""
    shared: bool
    """Whether other nodes may write to it."""
    read_only: bool
    schema_version: int
    """Below the latest only if it was opened without an upgrade."""
    interruptions = 0
    """Rises whenever a connection is lost, after which the database may be another one."""

    @property
    @abstractmethod
    def log_order(self) -> str:
        """What to select from for each entry's `position`, `originator_id` and
        `originator_version`. A row whose position is NULL says nothing."""

    @abstractmethod
    def upgrade(self) -> None:
        """Run the schema steps that the database lacks: all of them, or none."""

    @abstractmethod
    def read(self, sql: str, parameters: Row = ()) -> list[Row]: ...

    @abstractmethod
    def append(self, tables: Sequence[Rows]) -> int | None:
        """Commit all of `rows_to_append`. Returns the last entry's position, or None if the
        entries have yet to get theirs from `sequence`."""

    @abstractmethod
    def in_order(self, columns: str, after: int, until: int, limit: int) -> list[Row]:
        """These columns of the entries in a range of positions, and then the position."""

    @abstractmethod
    def write(self) -> AbstractContextManager[Transaction]: ...

    @abstractmethod
    def now(self) -> int:
        """The time, in milliseconds, that all nodes of this database go by."""

    @abstractmethod
    def scrub(self) -> None:
        """Remove what can be removed of deleted rows from the database's own files."""

    @abstractmethod
    def columns(self, table: str) -> list[str]:
        """An older schema may have fewer."""

    @abstractmethod
    def is_intact(self, table: str) -> bool:
        """Whether the pages of a table and of its indexes can be read."""

    @abstractmethod
    def empty(self, tables: Sequence[str]) -> None:
        """Empty these tables together, even if their pages or indexes are damaged."""

    @abstractmethod
    def close(self) -> None: ...

    def read_often(self, sql: str, parameters: Row = ()) -> list[Row]:
        """For a query whose best plan is the same for all values, and so can be kept."""
        return self.read(sql, parameters)

    def walk(self, sql: str, parameters: Row = ()) -> list[Row]:
        """Read a page in the order of an index, and never by sorting all the rows that match."""
        return self.read(sql, parameters)

    def change(self, sql: str, parameters: Row = ()) -> list[Row]:
        """Commit one statement, without holding a lock while the database waits for this node."""
        with self.write() as transaction:
            return transaction.execute(sql, parameters)

    def sequence(self) -> None:  # noqa: B027
        """Give positions to all that was committed before the call."""

    def news(self, after: int) -> list[Row]:
        """The position, match and seq of the entries after a position. Those that are in the queue
        come too, with None for a position."""
        return []

    def forget_positions(self, transaction: Transaction, match_id: str, until: int) -> None:  # noqa: B027
        """For a match's entries up to a seq, which the transaction removes."""

    @contextmanager
    def turn(self, work: str) -> Iterator[bool]:
        """Whether no other node is at this work. It saves effort, and guards nothing."""
        yield True

    def when_superseded(self, callback: Callable[[], None]) -> None:  # noqa: B027
        """Call back, from any thread, when a write fails because the schema has been upgraded."""

    def tracked(self, projection: str) -> int:
        """The position in the log that a projection has reached."""
        sql = "SELECT notification_id FROM tracking WHERE application_name = ?"
        return next((int(row[0]) for row in self.read_often(sql, [projection])), 0)

    def setting(self, name: str) -> str | None:
        rows = self.read("SELECT value FROM settings WHERE name = ?", [name])
        return str(rows[0][0]) if rows else None

    def settings(self, prefix: str) -> dict[str, str]:
        """Those whose names have a prefix, by the rest of the name."""
        rows = self.read("SELECT name, value FROM settings ORDER BY name")
        return {name.removeprefix(prefix): value for name, value in rows if name.startswith(prefix)}
