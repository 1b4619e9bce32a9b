"""Real programs that operators run beside turnlog, each on a loopback port."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path

import pytest

from tests.support.playing import eventually
from tests.support.postgres import PASSWORD, free_port

PATH = os.pathsep.join(
    [str(Path(__file__).parents[2] / "build/toolchains/bin"), os.environ["PATH"], "/usr/sbin"]
)


def program(name):
    if found := shutil.which(name, path=PATH):
        return found
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


class Neighbour:
    def start(self, command, folder):
        with (folder / f"{type(self).__name__}.log").open("ab") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, cwd=folder)
        eventually(lambda: is_listening(self.port))

    def close(self):
        self.process.kill()
        self.process.wait()


class PgBouncer(Neighbour):
    """In transaction mode. It lends its sessions in turn, so a client seldom gets one twice."""

    def __init__(self, cluster):
        binary, self.port, self._cluster = program("pgbouncer"), free_port(), cluster
        users, settings = (cluster.folder / f"{name}-{self.port}" for name in ("users", "ini"))
        users.write_text(f'"turnlog" "{PASSWORD}"\n')
        settings.write_text(
            f"[databases]\n* = host=127.0.0.1 port={cluster.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\n"
            f"unix_socket_dir =\nauth_type = plain\nauth_file = {users}\n"
            "pool_mode = transaction\nserver_round_robin = 1\ndefault_pool_size = 8\n"
        )
        self.start([*cluster.as_user, binary, settings], cluster.folder)

    def new_database(self):
        return self._cluster.url(self._cluster.new_database().rpartition("/")[2], self.port)


class S3(Neighbour):
    """SeaweedFS."""

    def __init__(self, folder):
        binary, self.port, self._buckets = program("weed"), free_port(), 0
        key = {"accessKey": "turnlog", "secretKey": PASSWORD}
        identity = {"name": "turnlog", "credentials": [key], "actions": ["Admin", "Read", "Write"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        self._filer = free_port()
        ports = {
            "master": free_port(),
            "volume": free_port(),
            "filer": self._filer,
            "s3": self.port,
        }
        self.start(
            [
                *(binary, "server", "-s3", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"),
                *("-master.telemetry=false", "-s3.config=s3.json", "-s3.port.iceberg=0"),
                *("-master.volumeSizeLimitMB=64", "-volume.max=200", "-volume.minFreeSpace=0"),
                *(f"-{part}.port={port}" for part, port in ports.items()),
                *(f"-{part}.port.grpc={free_port()}" for part in ports),
            ],
            folder,
        )

    def variables(self, port=None):
        """With these, the library asks no other host for credentials."""
        return {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port or self.port}",
            "AWS_ALLOW_HTTP": "true",
            "AWS_ACCESS_KEY_ID": "turnlog",
            "AWS_SECRET_ACCESS_KEY": PASSWORD,
        }

    def new_bucket(self):
        self._buckets += 1
        connection = HTTPConnection("127.0.0.1", self._filer, timeout=60)
        connection.request("POST", f"/buckets/archive{self._buckets}/")
        assert connection.getresponse().status == 201
        connection.close()
        return f"s3://archive{self._buckets}/turnlog"
