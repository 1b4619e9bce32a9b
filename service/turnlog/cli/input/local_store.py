"""Opens a database directly, for the commands that work without a server."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from turnlog.cli.input.arguments import Args, Parser, folder_path
from turnlog.cli.input.connection import folder_of
from turnlog.engine import require
from turnlog.registry import installed_games
from turnlog.server import data_folder
from turnlog.store.backends.sqlite import SQLite
from turnlog.store.database import Database
from turnlog.store.store import Store


def add_database(parser: Parser) -> None:
    about = "a postgresql:// URL (default: TURNLOG_DATABASE, or SQLite in the data folder)"
    parser.add_argument("--database", metavar="URL", help=about)


def database_url(args: Args) -> str:
    return getattr(args, "database", None) or os.environ.get("TURNLOG_DATABASE", "")


def add_keys(parser: Parser) -> None:
    about = "the folder with the private keys (default: TURNLOG_KEYS, or the data folder)"
    parser.add_argument("--keys", type=folder_path, metavar="DIR", help=about)


def keys_folder(args: Args) -> Path:
    return folder_path(str(args.keys or os.environ.get("TURNLOG_KEYS") or folder_of(args)))


@contextmanager
def opened_sqlite(args: Args, *, read_only: bool) -> Iterator[SQLite]:
    """To write, it takes the data folder's lock, so the folder's server must be stopped."""
    folder = folder_of(args)
    path = folder / data_folder.DATABASE
    require(path.exists(), "", f"{folder} holds no database. Name the data folder with --data.")
    with ExitStack() as stack:
        if not read_only:
            stack.enter_context(data_folder.locked(folder))
        yield stack.enter_context(closing(SQLite(path, read_only=read_only)))


@contextmanager
def opened_store(args: Args, *, read_only: bool) -> Iterator[Store]:
    """The nodes of a shared database may keep running."""
    with ExitStack() as stack:
        database: Database
        if url := database_url(args):
            from turnlog.store.backends.postgres import Postgres  # Slow to import.

            database = stack.enter_context(closing(Postgres(url, create=False, patient=True)))
        else:
            database = stack.enter_context(opened_sqlite(args, read_only=read_only))
        yield Store(database, installed_games())
