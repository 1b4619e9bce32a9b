"""Runs a load generator, and measures what the server and the database spend meanwhile."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.support.processes import ROOT, cpu_seconds, percentile

HERE = Path(__file__).parent
LOAD = ROOT / "build" / "load"


@dataclass(frozen=True)
class Run:
    commands: int
    seconds: float
    latencies: list[float]
    """In milliseconds."""
    server_cpu: float
    database_cpu: float
    generator_cpu: float
    stored_bytes: int = 0

    @property
    def rate(self) -> float:
        return self.commands / self.seconds

    @property
    def p50(self) -> float:
        return percentile(self.latencies, 0.5)

    @property
    def p99(self) -> float:
        return percentile(self.latencies, 0.99)


def build_generator() -> None:
    subprocess.run(["go", "build", "-o", LOAD, "."], cwd=HERE / "load", check=True)


@contextmanager
def generator(
    command: Sequence[Any], plan: object, servers: Sequence[int], cluster: Any
) -> Iterator[Callable[[object], Run]]:
    """Once it has connected, yields a function that starts a run. `servers` are process ids."""
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as load:

        def ask(message: object) -> str:
            assert load.stdout is not None
            print(json.dumps(message), file=load.stdin, flush=True)
            return load.stdout.readline()

        def run(step: object) -> Run:
            server, database = sum(map(cpu_seconds, servers)), _postgres_cpu(cluster)
            result = json.loads(ask(step))
            server = sum(map(cpu_seconds, servers)) - server
            database, latencies = _postgres_cpu(cluster) - database, result["latencies"]
            seconds, own = result["seconds"], result["cpu"]
            return Run(len(latencies), seconds, latencies, server, database, own)

        try:
            assert ask(plan) == "ready\n"
            yield run
        finally:
            load.kill()


def _postgres_cpu(cluster: Any) -> float:
    """The postmaster's live children, and what those that have ended left to it."""
    if cluster is None:
        return 0
    pid = int((cluster.data / "postmaster.pid").read_text().split()[0])
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    total = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if int(stat.read_text().rpartition(")")[2].split()[1]) == pid:
                total += cpu_seconds(int(stat.parent.name))
    return total
