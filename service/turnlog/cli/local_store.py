"""Opens a database directly, for the commands that work without a server."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from turnlog.cli.arguments import Args
from turnlog.cli.connection import folder_of
from turnlog.engine import require
from turnlog.registry import installed_games
from turnlog.server import data_folder
from turnlog.store.sqlite import SQLite
from turnlog.store.store import Store


@contextmanager
def opened_store(args: Args, *, read_only: bool) -> Iterator[Store]:
    """To write, it takes the data folder's lock, so the folder's server must be stopped."""
    folder = folder_of(args)
    path = folder / data_folder.DATABASE
    require(path.exists(), "", f"{folder} holds no database. Name the data folder with --data.")
    with ExitStack() as stack:
        if not read_only:
            stack.enter_context(data_folder.locked(folder))
        yield stack.enter_context(
            closing(Store(SQLite(path, read_only=read_only), installed_games()))
        )
