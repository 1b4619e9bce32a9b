"""turnlog against boardgame.io, in one run and on the same work.

python -m benchmarks.compare [--only tables|flat-out] [--runs N] [--seconds S] [--chart FILE]

It needs Go, Node.js and PostgreSQL's server programs. Each round runs every contender once, and
ratios are taken within a round, so a change in the machine's speed touches both sides.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.peers import contenders, flat_out
from benchmarks.peers.chart import chart
from benchmarks.peers.generator import Run
from benchmarks.peers.report import PEER_MEMORY, PEER_POSTGRES, print_costs, print_targets
from benchmarks.peers.sites import (
    LIMIT_MS,
    TABLE_PAGES,
    Play,
    Tables,
    highest_rate,
    peer_site,
    turnlog_site,
)
from benchmarks.support.processes import ROOT
from tests.support.postgres import Cluster

SHAPES = {
    "backend": "through a backend",
    "socket": "on the socket",
    "grpc": "direct by gRPC",
    "http": "direct by HTTP",
}
PAGES = "turnlog's table pages, SQLite"
TARGETS = (
    ("turnlog through a backend, SQLite", PEER_MEMORY, 0.65),
    ("turnlog on the socket, SQLite", PEER_MEMORY, 0.55),
    ("turnlog through a backend, PostgreSQL", PEER_POSTGRES, 4.2),
    ("turnlog on the socket, PostgreSQL", PEER_POSTGRES, 4.2),
)

Site = Callable[[], AbstractContextManager[Play]]


def sites(cluster: Any) -> Iterator[tuple[str, Site, float]]:
    """Each with the rate from which its first search starts."""
    for store, peer, database, peers_rate in (
        ("SQLite", PEER_MEMORY, None, 1200),
        ("PostgreSQL", PEER_POSTGRES, cluster, 150),
    ):
        for shape, words in SHAPES.items():
            site = partial(turnlog_site, shape, Tables(), database)
            yield f"turnlog {words}, {store}", site, 250 if "direct" in words else 700
        yield peer, partial(peer_site, Tables(), database), peers_rate
    yield PAGES, partial(turnlog_site, "socket", TABLE_PAGES), 70


def compare_at_tables(cluster: Any, rounds: int, seconds: float, picture: Path) -> None:
    runs: dict[str, list[Run]] = defaultdict(list)
    for _ in range(rounds):
        for name, site, first_rate in sites(cluster):
            with site() as play:
                start = runs[name][-1].rate if runs[name] else first_rate
                runs[name].append(run := highest_rate(play, start, seconds))
            print(f"{name}: {run.rate:,.0f}", flush=True)
    print_costs("Moves a second", runs)
    print_targets(TARGETS, runs)
    title = f"Moves a second at {Tables().number:,} tables, with 99% seen within {LIMIT_MS} ms"
    rates = {name: [run.rate for run in own] for name, own in runs.items() if name != PAGES}
    picture.write_text(chart(title, rates))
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
