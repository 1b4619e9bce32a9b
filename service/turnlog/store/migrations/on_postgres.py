"""Runs the steps on PostgreSQL, all in one transaction, while other nodes may be at work."""

import random
import time
from pathlib import Path
from typing import Any

import psycopg
from psycopg import sql
from psycopg.errors import DeadlockDetected, LockNotAvailable

from turnlog.store.database import StoreRefused
from turnlog.store.migrations.steps import (
    latest_version,
    require_known_schema,
    steps_after,
    upgrade_failed,
)

SCHEMA = "turnlog"
SCHEMA_LOCK = (int.from_bytes(b"TURN"), 1)
FENCE = Path(__file__).with_name("fence.sql")
LOCK_TIMEOUT = "1500ms"
"""Writers queue behind a lock that is asked for, so it is not asked for long. This outlasts the
second after which PostgreSQL makes autovacuum give way."""
TRY_FOR_SECONDS = 60

Connection = psycopg.Connection[Any]


def stored_version(connection: Connection, where: str) -> int:
    """0 if there are no tables yet. Refuses a schema that is newer, or not turnlog's."""
    tables = _tables(connection)
    if not tables:
        return 0
    versions = []
    if "schema_version" in tables:
        versions = _column(connection, f"SELECT version FROM {SCHEMA}.schema_version")
    if len(versions) != 1:
        raise StoreRefused(
            f'The schema "{SCHEMA}" of {where} is not turnlog\'s. It was left untouched.'
        )
    require_known_schema(versions[0], where)
    return int(versions[0])


def upgrade(connection: Connection, where: str, local_settings: bytes) -> None:
    deadline = time.monotonic() + TRY_FOR_SECONDS
    while True:
        try:
            with connection.transaction():
                connection.execute(local_settings)
                _run_steps(connection, where)
            return
        except (LockNotAvailable, DeadlockDetected):
            if time.monotonic() > deadline:
                cause = "another session, such as pg_dump, keeps its tables locked"
                raise upgrade_failed(where, cause) from None
            time.sleep(random.uniform(1, 2))


def _run_steps(connection: Connection, where: str) -> None:
    # Nodes that start together take turns, and all but the first find the work done.
    connection.execute("SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0")
    connection.execute("SELECT pg_advisory_xact_lock(%s, %s)", SCHEMA_LOCK)
    version = stored_version(connection, where)
    if version == latest_version():
        return
    connection.execute(f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT}'")
    if version:
        _hold_writers(connection)
    else:
        _create_schema(connection, where)
    for step in steps_after(version, "postgres"):
        connection.execute(step.encode())
    connection.execute("DELETE FROM schema_version")
    connection.execute("INSERT INTO schema_version VALUES (%s)", [latest_version()])
    if latest_version() > 1:
        connection.execute(FENCE.read_bytes())


def _hold_writers(connection: Connection) -> None:
    """Writers lock these two before any other table, so the same order avoids a deadlock."""
    tables = dict.fromkeys(["entries", "tracking", *_tables(connection)])
    names = sql.SQL(", ").join(map(sql.Identifier, tables))
    connection.execute(sql.SQL("LOCK TABLE {} IN EXCLUSIVE MODE").format(names))


def _create_schema(connection: Connection, where: str) -> None:
    if _column(connection, "SHOW server_encoding") != ["UTF8"]:
        raise StoreRefused(f"{where} must have the encoding UTF8.")
    if not _column(connection, f"SELECT 1 FROM pg_namespace WHERE nspname = '{SCHEMA}'"):
        connection.execute(f"CREATE SCHEMA {SCHEMA}")


def _tables(connection: Connection) -> list[str]:
    return _column(connection, f"SELECT tablename FROM pg_tables WHERE schemaname = '{SCHEMA}'")


def _column(connection: Connection, query: str) -> list[Any]:
    return [row[0] for row in connection.execute(query.encode())]
