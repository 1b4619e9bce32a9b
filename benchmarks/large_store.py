"""A store of 100,000 matches and 1,000,000 entries: listing, proofs, throughput and the audit.

python -m benchmarks.large_store [--audit]
"""

import argparse
import asyncio
import os
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.support.filling import fill, started_match
from benchmarks.support.processes import running, scratch
from benchmarks.support.workload import CALLERS, new_matches, plan
from benchmarks.throughput import by_batch
from turnlog.client import AsyncClient, Client
from turnlog.store.rows import Append
from turnlog.v1.log_pb2 import MATCH_STATUS_ENDED, MATCH_STATUS_RUNNING

MATCHES, MOVES_EACH, RUNS = 100_000, 6, 5
START = time.time_ns() // 1_000_000 - MATCHES * 1000


def stored_match(number: int) -> Append:
    """One a second. `regular` is in every match and never awaited, which is the worst case."""
    players = (f"player-{number % 5000}", "regular")
    return started_match(START + number * 1000, players, f"cup={number % 100}", MOVES_EACH)


def milliseconds(call: Callable[[], object], times: int = 11) -> float:
    taken = []
    for _ in range(times):
        began = time.perf_counter()
        call()
        taken.append((time.perf_counter() - began) * 1000)
    return median(taken)


def listing(client: Client) -> None:
    midway = datetime.fromtimestamp(START / 1000 + MATCHES / 2, UTC)
    searches: dict[str, dict[str, Any]] = {
        "no filter": {},
        "game and status": {"game": "machi_koro", "status": MATCH_STATUS_RUNNING},
        "a status that none has": {"status": MATCH_STATUS_ENDED},
        "open seats": {"open_seats": True},
        "player": {"player_id": "player-7"},
        "waiting for a player": {"player_id": "player-7", "waiting_for_player": True},
        "label": {"labels": {"cup": "7"}},
        "label, and a status that none has": {"labels": {"cup": "7"}, "status": MATCH_STATUS_ENDED},
        "player, around a time": {
            "player_id": "player-7",
            "created_before": midway,
            "updated_after": midway,
        },
        "created before": {"created_before": midway},
        "waiting for a player who is in all 100,000": {
            "player_id": "regular",
            "waiting_for_player": True,
        },
    }
    print("ListMatches, a page of 50, median of 11:")
    for name, filters in searches.items():
        print(f"  {name:<44}{milliseconds(partial(client.list_matches, **filters)):>7.1f} ms")


def proofs(client: Client) -> None:
    size = client.get_checkpoint().checkpoint.size
    match_id = client.list_matches(player_id="player-7").matches[-1].match_id
    for name, call in (
        ("inclusion", lambda: client.get_inclusion_proof(match_id=match_id)),
        ("consistency", lambda: client.get_consistency_proof(old_size=123_457)),
    ):
        length, taken = len(call().hashes), milliseconds(call)
        print(f"Proof of {name} among {size:,}: {length} hashes, {taken:.1f} ms")


async def batch_rate(server: Any) -> float:
    callers = plan(new_matches(server.client(), 2 * CALLERS))
    async with AsyncClient(server.address, data=server.data) as client:
        began = time.perf_counter()
        await by_batch(client, callers)
        return sum(map(len, callers)) / (time.perf_counter() - began)


def throughput(full: Any, folder: Path) -> None:
    ratios = []
    for run in range(RUNS):
        with running(folder / f"empty-{run}") as empty:
            ratios.append(asyncio.run(batch_rate(full)) / asyncio.run(batch_rate(empty)))
    spread = f"{min(ratios):.0%} to {max(ratios):.0%}"
    print(f"SubmitBatch against an empty store: {median(ratios):.0%} ({spread}, {RUNS} runs)")


def audit(data: Path) -> None:
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "turnlog.cli", "audit", f"--data={data}"])
    peak = os.wait4(process.pid, 0)[2].ru_maxrss / 1000
    print(f"turnlog audit: {time.perf_counter() - began:.0f} s, {peak:.0f} MB at most")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--audit", action="store_true", help="also audit it, which takes minutes")
    with_audit = parser.parse_args().audit
    with scratch() as folder:
        fill(folder / "data", map(stored_match, range(MATCHES)))
        with running(folder) as server:
            listing(server.client())
            proofs(server.client())
            throughput(server, folder)
        if with_audit:
            audit(folder / "data")


if __name__ == "__main__":
    main()
