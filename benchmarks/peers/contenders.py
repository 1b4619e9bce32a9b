"""Starts each server, and sends it commands flat out."""

import os
import subprocess
import sys
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from google.protobuf.message import Message

from benchmarks.peers.generator import LOAD, Run, build_generator, generator
from benchmarks.support.processes import ROOT, running, scratch
from benchmarks.support.workload import CALLERS, MOVES, new_matches, plan
from turnlog.common.folder import admin_token
from turnlog.v1.match_service_pb2 import PlayRequest, SubmitBatchRequest

NODE = Path(__file__).parent / "boardgameio"
PEER_NAMES = {"roll": "roll", "buy": "buy", "buy_nothing": "buyNothing"}
PEER_MOVES = [
    (seat, PEER_NAMES[str(move.machi_koro.WhichOneof("kind"))], move.machi_koro.buy.establishment)
    for seat, move in MOVES
]


@dataclass(frozen=True)
class Load:
    """`matches` is for each caller, and caps the run together with `seconds`."""

    seconds: float
    matches: int = 1
    callers: int = CALLERS


def build() -> None:
    build_generator()
    if not (NODE / "node_modules").exists():
        subprocess.run(["npm", "ci", "--silent"], cwd=NODE, check=True)


@contextmanager
def serving(*command: Any, **env: str) -> Iterator[tuple[int, int]]:
    """A server that prints its port. Yields its process id and that port."""
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, cwd=ROOT, env=os.environ | env
    ) as server:
        try:
            assert server.stdout is not None
            yield server.pid, int(server.stdout.readline().split()[1])
        finally:
            server.kill()


def over_grpc(
    rpc: str, match_ids: list[str], load: Load, pid: int, port: int, cluster: Any, token: str = ""
) -> Run:
    planned = plan(match_ids, load.callers)
    callers: Sequence[Sequence[Message]] = planned
    if rpc == "Play":
        callers = [[PlayRequest(requests=[request]) for request in own] for own in planned]
    elif rpc == "SubmitBatch":
        callers = [[SubmitBatchRequest(requests=step) for step in zip(*planned, strict=True)]]
    per_call = load.callers if rpc == "SubmitBatch" else 1
    given = {
        "port": port,
        "method": f"/turnlog.v1.MatchService/{rpc}",
        "token": token,
        "stream": rpc == "Play",
        "seconds": load.seconds,
        "callers": [[b64encode(m.SerializeToString()).decode() for m in own] for own in callers],
    }
    with generator([LOAD, "calls"], given, [pid], cluster) as start:
        run = start({})
    return replace(run, commands=run.commands * per_call)


def database_flags(cluster: Any) -> list[str]:
    return [f"--database={cluster.new_database()}"] if cluster else []


def turnlog(rpc: str, load: Load, cluster: Any = None) -> Run:
    with scratch() as folder:
        with running(folder, *database_flags(cluster)) as server:
            client, port = server.client(), int(server.address.rpartition(":")[2])
            match_ids = new_matches(client, load.callers * load.matches)
            before, token = client.get_checkpoint().checkpoint.size, admin_token(server.data) or ""
            run = over_grpc(rpc, match_ids, load, server.process.pid, port, cluster, token)
            # The generator reads no reply, so the log itself shows that every command counted.
            stored = client.get_checkpoint().checkpoint.size - before
            assert stored == run.commands, f"{run.commands:,} were sent, and {stored:,} stored"
        size = 0 if cluster else (server.data / "turnlog.db").stat().st_size
        return replace(run, stored_bytes=size)


def plain_eventsourcing(load: Load, cluster: Any = None) -> Run:
    flags = database_flags(cluster)
    with scratch() as folder:
        with running(folder, *flags) as server:
            match_ids = new_matches(server.client(), load.callers * load.matches)
        where = [server.data, *(flag.removeprefix("--database=") for flag in flags)]
        with serving(sys.executable, "-m", "benchmarks.peers.plain_server", *where) as (pid, port):
            return over_grpc("Submit", match_ids, load, pid, port, cluster)


def empty_call(load: Load) -> Run:
    match_ids = ["00000000-0000-4000-8000-000000000000"] * (load.callers * load.matches)
    with serving(sys.executable, "-m", "benchmarks.peers.empty_server") as (pid, port):
        return over_grpc("Submit", match_ids, load, pid, port, None)


def peer_server(cluster: Any) -> AbstractContextManager[tuple[int, int]]:
    url = [cluster.new_database()] if cluster else []
    return serving("node", NODE / "server.js", *url, NODE_ENV="production")


def boardgame_io(load: Load, cluster: Any = None) -> Run:
    with peer_server(cluster) as (pid, port):

        def play(load: Load) -> Run:
            numbers = map(str, (port, load.callers, load.matches, load.seconds))
            with generator(["node", NODE / "load.js", *numbers], PEER_MOVES, [pid], cluster) as run:
                return run({})

        play(Load(seconds=2))  # Gives V8 the time to compile the hot paths.
        return play(load)
