"""What a greedy seat, or another namespace, does to quiet matches, clocks and memory.

python -m benchmarks.fairness [--only TEXT] [--seconds N] [--postgres] [--http|--socket|--tenant]
"""

import argparse
import multiprocessing
import time
from collections.abc import Iterator
from contextlib import closing, nullcontext, suppress
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from benchmarks.support.floods import FLOODS, SOCKET_FLOODS, Target
from benchmarks.support.processes import megabytes, percentile, running, scratch
from benchmarks.support.tenant_floods import TENANT_FLOODS, flood
from benchmarks.support.workload import MOVES, new_matches
from tests.support.playing import clock, headers, play, start
from tests.support.postgres import Cluster
from turnlog.client import Client
from turnlog.common.folder import http_url
from turnlog.match.model.times import millis
from turnlog.v1.log_pb2 import ACTOR_KIND_CLOCK
from turnlog.v1.match_service_pb2 import SubmitRequest

ENTRIES = 650
PAUSE_SECONDS = 0.005
STARTING_SECONDS = 1
MOST_RATIO, MOST_LATE_MS, MOST_MB = 5, 250, 100


class Effect(NamedTuple):
    p99_ms: float
    late_ms: int
    megabytes: float


def long_match(server: Any, is_tenant: bool = False) -> Target:
    """With a seat's token, or with that of a service in a namespace of its own."""
    client, options = server.client(), {"monopoly": {"starting_cash": 50_000}}
    if is_tenant:
        token = client.create_token(role="ROLE_SERVICE", subject="site", namespace="noisy").token
        client = server.client(token)
    match_id = start(client, "monopoly", 4, options=options)
    play(client, match_id, moves=100)
    while not (view := client.get_view(match_id=match_id, seat=1).view).HasField("default_command"):
        play(client, match_id, moves=1)
    fields = {
        "match_id": match_id,
        "seat": 1,
        "command": view.default_command,
        "request_id": "once",
    }
    seq = client.submit(**fields).receipt.seq
    play(client, match_id, moves=ENTRIES - seq)
    if not is_tenant:
        token = client.create_token(role="ROLE_SEAT", match_id=match_id, seat=1).token
    return Target(server.address, token, match_id, SubmitRequest(**fields).SerializeToString())


def seats_moves(server: Any, matches: int) -> Iterator[tuple[Client, str, Any]]:
    """Moves of ordinary players, each with a seat's own token."""
    tables = [
        (id_, [server.client_as("seat", match_id=id_, seat=seat) for seat in (1, 2)])
        for id_ in new_matches(server.client(), matches)
    ]
    for match_id, seats in tables:
        for client in seats:
            client.get_match(match_id=match_id)
    return ((seats[seat - 1], id_, command) for id_, seats in tables for seat, command in MOVES)


def memory(pid: int) -> float:
    """Of the server and its history workers."""
    total = megabytes(pid)
    for listed in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            total += sum(megabytes(int(child)) for child in listed.read_text().split())
    return total


def observe(server: Any, moves: Iterator[tuple[Client, str, Any]], seconds: float) -> Effect:
    admin, rng, times, most = server.client(), Random(0), [], 0.0
    clocked = start(admin, "machi_koro", clock=clock(seconds=0.4, max_timeouts=1000))
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        client, match_id, command = next(moves)
        began = time.perf_counter()
        client.submit(match_id=match_id, command=command)
        times.append((time.perf_counter() - began) * 1000)
        if len(times) % 20 == 1:
            most = max(most, memory(server.process.pid))
        time.sleep(rng.uniform(0, 2 * PAUSE_SECONDS))
    admin.abort_match(match_id=clocked)
    log = headers(admin, clocked)
    late = [
        millis(entry.time) - millis(before.due_time)
        for before, entry in pairwise(log)
        if entry.actor.kind == ACTOR_KIND_CLOCK or millis(entry.time) > millis(before.due_time)
    ]
    return Effect(percentile(times, 0.99), max(late), most)


def measure(name: str, seconds: float, cluster: Cluster | None, port: str, is_tenant: bool) -> bool:
    """Each flood meets a new server, so that none finds the memory which another has left."""
    flags = [f"--database={cluster.new_database()}"] if cluster else []
    flags += ["--http-listen=127.0.0.1:0"] * (port != "grpc")
    with scratch() as folder, running(folder, *flags) as server:
        target = long_match(server, is_tenant)
        if url := http_url(server.data):
            target = target._replace(address=url.removeprefix("http://"), port=port)
        moves = seats_moves(server, int(2 * seconds / PAUSE_SECONDS / len(MOVES)) + 1)
        quiet = observe(server, moves, seconds)
        processes = multiprocessing.get_context("spawn")
        arguments = name, target, seconds + 60, is_tenant, (begun := processes.Event())
        flooder = processes.Process(target=flood, args=arguments)
        flooder.start()
        try:
            assert begun.wait(60), "the flood never began"
            time.sleep(STARTING_SECONDS)
            flooded = observe(server, moves, seconds)
            assert flooder.is_alive(), "the flood ended early"
        finally:
            flooder.kill()
    ratio, growth = flooded.p99_ms / quiet.p99_ms, flooded.megabytes - quiet.megabytes
    met = (
        ratio <= MOST_RATIO and flooded.late_ms <= MOST_LATE_MS and (is_tenant or growth < MOST_MB)
    )
    print(
        f"{name:<38}{quiet.p99_ms:>7.1f}{flooded.p99_ms:>9.1f}{ratio:>7.1f}"
        f"{flooded.late_ms:>10}{growth:>8.0f}  {'met' if met else 'MISSED'}",
        flush=True,
    )
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="the floods whose names hold this text")
    parser.add_argument("--seconds", type=float, default=5, help="of quiet, and then of flood")
    parser.add_argument("--postgres", action="store_true", help="a throwaway one, not SQLite")
    kind = parser.add_mutually_exclusive_group()
    for port, about in (("http", "the HTTP port, in JSON"), ("socket", "the socket")):
        kind.add_argument(
            f"--{port}",
            action="store_const",
            const=port,
            dest="port",
            default="grpc",
            help=f"flood {about}",
        )
    kind.add_argument("--tenant", action="store_true", help="flood as another namespace's service")
    args = parser.parse_args()
    print(f"{'Flood':<35}{'p99, quiet':>10}{'flooded':>9}{'ratio':>7}{'clock, ms':>10}{'+MB':>8}")
    on_the_other_port = "Play" if args.port == "http" else "/replay"
    floods = TENANT_FLOODS if args.tenant else SOCKET_FLOODS if args.port == "socket" else FLOODS
    names = [n for n in floods if args.only in n and not n.startswith(on_the_other_port)]
    with closing(Cluster(durable=True)) if args.postgres else nullcontext() as cluster:
        results = [measure(name, args.seconds, cluster, args.port, args.tenant) for name in names]
    print(f"{sum(results)} of {len(results)} floods met the targets.")
