"""turnlog against boardgame.io, in one run and on the same work.

python -m benchmarks.compare [--only tables|flat-out] [--runs N] [--seconds S] [--chart FILE]

It needs Go, Node.js and PostgreSQL's server programs. Each round runs every contender once, and
ratios are taken within a round, so a change in the machine's speed touches both sides.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.peers import contenders, flat_out
from benchmarks.peers.chart import chart
from benchmarks.peers.generator import Run
from benchmarks.peers.report import PEER_MEMORY, PEER_POSTGRES, print_costs, print_targets
from benchmarks.peers.sites import LIMIT_MS, Play, Tables, highest_rate, peer_site, turnlog_site
from benchmarks.support.processes import ROOT
from tests.support.postgres import Cluster

SHAPES = {"backend": "through a backend", "grpc": "direct by gRPC", "http": "direct by HTTP"}
TARGETS = (
    ("turnlog through a backend, SQLite", PEER_MEMORY, 1),
    ("turnlog direct by gRPC, SQLite", PEER_MEMORY, 0.6),
    ("turnlog direct by HTTP, SQLite", PEER_MEMORY, 0.6),
    ("turnlog through a backend, PostgreSQL", PEER_POSTGRES, 6),
    ("turnlog direct by gRPC, PostgreSQL", PEER_POSTGRES, 3),
    ("turnlog direct by HTTP, PostgreSQL", PEER_POSTGRES, 3),
)
FIRST_RATE = 400


def sites(cluster: Any) -> dict[str, Callable[[], AbstractContextManager[Play]]]:
    field: dict[str, Callable[[], AbstractContextManager[Play]]] = {}
    for store, peer, database in (
        ("SQLite", PEER_MEMORY, None),
        ("PostgreSQL", PEER_POSTGRES, cluster),
    ):
        for shape, words in SHAPES.items():
            field[f"turnlog {words}, {store}"] = partial(turnlog_site, shape, Tables(), database)
        field[peer] = partial(peer_site, Tables(), database)
    return field


def compare_at_tables(cluster: Any, rounds: int, seconds: float, picture: Path) -> None:
    runs: dict[str, list[Run]] = defaultdict(list)
    for _ in range(rounds):
        for name, site in sites(cluster).items():
            with site() as play:
                start = runs[name][-1].rate if runs[name] else FIRST_RATE
                runs[name].append(highest_rate(play, start, seconds))
    print_costs("Moves a second", runs)
    print_targets(TARGETS, runs)
    title = f"Moves a second at {Tables().number:,} tables, with 99% seen within {LIMIT_MS} ms"
    picture.write_text(chart(title, {name: [r.rate for r in own] for name, own in runs.items()}))
    print(f"The chart is in {picture}.", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["tables", "flat-out"])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=3, help="for each run, or each rate tried")
    parser.add_argument("--chart", type=Path, default=ROOT / "build" / "throughput.svg")
    args = parser.parse_args()
    contenders.build()
    with closing(Cluster(durable=True)) as cluster:
        if args.only != "flat-out":
            compare_at_tables(cluster, args.runs, args.seconds, args.chart)
        if args.only != "tables":
            flat_out.compare(cluster, args.runs, args.seconds)


if __name__ == "__main__":
    main()
