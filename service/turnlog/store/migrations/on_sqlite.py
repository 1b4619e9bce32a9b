"""Runs the steps on SQLite, all in one transaction."""

import sqlite3
from collections.abc import Iterator

from turnlog.store.migrations.steps import latest_version, require_known_schema, steps_after

APPLICATION_ID = int.from_bytes(b"TURN")


def upgrade(connection: sqlite3.Connection, where: str) -> None:
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        [version] = connection.execute("PRAGMA user_version").fetchone()
        require_known_schema(version, where)
        for step in steps_after(version, "sqlite"):
            for statement in statements_in(step):
                connection.execute(statement).fetchall()
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {latest_version()}")


def statements_in(script: str) -> Iterator[str]:
    """`executescript` would commit first, and so give up the lock."""
    *parts, rest = script.split(";")
    statement = ""
    for part in parts:
        statement += f"{part};"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement + rest
