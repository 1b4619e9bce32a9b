"""The comparison in which 64 callers send commands as fast as they are answered."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.peers import contenders
from benchmarks.peers.contenders import Load
from benchmarks.peers.generator import Run
from benchmarks.peers.report import PEER_MEMORY, PEER_POSTGRES, print_costs, print_targets

EMPTY = "an empty gRPC call"
TARGETS = (
    ("turnlog Submit, PostgreSQL", PEER_POSTGRES, 6),
    ("turnlog SubmitBatch, PostgreSQL", PEER_POSTGRES, 18),
    ("turnlog Submit, SQLite", EMPTY, 0.55),
    ("turnlog Play, SQLite", PEER_MEMORY, 1),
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
    field[PEER_MEMORY] = (contenders.boardgame_io, 3)
    field[PEER_POSTGRES] = (partial(contenders.boardgame_io, cluster=cluster), 1)
    field[EMPTY] = (contenders.empty_call, 4)
    return field


def compare(cluster: Any, rounds: int, seconds: float) -> None:
    runs: dict[str, list[Run]] = defaultdict(list)
    field = line_up(cluster)
    for _ in range(rounds):
        for name, (run, matches) in field.items():
            runs[name].append(run(Load(seconds, matches)))
    print_costs("Commands a second", runs)
    print_targets(TARGETS, runs)
    print("\n| A lone caller | p50 | p99 |\n" + "| --- " * 3 + "|")
    for name in LONE:
        lone = field[name][0](Load(seconds, matches=3, callers=1))
        print(f"| {name} | {lone.p50:.1f} ms | {lone.p99:.1f} ms |")
    stored = runs["turnlog SubmitBatch, SQLite"][0]
    each = stored.stored_bytes / stored.commands
    print(f"\nStored in SQLite, indexes included: {each:.0f} bytes a command", flush=True)
