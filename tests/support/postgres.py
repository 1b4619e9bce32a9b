"""A throwaway PostgreSQL cluster on a loopback port."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path
from types import MappingProxyType

import psycopg

PASSWORD = "not-for-logs"
MISSING = "PostgreSQL's initdb is not installed, so nothing was tested on PostgreSQL"
APPEND_ONE = (
    "SELECT turnlog.append_entries(%s, '{1}', '{entry.v1}', '{\"\"}', '{hash}', '{\"\"}'"
    + ", '{}'" * 13
    + ")"
)
"""Given a match's id in braces, it commits an entry 1."""
# The `user` argument of subprocess needs a true fork, which gRPC's threads do not survive.
BECOME_USER = """
import os, pwd, sys
user = pwd.getpwnam(sys.argv[1])
os.setgroups([]), os.setgid(user.pw_gid), os.setuid(user.pw_uid)
os.environ["HOME"] = os.getcwd()
os.execv(sys.argv[2], sys.argv[2:])
"""


def find_binaries():
    """The folder of initdb: on the PATH, or where Debian keeps it."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    found = shutil.which("initdb") or next(iter(debian), None)
    return Path(found).resolve().parent if found else None


def free_port():
    """It is left in TIME_WAIT, so that for a minute the system gives it to nobody else."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        with socket.create_connection(address := probe.getsockname()):
            probe.accept()[0].close()
        return address[1]


class Cluster:
    settings = MappingProxyType({})
    authentication = "password"
    find_binaries = staticmethod(find_binaries)

    def __init__(self, *, durable=False, standby_of=None):
        """Unless it is `durable` it skips fsync, which only a crash of the machine would show."""
        self.binaries, self.port, self._numbers = self.find_binaries(), free_port(), count()
        self.folder = Path(tempfile.mkdtemp(prefix="turnlog-postgres-"))
        self.data = self.folder / "data"
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        (self.folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self.folder, self._user)
            shutil.chown(self.folder / "password", self._user)
        if standby_of:
            self.follow(standby_of, afresh=True)
            return
        self._run(
            *("initdb", "--no-sync", "--username=turnlog", "--pwfile=password"),
            *(f"--auth={self.authentication}", "--encoding=UTF8", "--locale=C"),
        )
        self._configure(
            listen_addresses="127.0.0.1",
            port=self.port,
            unix_socket_directories="",
            fsync="on" if durable else "off",
            max_connections=200,
            wal_keep_size="64MB",
            wal_retrieve_retry_interval="100ms",
            **self.settings,
        )
        self.start()

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log=postgres.log")

    def stop(self, mode="immediate"):
        """The mode `immediate` is a crash: the next start recovers from the write-ahead log."""
        self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    def with_standby(self):
        """A second cluster, for which every commit of this one waits from now on."""
        self._configure(synchronous_standby_names="*")
        standby = type(self)(standby_of=self)
        self._run("pg_ctl", "reload")
        return standby

    def with_slow_standby(self, milliseconds):
        """Every commit now takes at least this long, as it would with a distant standby."""
        self._configure(
            synchronous_commit="remote_apply", recovery_min_apply_delay=f"{milliseconds}ms"
        )
        return self.with_standby()

    def follow(self, other, *, afresh):
        """Start as a standby. After a crash it may be ahead of the other, so it starts `afresh`."""
        if afresh:
            shutil.rmtree(self.data, ignore_errors=True)
            self._run("pg_basebackup", f"--dbname={other.url()}", "--checkpoint=fast", "--no-sync")
        self._configure(port=self.port, primary_conninfo=other.url())
        (self.data / "standby.signal").touch()
        self.start()

    def promote(self):
        self._run("pg_ctl", "promote", "--wait")

    def close(self):
        if (self.data / "postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self.folder)

    def url(self, name="postgres", port=None):
        return f"postgresql://turnlog:{PASSWORD}@127.0.0.1:{port or self.port}/{name}"

    def new_database(self, options=""):
        """The URL of an empty database."""
        name = f"db{next(self._numbers)}"
        run_sql(self.url(), f"CREATE DATABASE {name} {options}")
        return self.url(name)

    @property
    def as_user(self):
        return [sys.executable, "-c", BECOME_USER, self._user] if self._user else []

    def _configure(self, **settings):
        with (self.data / "postgresql.conf").open("a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in settings.items())

    def _run(self, program, *arguments):
        done = subprocess.run(
            [*self.as_user, self.binaries / program, f"--pgdata={self.data}", *arguments],
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr


def url_of(*ports):
    """Names several servers, of which libpq takes the first that will do."""
    return f"postgresql://turnlog:{PASSWORD}@{','.join(f'127.0.0.1:{p}' for p in ports)}/postgres"


def dump(url, *flags):
    """The whole database, as SQL that `run_sql` can restore."""
    command = [find_binaries() / "pg_dump", "--inserts", *flags, url]
    dumped = subprocess.run(command, capture_output=True, check=True).stdout
    return b"".join(line for line in dumped.splitlines(True) if not line.startswith(b"\\"))


def run_sql(url, sql):
    with psycopg.connect(url, autocommit=True, options="-c search_path=turnlog") as connection:
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else None
