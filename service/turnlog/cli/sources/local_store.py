"""Opens a database directly, for the commands that work without a server."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from eventsourcing.persistence import PersistenceError

from turnlog.cli.arguments import Args, Parser, folder_path
from turnlog.cli.sources.connection import folder_of
from turnlog.engine import require
from turnlog.registry import installed_games
from turnlog.server import data_folder
from turnlog.store.archive.bucket import checked_location
from turnlog.store.backends.sqlite import SQLite
from turnlog.store.database import Database, StoreRefused
from turnlog.store.identity import Identity
from turnlog.store.migrations.steps import latest_version
from turnlog.store.store import Store

RUNNING_WITHIN = 10_000
"""Milliseconds since the last check-in for which a node counts as running."""


def add_database(parser: Parser) -> None:
    about = "a postgresql:// URL (default: TURNLOG_DATABASE, or SQLite in the data folder)"
    parser.add_argument("--database", metavar="URL", help=about)


def add_archive(parser: Parser) -> None:
    about = "where the archive is (default: TURNLOG_ARCHIVE, or where the server had it)"
    parser.add_argument("--archive", metavar="URL", help=about)


def database_url(args: Args) -> str:
    return getattr(args, "database", None) or os.environ.get("TURNLOG_DATABASE", "")


def add_keys(parser: Parser) -> None:
    about = "the folder with the private keys (default: TURNLOG_KEYS, or the data folder)"
    parser.add_argument("--keys", type=folder_path, metavar="DIR", help=about)


def keys_folder(args: Args) -> Path:
    return folder_path(str(args.keys or os.environ.get("TURNLOG_KEYS") or folder_of(args)))


@contextmanager
def opened_sqlite(args: Args, *, read_only: bool, even_if_moved: bool = False) -> Iterator[SQLite]:
    """To write, it takes the data folder's lock, so the folder's server must be stopped."""
    folder = folder_of(args)
    path = folder / data_folder.DATABASE
    require(path.exists(), "", f"{folder} holds no database. Name the data folder with --data.")
    with ExitStack() as stack:
        if not read_only:
            stack.enter_context(data_folder.locked(folder))
        at_rest = read_only and not data_folder.is_locked(folder)
        database = stack.enter_context(closing(SQLite(path, read_only=read_only, at_rest=at_rest)))
        if not even_if_moved:
            Identity(database).require_not_moved()
        stack.enter_context(_in_use(database, read_only))
        stack.callback(database.require_unchanged)
        yield database


@contextmanager
def opened_store(args: Args, *, read_only: bool, even_if_moved: bool = False) -> Iterator[Store]:
    """The nodes of a shared database may keep running."""
    with ExitStack() as stack:
        database: Database
        if url := database_url(args):
            from turnlog.store.backends.postgres import Postgres  # Slow to import.

            database = Postgres(url, create=False, patient=True, read_only=read_only)
            stack.enter_context(closing(database))
            stack.enter_context(_in_use(database, read_only))
        else:
            opening = opened_sqlite(args, read_only=read_only, even_if_moved=even_if_moved)
            database = stack.enter_context(opening)
        store = Store(database, installed_games())
        if archive := getattr(args, "archive", None) or os.environ.get("TURNLOG_ARCHIVE"):
            store.archive.read_from = checked_location(archive)
        yield store


def upgrade_if_unused(database: Database) -> None:
    """An upgrade shuts the older nodes out, which only a node that takes their place may do."""
    if database.schema_version == latest_version():
        return
    if database.shared and database.now() - int(database.setting("alive") or 0) < RUNNING_WITHIN:
        raise StoreRefused(
            f"{_older(database)}, and is being served. Upgrade its nodes first, or stop them and "
            f"wait {RUNNING_WITHIN // 1000} seconds."
        )
    database.upgrade()


@contextmanager
def _in_use(database: Database, read_only: bool) -> Iterator[None]:
    """A command that writes upgrades an older database. One that reads takes it as it is."""
    if not read_only:
        upgrade_if_unused(database)
    try:
        yield
    except PersistenceError as error:
        if database.schema_version == latest_version():
            raise
        raise StoreRefused(
            f"{_older(database)}, and could not be read: {str(error).partition(chr(10))[0]}. "
            "Start a server of this release on it once, or use the release that wrote it."
        ) from None


def _older(database: Database) -> str:
    return f"{database.name} has schema version {database.schema_version}, from an earlier turnlog"
