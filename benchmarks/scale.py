"""Real tables on 1, 2, 4 and 8 nodes of one PostgreSQL, whose commits wait for a standby.

python -m benchmarks.scale [--rate N] [--seconds S] [--citus]

The load is modest, so that a small machine measures waiting and not its own processors.
"""

import argparse
import threading
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from random import Random
from statistics import median

import psycopg

from benchmarks.peers.contenders import database_flags
from benchmarks.peers.generator import build_generator
from benchmarks.peers.sites import Tables, turnlog_site
from benchmarks.support.filling import started_match
from benchmarks.support.processes import percentile, running, scratch
from benchmarks.support.workload import MOVES, new_matches
from tests.support.citus import Citus
from tests.support.postgres import Cluster
from turnlog.client import TurnlogError
from turnlog.match.model.actions import SEAT, Action
from turnlog.registry import installed_games
from turnlog.store.backends.postgres import Postgres
from turnlog.store.rows import Accepted, Append
from turnlog.store.store import Store

NODES, DELAY_MS = (1, 2, 4, 8), 10


def commit_ms(cluster: Cluster) -> float:
    times = []
    with psycopg.connect(cluster.new_database(), autocommit=True) as connection:
        connection.execute("CREATE TABLE trial (number int)")
        for _ in range(100):
            began = time.perf_counter()
            connection.execute("INSERT INTO trial VALUES (1)")
            times.append((time.perf_counter() - began) * 1000)
    return median(times)


def tables(cluster: Cluster, rate: float, seconds: float) -> None:
    print("| Nodes | p50 | p99 | Nodes' CPU for a move | Database's |\n" + "| --- " * 5 + "|")
    for nodes in NODES:
        with turnlog_site("backend", Tables(200), cluster, nodes) as play:
            play(rate, 1)
            run = play(rate, seconds)
        cpu = (
            f"{each / run.commands * 1000:.1f} ms" for each in (run.server_cpu, run.database_cpu)
        )
        print(f"| {nodes} | {run.p50:.0f} ms | {run.p99:.0f} ms | {' | '.join(cpu)} |", flush=True)


def news(cluster: Cluster, seconds: float) -> None:
    """Two nodes take moves, the third has a feed, and the fourth a watcher of each match."""
    flags = database_flags(cluster)
    arrived: dict[str, dict[bytes, float]] = {"feed": {}, "watcher": {}}

    def note(kind: str, hashes: Iterable[bytes]) -> None:
        with suppress(TurnlogError):
            for each in hashes:
                arrived[kind][each] = time.perf_counter()

    with scratch() as folder, ExitStack() as stack:
        first = stack.enter_context(running(folder / "0", *flags))
        others = (running(folder / str(n), *flags, f"--keys={first.data}") for n in range(1, 4))
        *writing, watched = (stack.enter_context(each) for each in others)
        writers = [each.client() for each in writing]
        reader, ids = watched.client(retry_for=0), new_matches(writers[0], 12)
        pages = first.client(retry_for=0).read_log(from_now=True, follow=True)
        streams = [("feed", (item.hash for page in pages for item in page.items))]
        streams += [("watcher", (m.receipt.hash for m in reader.watch(match_id=i))) for i in ids]
        for stream in streams:
            threading.Thread(target=note, args=stream, daemon=True).start()
        time.sleep(1)

        def play(number: int) -> dict[bytes, float]:
            client, rng, answered = writers[number % 2], Random(number), {}
            for seat, command in MOVES[: int(seconds * 5)]:
                time.sleep(rng.expovariate(5))
                receipt = client.submit(match_id=ids[number], seat=seat, command=command).receipt
                answered[receipt.hash] = time.perf_counter()
            return answered

        with ThreadPoolExecutor(len(ids)) as pool:
            answered = [pair for each in pool.map(play, range(len(ids))) for pair in each.items()]
        time.sleep(1)
    for kind, times in arrived.items():
        delays = [(times[entry] - when) * 1000 for entry, when in answered]
        spread = f"p50 {percentile(delays, 0.5):.0f} ms, p99 {percentile(delays, 0.99):.0f} ms"
        print(f"From a move's answer to a {kind} on another node: {spread}, of {len(delays)}")


def store_costs(name: str, cluster: Cluster) -> None:
    """With no server: a commit of one move in each of so many matches, and its projection."""
    with closing(Store(Postgres(cluster.new_database()), installed_games())) as store:
        for size in (1, 16, 128):
            group = [started_match(0, ("a", "b"), "cup=1", 0) for _ in range(size)]
            store.log.save_group(group)
            store.project_all()
            commits, projections = [], []
            for seq, move in enumerate(MOVES[:40], start=5):
                for match, *_ in group:
                    match.append(Action.sending(SEAT, *move), 0, bytes(16))
                request = [Accepted(str(seq).encode(), seq, b"", False)]
                began = time.perf_counter()
                store.log.save_group([Append(match, request) for match, *_ in group])
                commits.append((saved := time.perf_counter()) - began)
                store.project_all()
                projections.append(time.perf_counter() - saved)
            taken = (f"{median(each) * 1000:.1f} ms" for each in (commits, projections))
            print(f"| {name} | {size} | {' | '.join(taken)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rate", type=float, default=200, help="moves a second, on all nodes")
    parser.add_argument("--seconds", type=float, default=10)
    about = "instead, what a commit costs on PostgreSQL and on the Citus in TURNLOG_TEST_CITUS"
    parser.add_argument("--citus", action="store_true", help=about)
    args = parser.parse_args()
    if args.citus:
        print("| On | Matches | A commit | Ordering and projecting it |\n" + "| --- " * 4 + "|")
        for name, kind in (("PostgreSQL", Cluster), ("Citus", Citus)):
            with closing(kind(durable=True)) as cluster:
                store_costs(name, cluster)
        return
    build_generator()
    with closing(Cluster(durable=True)) as cluster, closing(cluster.with_slow_standby(DELAY_MS)):
        print(f"A commit takes {commit_ms(cluster):.1f} ms.")
        tables(cluster, args.rate, args.seconds)
        news(cluster, args.seconds)


if __name__ == "__main__":
    main()
