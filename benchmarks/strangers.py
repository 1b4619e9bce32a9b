"""What callers with no valid token do to a quiet player, to clocks, and to the server's memory.

python -m benchmarks.strangers [--only TEXT] [--seconds N]
"""

import argparse
import asyncio
import multiprocessing
import os
import time
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from functools import cache, partial
from multiprocessing.synchronize import Event
from typing import Any

import grpc

from benchmarks.fairness import PAUSE_SECONDS, STARTING_SECONDS, observe, seats_moves
from benchmarks.support.ports import PATHS, CallFailed
from benchmarks.support.processes import running, scratch
from benchmarks.support.workload import MOVES
from turnlog.common.folder import http_url

CALLERS = 300
FORGED = "eyJhbGciOiJIUzI1NiJ9.eyJhdWQiOiJ0dXJubG9nIn0." + "A" * 43
POST = f"POST {PATHS['GetView']} HTTP/1.1\r\nhost: x\r\ncontent-type: application/json\r\n"
UPGRADE = (
    "GET /socket HTTP/1.1\r\nhost: x\r\nconnection: upgrade\r\nupgrade: websocket\r\n"
    "sec-websocket-version: 13\r\nsec-websocket-key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
)

Caller = Callable[[str], Awaitable[None]]


async def repeat(head: str, again: str, address: str) -> None:
    """Send `head`, and then `again` for as long as the server takes it."""
    host, _, port = address.rpartition(":")
    reader, writer = await asyncio.open_connection(host, port)
    with closing(writer):
        writer.write(head.encode())
        while True:
            writer.write(again.encode())
            await writer.drain()
            if "HTTP/1.1" in again or not again:
                if not await reader.read(2**20):
                    return
            else:
                await asyncio.sleep(0)


@cache
def channel(address: str) -> Any:
    return grpc.aio.insecure_channel(address, [("grpc.enable_http_proxy", 0)])


async def call(rpc: str, address: str) -> None:
    metadata = (("authorization", f"Bearer {FORGED}"),)
    await channel(address).unary_unary(PATHS.get(rpc, rpc))(b"", metadata=metadata)


def get(path: str, headers: str = "") -> Caller:
    return partial(repeat, "", f"GET {path} HTTP/1.1\r\nhost: x\r\n{headers}\r\n")


CHUNKS = partial(repeat, f"{POST}transfer-encoding: chunked\r\n\r\n", "1\r\n \r\n" * 1000)
FLOODS: dict[str, tuple[str, Caller]] = {
    "gRPC, a forged token": ("grpc", partial(call, "GetView")),
    "gRPC, a forged token, a stream": ("grpc", partial(call, "Watch")),
    "gRPC, health checks": ("grpc", partial(call, "/grpc.health.v1.Health/Check")),
    "gRPC, no such method": ("grpc", partial(call, "/no.Such/Method")),
    "gRPC, silent connections": ("grpc", partial(repeat, "", "")),
    "HTTP, no token": ("http", partial(repeat, "", f"{POST}content-length: 2\r\n\r\n{{}}")),
    "HTTP, a forged token": (
        "http",
        partial(repeat, "", f"{POST}authorization: Bearer {FORGED}\r\n\r\n"),
    ),
    "HTTP, pages": ("http", get("/table.css")),
    "HTTP, a connection for each page": ("http", get("/table", "connection: close\r\n")),
    "HTTP, one-byte chunks": ("http", CHUNKS),
    "HTTP, sockets that send junk": ("http", partial(repeat, UPGRADE, "x" * 100)),
    "HTTP, half a request": ("http", partial(repeat, POST, "")),
    "HTTP, sockets that never speak": ("http", partial(repeat, UPGRADE, "")),
    "metrics, /metrics": ("metrics", get("/metrics")),
    "metrics, one-byte chunks": ("metrics", CHUNKS),
}


def flood(name: str, address: str, seconds: float, begun: Event) -> None:
    async def caller() -> None:
        while True:
            with suppress(*CallFailed):
                await FLOODS[name][1](address)

    async def callers() -> None:
        await asyncio.wait([asyncio.create_task(caller()) for _ in range(CALLERS)], timeout=seconds)

    os.nice(19)  # It shares the server's cores.
    begun.set()
    asyncio.run(callers())


def measure(name: str, seconds: float) -> None:
    flags = "--http-listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0"
    with scratch() as folder, running(folder, *flags) as server:
        addresses = {
            "grpc": server.address,
            "http": (http_url(server.data) or "").removeprefix("http://"),
            "metrics": next(e["address"] for e in server.logs() if e["event"] == "metrics_served"),
        }
        moves = seats_moves(server, int(2 * seconds / PAUSE_SECONDS / len(MOVES)) + 1)
        quiet = observe(server, moves, seconds)
        processes = multiprocessing.get_context("spawn")
        begun = processes.Event()
        arguments = name, addresses[FLOODS[name][0]], seconds + STARTING_SECONDS + 5, begun
        flooder = processes.Process(target=flood, args=arguments)
        flooder.start()
        try:
            assert begun.wait(120), "the flood did not begin"
            time.sleep(STARTING_SECONDS)
            flooded = observe(server, moves, seconds)
        finally:
            flooder.kill()
    print(
        f"{name:<36}{quiet.p99_ms:>7.1f}{flooded.p99_ms:>9.1f}{flooded.p99_ms / quiet.p99_ms:>7.1f}"
        f"{flooded.late_ms:>10}{flooded.megabytes - quiet.megabytes:>8.0f}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="the floods whose names hold this text")
    parser.add_argument("--seconds", type=float, default=4, help="of quiet, and then of flood")
    args = parser.parse_args()
    print(f"{'Flood':<33}{'p99, quiet':>10}{'flooded':>9}{'ratio':>7}{'clock, ms':>10}{'+MB':>8}")
    for each in FLOODS:
        if args.only in each:
            measure(each, args.seconds)
