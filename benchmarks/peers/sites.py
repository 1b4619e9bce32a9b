"""A site of many slow tables, at which every seat gets its new view after every move."""

import json
from base64 import b64encode
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, NamedTuple
from uuid import uuid4

from benchmarks.peers.contenders import PEER_MOVES, database_flags, peer_server
from benchmarks.peers.generator import LOAD, Run, generator
from benchmarks.support.processes import running, scratch
from benchmarks.support.workload import MOVES, PAGE_WATCH, new_matches
from turnlog.client import Client
from turnlog.common.folder import HTTP_URL
from turnlog.v1.admin_service_pb2 import ROLE_SEAT, ROLE_SERVICE
from turnlog.v1.match_service_pb2 import WatchRequest

LIMIT_MS = 50
"""Within which 99% of moves must reach every seat."""
SHAPES = ("backend", "socket", "grpc", "http")
ON_THE_HTTP_PORT = ("socket", "http")
GROWTH, HALVINGS = 1.4, 3

Play = Callable[[float, float], Run]
"""Plays at so many moves a second, for so many seconds."""


class Tables(NamedTuple):
    number: int = 1000
    game: str = "machi_koro"
    seats: int = 2
    watch: WatchRequest = WatchRequest(with_views=True)
    """What each seat asks for."""


TABLE_PAGES = Tables(250, "monopoly", 4, PAGE_WATCH)


@contextmanager
def turnlog_site(shape: str, tables: Tables, cluster: Any = None, nodes: int = 1) -> Iterator[Play]:
    flags = [*database_flags(cluster), *["--http-listen=127.0.0.1:0"] * (shape in ON_THE_HTTP_PORT)]
    with scratch() as folder, ExitStack() as stack:
        first = stack.enter_context(running(folder / "1", *flags))
        servers = [first] + [
            stack.enter_context(running(folder / str(number), *flags, f"--keys={first.data}"))
            for number in range(2, nodes + 1)
        ]
        client = first.client()
        ids = new_matches(client, tables.number, tables.game, tables.seats)
        with ThreadPoolExecutor(16) as pool:
            seated = list(pool.map(partial(_seated, client, shape, tables.seats), ids))
        plan = {
            "shape": shape,
            "ports": [_port(server, shape) for server in servers],
            "token": client.create_token(role=ROLE_SERVICE, subject="site").token,
            "watch": b64encode(tables.watch.SerializeToString()).decode(),
            "tables": seated,
        }
        if (tables.game, tables.seats) == ("machi_koro", 2):
            plan["script"] = [_move(seat, move.SerializeToString()) for seat, move in MOVES]
        with _playing(plan, [server.process.pid for server in servers], cluster) as play:
            yield play


@contextmanager
def peer_site(tables: Tables, cluster: Any = None) -> Iterator[Play]:
    with peer_server(cluster) as (pid, port):
        plan = {
            "shape": "boardgame.io",
            "ports": [port],
            "tables": [{"id": str(uuid4()), "tokens": ["", ""]} for _ in range(tables.number)],
            "script": [
                _move(seat, json.dumps({"type": name, "args": arguments})[1:-1].encode())
                for seat, name, *arguments in PEER_MOVES
            ],
        }
        with _playing(plan, [pid], cluster) as play:
            yield play


def highest_rate(play: Play, start: float, seconds: float) -> Run:
    """The run with the most moves a second that kept the limit. A rate that just misses gets a
    second try, so that one stall of the machine does not end the search."""

    def keeps_limit(rate: float) -> bool:
        for _ in range(2):
            if (run := play(rate, seconds)).p99 <= LIMIT_MS:
                kept[rate] = run
                return True
            if run.p50 > LIMIT_MS:
                break
        return False

    kept: dict[float, Run] = {}
    play(start, seconds)  # It warms caches, and gives V8 the time to compile the hot paths.
    low = high = start
    while keeps_limit(high):
        low, high = high, high * GROWTH
    while not kept:
        assert low > 1, "No rate keeps the limit."
        low, high = low / GROWTH, low
        keeps_limit(low)
    for _ in range(HALVINGS):
        middle = (low * high) ** 0.5
        low, high = (middle, high) if keeps_limit(middle) else (low, middle)
    return kept[low]


@contextmanager
def _playing(plan: object, servers: list[int], cluster: Any) -> Iterator[Play]:
    with generator([LOAD, "tables"], plan, servers, cluster) as run:
        yield lambda rate, seconds: run({"rate": rate, "seconds": seconds, "limit": LIMIT_MS})


def _seated(client: Client, shape: str, seats: int, match_id: str) -> dict[str, object]:
    def token(seat: int) -> str:
        return client.create_token(role=ROLE_SEAT, match_id=match_id, seat=seat).token

    tokens = ["" if shape == "backend" else token(seat) for seat in range(1, seats + 1)]
    return {"id": match_id, "tokens": tokens}


def _port(server: Any, shape: str) -> int:
    address = (server.data / HTTP_URL).read_text() if shape in ON_THE_HTTP_PORT else server.address
    return int(address.rpartition(":")[2])


def _move(seat: int, command: bytes) -> dict[str, object]:
    return {"seat": seat, "command": b64encode(command).decode()}
