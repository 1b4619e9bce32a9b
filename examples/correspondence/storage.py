"""The site's own database. turnlog holds the games, and never hears of a password."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

SCHEMA = """
CREATE TABLE IF NOT EXISTS users (name TEXT PRIMARY KEY, salt BLOB, password_hash BLOB);
CREATE TABLE IF NOT EXISTS feed (id INTEGER PRIMARY KEY CHECK (id = 1), cursor TEXT);
CREATE TABLE IF NOT EXISTS outbox (notice_id TEXT UNIQUE, body TEXT, is_sent INTEGER DEFAULT 0);
CREATE INDEX IF NOT EXISTS unsent ON outbox (is_sent);
"""


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(os.environ.get("SITE_DATABASE", "site.db"))) as database, database:
        yield database


def create_tables() -> None:
    with transaction() as database:
        database.executescript(SCHEMA)
