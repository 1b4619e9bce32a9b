"""Chooses the database."""

from collections.abc import Callable
from pathlib import Path

from turnlog.store.backends.sqlite import SQLite
from turnlog.store.database import Database
from turnlog.store.migrations.steps import latest_version


def open_database(
    url: str, path: Path, before_upgrade: Callable[[Database], object] = lambda database: None
) -> Database:
    """For a node: PostgreSQL if there is a URL, or else the SQLite file. Either may be new.

    An older one is upgraded, unless `before_upgrade` raises.
    """
    database: Database
    if url:
        from turnlog.store.backends.postgres import Postgres  # Slow to import.

        database = Postgres(url)
    else:
        database = SQLite(path)
    try:
        if database.schema_version < latest_version():
            before_upgrade(database)
            database.upgrade()
    except BaseException:
        database.close()
        raise
    return database
