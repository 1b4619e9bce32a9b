"""Real tables on 1, 2, 4 and 8 nodes of one PostgreSQL, whose commits wait for a standby.

python -m benchmarks.scale [--rate N] [--seconds S]

All nodes' commits take turns on one lock. The load is modest, so that a small machine measures
that lock and not its own processors.
"""

import argparse
import time
from contextlib import closing
from statistics import median

import psycopg

from benchmarks.peers.generator import build_generator
from benchmarks.peers.sites import Tables, turnlog_site
from tests.support.postgres import Cluster

NODES, DELAYS_MS = (1, 2, 4, 8), (2, 10)


def commit_ms(cluster: Cluster) -> float:
    times = []
    with psycopg.connect(cluster.new_database(), autocommit=True) as connection:
        connection.execute("CREATE TABLE trial (number int)")
        for _ in range(100):
            began = time.perf_counter()
            connection.execute("INSERT INTO trial VALUES (1)")
            times.append((time.perf_counter() - began) * 1000)
    return median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rate", type=float, default=200, help="moves a second, on all nodes")
    parser.add_argument("--seconds", type=float, default=10)
    args = parser.parse_args()
    build_generator()
    print("| A commit takes | Nodes | p50 | p99 | Database CPU for a move |\n" + "| --- " * 5 + "|")
    for delay in DELAYS_MS:
        with (
            closing(Cluster(durable=True)) as cluster,
            closing(cluster.with_slow_standby(delay)),
        ):
            taken = commit_ms(cluster)
            for nodes in NODES:
                with turnlog_site("backend", Tables(200), cluster, nodes) as play:
                    play(args.rate, 1)
                    run = play(args.rate, args.seconds)
                cpu = run.database_cpu / run.commands * 1e6
                times = f"{run.p50:.0f} ms | {run.p99:.0f} ms"
                print(f"| {taken:.1f} ms | {nodes} | {times} | {cpu:,.0f} µs |", flush=True)


if __name__ == "__main__":
    main()
