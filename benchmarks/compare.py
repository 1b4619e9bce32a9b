"""turnlog against boardgame.io and two baselines, in one run and on the same work.

python -m benchmarks.compare [--runs N] [--seconds S] [--chart FILE]

It needs Go, Node.js and PostgreSQL's server programs. Each round runs every contender once, and
ratios are taken within a round, so a change in the machine's speed touches both sides.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.peers import contenders
from benchmarks.peers.chart import chart
from benchmarks.peers.contenders import Load
from benchmarks.peers.generator import Run
from benchmarks.support.processes import ROOT, percentile
from benchmarks.support.workload import CALLERS
from tests.support.postgres import Cluster

PEER_MEMORY, PEER_POSTGRES = "boardgame.io, in memory (not durable)", "boardgame.io, PostgreSQL"
EMPTY = "an empty gRPC call"
UNPACKED = "turnlog Play, SQLite, sent one by one"
TARGETS = (
    ("turnlog Submit, PostgreSQL", PEER_POSTGRES, 4),
    ("turnlog SubmitBatch, PostgreSQL", PEER_POSTGRES, 25),
    ("turnlog Play, SQLite", PEER_MEMORY, 1),
    (UNPACKED, PEER_MEMORY, 1),
    ("turnlog Submit, SQLite", EMPTY, 0.6),
)
LONE = ("turnlog Submit, SQLite", "turnlog Submit, PostgreSQL", PEER_MEMORY, PEER_POSTGRES)

Contender = tuple[Callable[[Load], Run], int]
"""How to run it, and how many matches each caller may need in a run."""


def line_up(cluster: Any) -> dict[str, Contender]:
    field: dict[str, Contender] = {}
    for name, database in (("SQLite", None), ("PostgreSQL", cluster)):
        for rpc, matches in (("SubmitBatch", 4), ("Play", 3), ("Submit", 2)):
            run = partial(contenders.turnlog, rpc, cluster=database)
            field[f"turnlog {rpc}, {name}"] = (run, matches)
        plain = partial(contenders.plain_eventsourcing, cluster=database)
        field[f"plain eventsourcing, {name}"] = (plain, 1)
    field[UNPACKED] = (lambda load: contenders.turnlog("Play", replace(load, pack=False)), 2)
    field[PEER_MEMORY] = (contenders.boardgame_io, 3)
    field[PEER_POSTGRES] = (partial(contenders.boardgame_io, cluster=cluster), 1)
    field[EMPTY] = (contenders.empty_call, 4)
    return field


def spread(values: Sequence[float], form: str) -> str:
    return f"{median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def print_rates(runs: dict[str, list[Run]]) -> None:
    print(
        "\n| | Commands a second | Server CPU | Database CPU | Generator busy |\n"
        + "| --- " * 5
        + "|"
    )
    for name, own in runs.items():
        commands = sum(run.commands for run in own)
        server = sum(run.server_cpu for run in own) / commands * 1e6
        database = sum(run.database_cpu for run in own) / commands * 1e6
        busy = sum(run.generator_cpu for run in own) / sum(run.seconds for run in own)
        rate, apart = (
            spread([run.rate for run in own], ",.0f"),
            f"{database:,.0f} µs" * bool(database),
        )
        print(f"| {name} | {rate} | {server:,.0f} µs | {apart} | {busy:.0%} |")


def print_targets(runs: dict[str, list[Run]]) -> None:
    print("\n| | Against | Ratio | Target |\n" + "| --- " * 4 + "|")
    for ours, theirs, target in TARGETS:
        ratios = [a.rate / b.rate for a, b in zip(runs[ours], runs[theirs], strict=True)]
        verdict = "met" if median(ratios) >= target else "missed"
        print(f"| {ours} | {theirs} | {spread(ratios, '.2f')} | {target}: {verdict} |")


def print_latencies(title: str, runs: dict[str, Run]) -> None:
    print(f"\n| {title} | p50 | p99 |\n" + "| --- " * 3 + "|")
    for name, run in runs.items():
        p50, p99 = (percentile(run.latencies, share) for share in (0.5, 0.99))
        print(f"| {name} | {p50:.1f} ms | {p99:.1f} ms |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=4, help="the most that one run takes")
    parser.add_argument("--chart", type=Path, default=ROOT / "build" / "throughput.svg")
    args = parser.parse_args()
    contenders.build()

    runs: dict[str, list[Run]] = defaultdict(list)
    with closing(Cluster(durable=True)) as cluster:
        field = line_up(cluster)
        for _ in range(args.runs):
            for name, (run, matches) in field.items():
                runs[name].append(run(Load(args.seconds, matches)))
        print_rates(runs)
        print_targets(runs)
        lone = Load(args.seconds, matches=3, callers=1)
        print_latencies("A lone caller", {name: field[name][0](lone) for name in LONE})
        at_half = {
            name: run(Load(args.seconds, matches, rate=median(r.rate for r in runs[name]) / 2))
            for name, (run, matches) in field.items()
            if name.startswith("turnlog")
        }
        print_latencies("At half of peak load", at_half)

    stored = runs["turnlog SubmitBatch, SQLite"][0]
    each = stored.stored_bytes / stored.commands
    print(f"\nStored in SQLite, indexes included: {each:.0f} bytes a command")
    rates = {name: [run.rate for run in own] for name, own in runs.items()}
    args.chart.write_text(chart(f"Commands a second, {CALLERS} matches at once", rates))
    print(f"The chart is in {args.chart}.")


if __name__ == "__main__":
    main()
