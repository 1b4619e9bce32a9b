"""Connections to PostgreSQL that fail quickly and come back at once.

The usual pool connects in the background and backs off, so callers wait out its timeout while
the database is down, and for some time after it is back. This one connects in the caller's
thread, so it holds at most one or two connections for each of the node's threads.
"""

import os
import selectors
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import zip_longest
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus
from psycopg.rows import TupleRow

from turnlog.common.folder import is_loopback
from turnlog.engine import Invalid
from turnlog.store.database import Row, persistence_errors
from turnlog.store.migrations.steps import latest_version

T = TypeVar("T")

STATEMENT_SECONDS = 5
CONNECTION_DEFAULTS = {
    "application_name": "turnlog",
    "connect_timeout": 2,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
}
SETTINGS = """
    SET {scope} search_path = turnlog;
    SET {scope} statement_timeout = '{seconds}s';
    SET {scope} lock_timeout = '4s';
    SET {scope} idle_in_transaction_session_timeout = '{idle_seconds}s';
    SET {scope} enable_seqscan = off;
    SET {scope} jit = off;
    SET {scope} turnlog.schema_version = {schema_version};
    SELECT set_config(
        'synchronous_commit', CASE WHEN level IN ('off', 'local') THEN 'on' ELSE level END,
        '{scope}' = 'LOCAL'
    ) FROM current_setting('synchronous_commit') AS level;
"""
"""Every query has an index, and a plan made while a table was small must not go on scanning it.
`synchronous_commit` is set even when it is high enough, so that a reload cannot lower it."""
READ_ONLY = "25006"
"""The SQLSTATE of a write to a server that is no longer the primary."""
SUPERSEDED = "55T01"
"""The SQLSTATE that migrations/fence.sql raises."""
IDLE_IN_TRANSACTION_SECONDS = 2
"""Below the lock timeout, so that a paused node loses its locks before the others give up."""


def parse_url(url: str) -> dict[str, Any]:
    """The error does not quote the URL, nor libpq's message, since either may hold the password."""
    if url.startswith(("postgresql://", "postgres://")):
        with suppress(psycopg.Error, ValueError):
            parts = conninfo_to_dict(url)
            ports = str(parts.get("port", "")).replace(",", "")
            # A password with a raw "@" or "/" would be read, and then shown, as something else.
            misread = "@" in f"{parts.get('host')}{parts.get('dbname')}"
            if not misread and (not ports or ports.isdigit()):
                return (
                    CONNECTION_DEFAULTS | _tls_default(parts) | parts | {"client_encoding": "UTF8"}
                )
    raise Invalid(
        "database",
        "must be a URL such as postgresql://USER:PASSWORD@HOST:5432/NAME, "
        "with any special characters percent-encoded",
    )


def _tls_default(parts: dict[str, Any]) -> dict[str, Any]:
    """Left to itself, libpq would send seeds in plain text to a server that offers no TLS."""

    def given(name: str) -> str:
        return str(parts.get(name) or os.environ.get(f"PG{name.upper()}", ""))

    hosts = (given("hostaddr") or given("host")).split(",")
    is_local = all(host[:1] in ("", "/", "@") or is_loopback(f"{host}:0") for host in hosts)
    return {} if is_local or given("sslmode") or given("service") else {"sslmode": "require"}


class Connection(psycopg.Connection[TupleRow]):
    """Gives up on a database that has frozen, which no timeout on the database's side can do."""

    patience: float = STATEMENT_SECONDS + 1
    generation = 0
    local_settings = b""
    """The statements that begin each transaction behind a pooler, which lends the database's
    sessions to others in between. There nothing is set or prepared for a session."""

    def run(
        self, sql: str, parameters: Row = (), *, keep_plan: bool = False, binary: bool = False
    ) -> list[Row]:
        """One statement with `?` marks, in one message."""
        cursor: psycopg.Cursor[Any]
        sql = sql.replace("%", "%%")
        if self.local_settings and self.pgconn.transaction_status == TransactionStatus.IDLE:
            cursor = psycopg.ClientCursor(self)
            cursor.execute(self.local_settings + sql.replace("?", "%s").encode(), parameters)
            cursor.set_result(-1)
        elif binary:
            cursor = self.execute(sql.replace("?", "%b").encode(), parameters, prepare=keep_plan)
        else:
            # An ordinary cursor parses the SQL in Python, and some has thousands of marks.
            cursor = psycopg.RawCursor(self)
            numbered = sql.replace("?", "$%d") % tuple(range(1, len(parameters) + 1))
            cursor.execute(numbered.encode(), parameters, prepare=keep_plan)
        return list(cursor.fetchall()) if cursor.rownumber is not None else []

    @contextmanager
    def begun(self) -> Iterator[None]:
        with self.transaction():
            if self.local_settings:
                self.execute(self.local_settings)
            yield

    def wait(self, gen: PQGen[T], interval: float = 0.1, timeout: float | None = None) -> T:
        if timeout is not None:
            return super().wait(gen, interval, timeout)
        try:
            return super().wait(gen, interval, self.patience)
        except psycopg.errors._WaitTimeout:
            self.close()
            raise psycopg.OperationalError("the database did not answer in time") from None

    def was_dropped(self) -> bool:
        """An idle connection has something to read only if the server has said goodbye."""
        with getattr(selectors, "PollSelector", selectors.SelectSelector)() as selector:
            selector.register(self.fileno(), selectors.EVENT_READ)
            return bool(selector.select(0))


class Pool:
    def __init__(self, url: str, *, patient: bool, read_only: bool) -> None:
        """A patient pool is for a maintenance command, whose statements may take long.

        Only a read-only pool will take a standby.
        """
        wanted = {} if read_only else {"target_session_attrs": "read-write"}
        self._parameters: dict[str, Any] = wanted | parse_url(url)
        self._seconds = 3600 if patient else STATEMENT_SECONDS
        self._idle_seconds = 60 if patient else IDLE_IN_TRANSACTION_SECONDS
        self._idle: deque[Connection] = deque()
        self._failure = ""
        self._probing = threading.Lock()
        self._generation = 0
        """Rises whenever the server is found to be read-only. Earlier connections are dropped."""
        self.interruptions = 0
        self.on_superseded: Callable[[], None] = lambda: None

    @property
    def name(self) -> str:
        """For messages and logs."""
        hosts, ports, name = (self._parameters.get(key, "") for key in ("host", "port", "dbname"))
        places = zip_longest(hosts.split(","), ports.split(","), fillvalue="")
        servers = ",".join(f"{host}:{port}" if port else host for host, port in places)
        return f"postgresql://{servers}/{name}"

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        with persistence_errors(psycopg), self._lent() as connection:
            yield connection

    @contextmanager
    def _lent(self) -> Iterator[Connection]:
        connection = self._take_idle() or self.connect()
        try:
            yield connection
        except psycopg.Error as error:
            if error.sqlstate == READ_ONLY:
                self._generation += 1
            elif error.sqlstate == SUPERSEDED:
                self.on_superseded()
            raise
        finally:
            is_idle = connection.pgconn.transaction_status == TransactionStatus.IDLE
            if is_idle and connection.generation == self._generation:
                self._idle.append(connection)
            else:
                # Whatever broke this one has probably broken the others.
                self.interruptions += 1
                connection.close()
                self.close()

    def connect(self) -> Connection:
        """While the database is down, one thread at a time tries it. The others fail at once."""
        if not self._failure:
            return self._connect()
        if not self._probing.acquire(blocking=False):
            raise psycopg.OperationalError(self._failure)
        try:
            return self._connect()
        finally:
            self._probing.release()

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def _take_idle(self) -> Connection | None:
        with suppress(IndexError):
            while (connection := self._idle.pop()).was_dropped():
                self.interruptions += 1
                connection.close()
            return connection
        return None

    def _connect(self) -> Connection:
        try:
            connection = Connection.connect(autocommit=True, **self._parameters)
            self._set_up(connection)
        except psycopg.OperationalError as error:
            self._failure = str(error)
            raise
        connection.patience = self._seconds + 1
        connection.generation = self._generation
        self._failure = ""
        return connection

    def _set_up(self, connection: Connection) -> None:
        settings = partial(
            SETTINGS.format,
            seconds=self._seconds,
            idle_seconds=self._idle_seconds,
            schema_version=latest_version(),
        )
        # A pooler makes up the process id that it gives its clients.
        if connection.run("SELECT pg_backend_pid()") == [(connection.info.backend_pid,)]:
            isolation = "SET default_transaction_isolation = 'read committed';"
            connection.execute(f"{isolation}{settings(scope='SESSION')}".encode())
        else:
            isolation = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED;"
            connection.local_settings = f"{isolation}{settings(scope='LOCAL')}".encode()
            connection.prepare_threshold = None
