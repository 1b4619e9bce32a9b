"""The server that a command starts for itself, on a folder that no server is running on."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from turnlog.engine import Invalid
from turnlog.registry import installed_games
from turnlog.server import data_folder
from turnlog.server.transparency.signer import LAST_CHECKPOINT
from turnlog.store.backends.sqlite import SQLite
from turnlog.store.identity import Identity
from turnlog.store.migrations.steps import latest_version
from turnlog.store.store import Store


@contextmanager
def private_server(folder: Path, *, writes: bool) -> Iterator[tuple[str, Path]]:
    """Its address, and the folder with its admin.token. One that only reads keeps its own files
    in a scratch folder, and leaves the data folder byte for byte as it was."""
    keys = os.environ.get("TURNLOG_KEYS")
    if writes:
        if (folder / data_folder.DATABASE).exists():
            with _at_rest(folder):
                pass
        with _running(folder, f"--data={folder}", *([f"--keys={keys}"] if keys else [])) as address:
            yield address, folder
        return
    with tempfile.TemporaryDirectory(prefix="turnlog-") as name, _at_rest(folder) as database:
        scratch = Path(name)
        with suppress(FileNotFoundError):
            shutil.copy(folder / LAST_CHECKPOINT, scratch)
        flags = f"--data={scratch}", f"--keys={keys or folder}"
        with _running(folder, *flags, f"--reads={_readable(database, scratch)}") as address:
            yield address, scratch
        database.require_unchanged()


@contextmanager
def _at_rest(folder: Path) -> Iterator[SQLite]:
    with closing(SQLite(folder / data_folder.DATABASE, read_only=True, at_rest=True)) as database:
        Identity(database).require_not_moved()
        yield database


def _readable(database: SQLite, scratch: Path) -> Path:
    """The file itself, unless its schema is older or a crash left its projections behind the log.
    Then a copy is brought up to date."""
    games = installed_games()
    if database.schema_version == latest_version() and Store(database, games).is_projected():
        return database.path
    database.copy_to(path := scratch / data_folder.DATABASE)
    with closing(SQLite(path)) as copy:
        copy.upgrade()
        Store(copy, games).project_all()
    return path


@contextmanager
def _running(folder: Path, *flags: str) -> Iterator[str]:
    """It stops when its standard input closes, so it cannot outlive this process."""
    command = [sys.executable, "-P", "-m", "turnlog.cli", "serve", "--private", *flags]
    with subprocess.Popen(
        [*command, "--listen=127.0.0.1:0", "--log-level=error"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={name: value for name, value in os.environ.items() if not name.startswith("TURNLOG_")},
        start_new_session=True,
    ) as process:
        assert process.stdout is not None
        address = process.stdout.readline().decode().strip()
        if not address:
            raise Invalid("", f"No server could be started on {folder}.")
        yield address
