"""Commands a second through Submit, Play and SubmitBatch, with the Python client, on SQLite.

python -m benchmarks.throughput [--matches N]
"""

import argparse
import asyncio
import time

from benchmarks.support.processes import cpu_seconds, running, scratch
from benchmarks.support.workload import CALLERS, MOVES, new_matches, plan
from turnlog.client import AsyncClient, response_of
from turnlog.v1.match_service_pb2 import SubmitRequest

Plan = list[list[SubmitRequest]]


async def by_submit(client: AsyncClient, callers: Plan) -> None:
    async def call(requests: list[SubmitRequest]) -> None:
        for r in requests:
            await client.submit(match_id=r.match_id, seat=r.seat, command=r.command)

    await asyncio.gather(*map(call, callers))


async def by_play(client: AsyncClient, callers: Plan) -> None:
    """One stream, with one command outstanding for each match."""
    in_order = [request for step in zip(*callers, strict=True) for request in step]
    async with client.play() as stream:
        for request in in_order[:CALLERS]:
            stream.send(request)
        for index in range(CALLERS, len(in_order) + CALLERS):
            response_of(await stream.receive())
            if index < len(in_order):
                stream.send(in_order[index])


async def by_batch(client: AsyncClient, callers: Plan) -> None:
    for step in zip(*callers, strict=True):
        for result in await client.submit_batch(step):
            response_of(result)


async def measure(rounds: int) -> None:
    with scratch() as folder, running(folder) as server:
        print(f"{CALLERS} matches at once, {rounds * CALLERS * len(MOVES):,} commands each way")
        async with AsyncClient(server.address, data=server.data) as client:
            for name, way in (("Submit", by_submit), ("Play", by_play), ("SubmitBatch", by_batch)):
                callers = plan(new_matches(server.client(), rounds * CALLERS))
                began, cpu = time.perf_counter(), cpu_seconds(server.process.pid)
                await way(client, callers)
                seconds, cpu = time.perf_counter() - began, cpu_seconds(server.process.pid) - cpu
                sent = sum(map(len, callers))
                rate, each = sent / seconds, cpu / sent * 1e6
                print(f"{name:<12}{rate:>8,.0f} a second{each:>6.0f} µs of server CPU each")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=1, help="for each caller, in turn")
    asyncio.run(measure(parser.parse_args().matches))
