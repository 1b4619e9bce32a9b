"""How long a move takes to reach 1,000 watchers of one match, each with its view.

python -m benchmarks.watchers
"""

import asyncio
import time
from statistics import median

from benchmarks.support.processes import cpu_seconds, percentile, running, scratch
from benchmarks.support.workload import MOVES, new_matches
from turnlog.client import AsyncClient

WATCHERS, MEASURED = 1000, 50


async def watch(
    client: AsyncClient, match_id: str, seat: int, arrivals: asyncio.Queue[float]
) -> None:
    async for message in client.watch(
        match_id=match_id, seat=seat, with_views=True, with_sentences=True
    ):
        if message.WhichOneof("kind") in ("update", "caught_up"):
            arrivals.put_nowait(time.perf_counter())


async def main() -> None:
    with scratch() as folder, running(folder) as server:
        [match_id], arrivals = new_matches(server.client(), 1), asyncio.Queue[float]()
        async with AsyncClient(server.address, data=server.data) as client:
            tasks = [
                asyncio.create_task(watch(client, match_id, n % 3, arrivals))
                for n in range(WATCHERS)
            ]
            for _ in tasks:
                await arrivals.get()
            delays, last, cpu = [], [], cpu_seconds(server.process.pid)
            for seat, command in MOVES[:MEASURED]:
                sent = time.perf_counter()
                await client.submit(match_id=match_id, seat=seat, command=command)
                delays += [(await arrivals.get() - sent) * 1000 for _ in tasks]
                last.append(delays[-1])
            cpu = (cpu_seconds(server.process.pid) - cpu) / len(delays)
            for task in tasks:
                task.cancel()
    print(f"From Submit to {WATCHERS:,} watchers in one Python process, over {MEASURED} moves:")
    print(f"  p50 {percentile(delays, 0.5):.0f} ms, p99 {percentile(delays, 0.99):.0f} ms")
    print(f"  the last watcher: a median of {median(last):.0f} ms")
    print(f"  {cpu * 1e6:.0f} µs of server CPU for each message")


if __name__ == "__main__":
    asyncio.run(main())
