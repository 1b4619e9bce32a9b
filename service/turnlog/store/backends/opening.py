"""Chooses the database."""

from pathlib import Path

from turnlog.store.backends.sqlite import SQLite
from turnlog.store.database import Database


def open_database(url: str, path: Path) -> Database:
    """For a node: PostgreSQL if there is a URL, or else the SQLite file. Either may be new."""
    if not url:
        return SQLite(path)
    from turnlog.store.backends.postgres import Postgres  # Slow to import.

    return Postgres(url)
