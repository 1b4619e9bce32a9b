"""Prints a comparison as the tables of docs/reference/performance.md."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import median

from benchmarks.peers.generator import Run

PEER_MEMORY, PEER_POSTGRES = "boardgame.io, in memory (not durable)", "boardgame.io, PostgreSQL"

Runs = Mapping[str, Sequence[Run]]
"""Each contender's run in each round."""


def spread(values: Sequence[float], form: str) -> str:
    return f"{median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def print_costs(measure: str, runs: Runs) -> None:
    print(f"\n| | {measure} | p50 | Server CPU | Database CPU | Generator busy |")
    print("| --- " * 6 + "|")
    for name, own in runs.items():
        commands = sum(run.commands for run in own)
        server = sum(run.server_cpu for run in own) / commands * 1e6
        database = sum(run.database_cpu for run in own) / commands * 1e6
        busy = sum(run.generator_cpu for run in own) / sum(run.seconds for run in own)
        rate, p50 = spread([run.rate for run in own], ",.0f"), median(run.p50 for run in own)
        apart = f"{database:,.0f} µs" if database else ""
        print(f"| {name} | {rate} | {p50:.0f} ms | {server:,.0f} µs | {apart} | {busy:.0%} |")


def print_targets(targets: Iterable[tuple[str, str, float]], runs: Runs) -> None:
    print("\n| | Against | Ratio | Target |\n" + "| --- " * 4 + "|")
    for ours, theirs, target in targets:
        ratios = [a.rate / b.rate for a, b in zip(runs[ours], runs[theirs], strict=True)]
        verdict = "met" if median(ratios) >= target else "missed"
        print(f"| {ours} | {theirs} | {spread(ratios, '.2f')} | {target}: {verdict} |", flush=True)
