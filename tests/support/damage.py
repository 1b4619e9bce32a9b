"""Ways to damage a test's own database and disk."""

import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

import psycopg

MIB = 1024 * 1024


def query(server, sql, *parameters):
    """Run one statement on the server's database, behind its back."""
    if server.database:
        options = {"options": "-c search_path=turnlog", "target_session_attrs": "read-write"}
        with psycopg.connect(server.database, autocommit=True, **options) as connection:
            cursor = connection.execute(sql.replace("?", "%s"), parameters)
            return cursor.fetchall() if cursor.description else []
    with closing(sqlite3.connect(server.data / "turnlog.db", timeout=60)) as database, database:
        return database.execute(sql, parameters).fetchall()


def flip(data, place):
    changed = bytearray(data)
    changed[place] ^= 0x10
    return bytes(changed)


def zero_index_page(server, index, cluster=None):
    """The root of a small index. The server must be stopped."""
    if cluster:
        [(name,)] = query(server, "SELECT pg_relation_filepath(?)", index)
        cluster.stop("fast")
        path, page, size = cluster.data / name, 1, 8192
    else:
        sql = "SELECT rootpage - 1, page_size FROM sqlite_master, pragma_page_size WHERE name = ?"
        [(page, size)] = query(server, sql, index)
        path = server.data / "turnlog.db"
    with path.open("r+b") as file:
        file.seek(page * size)
        file.write(bytes(size))
    if cluster:
        cluster.start()


class SmallDisk:
    """A tmpfs over a folder, which keeps what the folder held."""

    SIZE = 2048 * MIB

    @staticmethod
    @cache
    def is_allowed():
        with tempfile.TemporaryDirectory() as folder:
            try:
                SmallDisk(Path(folder)).close()
            except (OSError, subprocess.CalledProcessError):
                return False
        return True

    def __init__(self, path):
        path.mkdir(exist_ok=True)
        self.path, owner, aside = path, path.stat(), path.with_name(f"{path.name}.aside")
        held = any(path.iterdir())
        if held:
            path.rename(aside)
            path.mkdir()
        options = f"size={self.SIZE},mode=700,uid={owner.st_uid},gid={owner.st_gid}"
        _run("mount", "-t", "tmpfs", "-o", options, "tmpfs", path)
        if held:
            _run("cp", "-a", f"{aside}/.", path)
            shutil.rmtree(aside)

    def fill(self):
        """It shrinks first, so that little memory is needed to fill it."""
        self._resize(shutil.disk_usage(self.path).used + 4 * MIB)
        with suppress(OSError), (self.path / "ballast").open("wb", buffering=0) as ballast:
            while True:
                ballast.write(bytes(MIB))

    def free(self):
        self._resize(self.SIZE)
        (self.path / "ballast").unlink()

    def close(self):
        _run("umount", "--lazy", self.path)

    def _resize(self, size):
        _run("mount", "-o", f"remount,size={size}", self.path)


def _run(*command):
    subprocess.run(command, check=True, capture_output=True)
