"""A real server process on a loopback port."""

import json
import os
import signal
import subprocess
import sys
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from uuid import uuid4

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.support.plugin import PYTHONPATH
from tests.support.postgres import dump
from turnlog.audit.transparency.signing import from_pem
from turnlog.client import Client
from turnlog.common.folder import running_server


def environment(**extra):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("TURNLOG_")}
    return inherited | {"PYTHONPATH": os.pathsep.join(PYTHONPATH)} | extra


def failed_start(server, *flags):
    command = [*server.command(), *flags]
    done = subprocess.run(command, env=environment(), capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    assert "Traceback" not in done.stderr
    return done.stderr


def audit(*flags):
    """`turnlog audit`, in a process that has the test game installed."""
    command = [sys.executable, "-m", "turnlog.cli", "audit", *flags]
    return subprocess.run(command, env=environment(), capture_output=True, text=True)


class Server:
    """It comes back on the same port after a restart, so that its clients can carry on."""

    def __init__(self, folder: Path, *flags, database=None, **env):
        self.database = database
        self.data = folder / "data"
        self.log_file = folder / "server.log"
        self.flags = flags
        self.env = env
        self.address = "127.0.0.1:0"
        self.process = None
        self._clients = []

    def command(self):
        serve = [sys.executable, "-m", "turnlog.cli", "serve"]
        return [*serve, *self.store_flags(), f"--listen={self.address}", *self.flags]

    def start(self, **env):
        self.env |= env
        with self.log_file.open("ab") as log:
            self.process = subprocess.Popen(
                self.command(), stdout=subprocess.PIPE, stderr=log, env=environment(**self.env)
            )
        with self.process.stdout as announcement:
            assert announcement.readline(), self.log_file.read_text()
        self.address = running_server(self.data)
        return self

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(60)

    def kill(self):
        self.stop(signal.SIGKILL)

    def crash_and_restart(self, **env):
        self.kill()
        self.start(**env)

    def close(self):
        for client in self._clients:
            client.close()
        if self.process is not None and self.process.poll() is None:
            self.kill()

    def client(self, token=None, **options):
        self._clients.append(Client(self.address, token=token, data=self.data, **options))
        return self._clients[-1]

    def client_as(self, role, **request):
        if role == "service":
            request.setdefault("subject", f"service-{uuid4().hex[:12]}")
        token = self.client().create_token(role=f"ROLE_{role.upper()}", **request).token
        return self.client(token)

    def store_flags(self):
        """What a command that opens the database itself needs to find it."""
        return [f"--data={self.data}", *([f"--database={self.database}"] if self.database else [])]

    def stored_bytes(self):
        """The data folder's files and, from PostgreSQL, every live row."""
        files = b"".join(path.read_bytes() for path in self.data.iterdir())
        return files + (dump(self.database) if self.database else b"")

    def status_page(self, path):
        """The status code and the text at a path of --metrics-listen."""
        address = [line["address"] for line in self.logs() if line["event"] == "metrics_served"][-1]
        with closing(HTTPConnection(address, timeout=60)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def metrics(self):
        """Each sample's value, by its name with its labels."""
        samples = (line.rpartition(" ") for line in self.status_page("/metrics")[1].splitlines())
        return {name: float(value) for name, _, value in samples if not name.startswith("#")}

    def is_serving(self):
        with grpc.insecure_channel(self.address) as channel:
            health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        return health.status == health_pb2.HealthCheckResponse.SERVING

    def keys(self):
        return from_pem((self.data / "public.key").read_text())

    def log_text(self):
        """A line may be written just after its reply, but always before the next call is read."""
        if self.process is not None and self.process.poll() is None:
            with suppress(grpc.RpcError), grpc.insecure_channel(self.address) as channel:
                health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), 5)
        return self.log_file.read_text()

    def logs(self):
        lines = self.log_text().splitlines()
        return [json.loads(line) for line in lines if line[:1] + line[-1:] == "{}"]
