"""How soon 2,000 table pages are live again, when all of them reload after a restart.

python -m benchmarks.reload [--tables 500]

Each page makes the calls that the table page makes, with its script in the browser's cache.
After another restart the pages stay open, and only connect their sockets again.
"""

import argparse
import asyncio
import time
from collections.abc import Iterator
from contextlib import closing
from os import urandom
from typing import Any, NamedTuple
from uuid import uuid4

from google.protobuf.message import Message
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.support.filling import fill
from benchmarks.support.ports import PATHS
from benchmarks.support.processes import cpu_seconds, percentile, running, scratch
from benchmarks.support.workload import NAMES, PAGE_WATCH
from tests.support.postgres import free_port
from turnlog.engine import copy_of
from turnlog.match.aggregate import Match
from turnlog.match.model.actions import OPERATOR, SEAT, Action
from turnlog.match.views import fill_view
from turnlog.registry import installed_games
from turnlog.store.rows import Append
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import match_service_pb2 as pb
from turnlog.v1.admin_service_pb2 import GetCallerRequest
from turnlog.v1.catalog_service_pb2 import GetGameRequest
from turnlog.v1.match_pb2 import View

SEATS, MOVES = range(1, 5), range(64, 128)
JOURNAL_ENTRIES = 30


class Page(NamedTuple):
    token: str
    match_id: str
    seq: int


def played_match(number: int) -> Append:
    game, now = installed_games()["monopoly"], time.time_ns() // 1_000_000
    terms = log.Created(seats=len(SEATS))
    match = Match.create(game, str(uuid4()), terms, seed=urandom(32), time=now, salt=urandom(16))

    def actions() -> Iterator[Action]:
        yield from (Action(SEAT, log.Joined(seat=seat), seat) for seat in SEATS)
        yield Action(OPERATOR, log.Started())
        for _ in range(MOVES[number % len(MOVES)]):
            seat = match.head.header.awaited[0].seat
            yield Action.sending(SEAT, seat, fill_view(View(), match.head, seat).legal_commands[0])

    for action in actions():
        match.append(action, now, urandom(16))
    return Append(match)


async def make_calls(port: int, page: Page) -> None:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)

    async def ask(line: str, body: bytes = b"") -> None:
        head = f"{line} HTTP/1.1\r\nhost: turnlog\r\ncontent-length: {len(body)}\r\n"
        if line.startswith("POST"):
            head += f"authorization: Bearer {page.token}\r\ncontent-type: application/proto\r\n"
        writer.write(f"{head}\r\n".encode() + body)
        answer = await reader.readuntil(b"\r\n\r\n")
        assert answer.startswith(b"HTTP/1.1 200"), answer
        if b"chunked" in answer:
            while size := int(await reader.readline(), 16):
                await reader.readexactly(size + 2)
            await reader.readline()
        else:
            await reader.readexactly(int(answer.partition(b"content-length:")[2].split()[0]))
        if b"connection: close" in answer:
            raise ConnectionResetError

    calls: dict[str, Message] = {
        "GetCaller": GetCallerRequest(),
        "GetMatch": pb.GetMatchRequest(match_id=page.match_id),
        "GetGame": GetGameRequest(game="monopoly"),
    }
    lines = [("GET /table", b"")]
    lines += [(f"POST {PATHS[rpc]}", request.SerializeToString()) for rpc, request in calls.items()]
    for line, body in lines:
        try:
            await ask(line, body)
        except ConnectionResetError:
            writer.close()
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.close()


async def watch(socket: ClientConnection, page: Page, watch_id: int, request: Any) -> float:
    """Returns when it has caught up."""
    request.match_id = page.match_id
    start = pb.WatchManyRequest(start=[pb.WatchStart(watch_id=watch_id, request=request)])
    await socket.send(pb.SocketRequest(watch=start).SerializeToString())
    while True:
        for result in pb.SocketResponse.FromString(await socket.recv(decode=False)).watch.results:
            assert not result.HasField("error"), result.error.message
            if result.response.HasField("caught_up"):
                return time.perf_counter()


async def come_back(port: int, page: Page, resumes: bool, sockets: list[Any]) -> list[float]:
    """When it is live, and when it has its journal."""
    request = copy_of(PAGE_WATCH)
    if resumes:
        request.after_seq = page.seq
    else:
        await make_calls(port, page)
    address = f"ws://127.0.0.1:{port}/socket"
    socket = await connect(address, proxy=None, open_timeout=None, ping_interval=None)
    sockets.append(socket)
    await socket.send(pb.SocketRequest(token=page.token).SerializeToString())
    await socket.recv()
    live = await watch(socket, page, 1, request)
    journal = pb.WatchRequest(after_seq=page.seq - JOURNAL_ENTRIES, with_sentences=True)
    journal.display.seat_names.extend(NAMES)
    return [live, live if resumes else await watch(socket, page, 2, journal)]


async def storm(port: int, pages: list[Page], resumes: bool) -> None:
    began, sockets = time.perf_counter(), list[Any]()
    times = await asyncio.gather(*(come_back(port, page, resumes, sockets) for page in pages))
    for what, ends in zip(
        ("were live", "had their journals"), zip(*times, strict=True), strict=True
    ):
        half, last = percentile(list(ends), 0.5) - began, max(ends) - began
        print(f"Half of {len(pages):,} pages {what} after {half:.1f} s, and all after {last:.1f} s")
    for socket in sockets:
        socket.transport.abort()


def seated_pages(server: Any) -> list[Page]:
    """Reading each match also has its snapshot stored, as playing it would have."""
    with closing(server.client()) as client:
        matches = client.list_matches(page_size=1000).matches
        return [
            Page(
                client.create_token(role="ROLE_SEAT", match_id=m.match_id, seat=seat).token,
                m.match_id,
                m.seq,
            )
            for m in matches
            for seat in SEATS
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=500, choices=range(1, 1001), metavar="N")
    args, port = parser.parse_args(), free_port()
    with scratch() as folder:
        fill(folder / "data", map(played_match, range(args.tables)))
        with running(folder, f"--http-listen=127.0.0.1:{port}") as server:
            pages = seated_pages(server)
            for resumes in (False, True):
                print("Their sockets connect again:" if resumes else "They reload:")
                server.stop()
                cpu = cpu_seconds(server.start().process.pid)
                asyncio.run(storm(port, pages, resumes))
                print(f"The node used {cpu_seconds(server.process.pid) - cpu:.1f} s of CPU")


if __name__ == "__main__":
    main()
