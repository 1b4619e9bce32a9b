"""Overload, a reconnect storm and cancelled watches, against a server of its own on loopback.

python -m benchmarks.overload [--watches 50000] [--storm 1000]
"""

import argparse
import asyncio
import time
from collections import Counter
from typing import Any

from google.rpc.code_pb2 import Code

from benchmarks.support.processes import megabytes, percentile, running, scratch
from tests.support.playing import start_hands
from tests.support.plugin import ROCK, throw
from turnlog.client import AsyncClient, TurnlogError
from turnlog.client.methods import SUBMIT_BATCH
from turnlog.v1.match_service_pb2 import SubmitBatchRequest, SubmitRequest

MAX_PENDING = 2000
CALLERS, BATCH, ROUNDS = 40, 500, 5
AT_ONCE = 100


def connect(server: Any, **options: Any) -> AsyncClient:
    return AsyncClient(server.address, data=server.data, **options)


async def overload(server: Any) -> None:
    """Ten times as many commands in flight as the server lets wait."""
    matches = [start_hands(server.client(), target=10**6) for _ in range(CALLERS)]
    outcomes: Counter[str] = Counter()
    waits: list[float] = []
    peak = before = megabytes(server.process.pid)

    async def flood(client: AsyncClient, match_id: str) -> None:
        nonlocal peak
        request = SubmitBatchRequest(
            requests=[
                SubmitRequest(match_id=match_id, seat=n % 2 + 1, command=throw(ROCK))
                for n in range(BATCH)
            ]
        )
        for _ in range(ROUNDS):
            sent = time.perf_counter()
            response = await client._session.call(SUBMIT_BATCH, request)
            waits.append(time.perf_counter() - sent)
            peak = max(peak, megabytes(server.process.pid))
            outcomes.update(grpc_code(result) for result in response.results)

    async with connect(server, retry_for=0, timeout=120) as client:
        await asyncio.gather(*(flood(client, match_id) for match_id in matches))
    stored = sum(server.client().get_match(match_id=m).match.seq - 4 for m in matches)
    assert stored == outcomes["OK"], "a shed command left a trace, or an accepted one none"
    print(f"Overload: {CALLERS * BATCH:,} commands in flight, --max-pending={MAX_PENDING}")
    print(f"  answers {dict(outcomes)}")
    print(
        f"  a batch took {percentile(waits, 0.5):.2f} s at the median, {max(waits):.2f} s at most"
    )
    print(f"  memory {before:.0f} MB before, {peak:.0f} MB at the peak")


def grpc_code(result: Any) -> str:
    return str(Code.Name(result.error.code))


async def storm(server: Any, size: int) -> None:
    """Watchers with a connection each lose their server, and all come back together."""
    match_id = start_hands(server.client())
    clients = [connect(server, retry_for=300) for _ in range(size)]
    watches = [client.watch(match_id=match_id) for client in clients]

    async def reach(watch: Any, seq: int) -> None:
        while (await anext(watch)).receipt.seq < seq:
            pass

    await asyncio.gather(*(reach(watch, 4) for watch in watches))
    resumed = asyncio.gather(*(reach(watch, 5) for watch in watches), return_exceptions=True)
    await asyncio.to_thread(server.crash_and_restart)
    started = time.perf_counter()
    await clients[0].submit(match_id=match_id, seat=1, command=throw(ROCK))
    failed = sum(isinstance(outcome, TurnlogError) for outcome in await resumed)
    seconds = time.perf_counter() - started
    print(f"Storm: {size:,} connections had the next move {seconds:.1f} s after a restart")
    print(f"  {failed} failed; memory {megabytes(server.process.pid):.0f} MB")
    await asyncio.gather(*(watch.aclose() for watch in watches))  # type: ignore[attr-defined]
    await asyncio.gather(*(client.close() for client in clients))


async def cancelled_watches(server: Any, total: int) -> None:
    match_id = start_hands(server.client())

    async def open_and_cancel(client: AsyncClient, times: int) -> None:
        for _ in range(times):
            watch: Any = client.watch(match_id=match_id)
            await anext(watch)
            await watch.aclose()

    print(f"Cancelled watches: memory {megabytes(server.process.pid):.0f} MB before")
    async with connect(server) as client:
        for fifth in range(1, 6):
            each = total // 5 // AT_ONCE
            await asyncio.gather(*(open_and_cancel(client, each) for _ in range(AT_ONCE)))
            await asyncio.sleep(0.5)
            memory, still_open = (
                megabytes(server.process.pid),
                server.metrics()["turnlog_open_streams"],
            )
            print(
                f"  {memory:.0f} MB after {fifth * each * AT_ONCE:,}; {still_open:.0f} streams open"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--watches", type=int, default=50_000)
    parser.add_argument("--storm", type=int, default=1000)
    args = parser.parse_args()
    flags = (f"--max-pending={MAX_PENDING}", "--metrics-listen=127.0.0.1:0")
    for trial in (
        overload,
        lambda server: storm(server, args.storm),
        lambda server: cancelled_watches(server, args.watches),
    ):
        with scratch() as folder, running(folder, *flags) as server:
            asyncio.run(trial(server))


if __name__ == "__main__":
    main()
