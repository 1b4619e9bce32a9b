"""What another namespace's service can send, besides all that a seat can."""

import asyncio
import os
import time
from collections.abc import AsyncIterator
from functools import partial
from multiprocessing.synchronize import Event
from typing import Any

from benchmarks.support.floods import (
    FLOODS,
    SOCKET_FLOODS,
    Flood,
    Flooder,
    Target,
    again_and_again,
    calls,
)
from benchmarks.support.workload import MOVES
from turnlog.client import AsyncClient
from turnlog.match.model.times import duration
from turnlog.v1 import admin_service_pb2 as admin
from turnlog.v1 import audit_service_pb2 as audit
from turnlog.v1 import match_service_pb2 as pb
from turnlog.v1.display_pb2 import Display
from turnlog.v1.log_pb2 import BOT_STANDARD, Clock

_TABLE: dict[str, Any] = {"game": "machi_koro", "player_ids": ["a", "b"], "start": True}


def _client(flooder: Flooder) -> AsyncClient:
    return AsyncClient(flooder.target.address, token=flooder.target.token)


async def _commands(client: AsyncClient, matches: int) -> list[pb.SubmitRequest]:
    """Whole matches' worth of commands that will be accepted."""
    created = await asyncio.gather(*(client.create_match(**_TABLE) for _ in range(matches)))
    return [
        pb.SubmitRequest(match_id=each.match.match_id, seat=seat, command=command, return_view=True)
        for seat, command in MOVES
        for each in created
    ]


async def _batches(flooder: Flooder) -> None:
    client = _client(flooder)

    async def batch() -> None:
        request = pb.SubmitBatchRequest(requests=await _commands(client, 5))
        await flooder.port.call("SubmitBatch", request.SerializeToString())

    await again_and_again(20, batch)


async def _submits(flooder: Flooder) -> None:
    client = _client(flooder)

    async def match() -> None:
        for request in await _commands(client, 1):
            await flooder.port.call("Submit", request.SerializeToString())

    await again_and_again(300, match)


async def _plays(flooder: Flooder) -> None:
    client = _client(flooder)

    async def messages() -> AsyncIterator[bytes]:
        while True:
            yield pb.PlayRequest(requests=await _commands(client, 5)).SerializeToString()

    async def stream() -> None:
        async for _ in flooder.port.stream("Play", messages()):
            pass

    await again_and_again(10, stream)


async def _seats(flooder: Flooder) -> None:
    """Each has a share of its own, and asks for little."""
    client = _client(flooder)

    async def table() -> None:
        match_id = (await client.create_match(**_TABLE)).match.match_id
        token = (await client.create_token(role=admin.ROLE_SEAT, match_id=match_id, seat=1)).token
        port = Flooder(flooder.target._replace(token=token)).port
        data = pb.GetViewRequest(match_id=match_id, display=Display(board=True)).SerializeToString()
        while True:
            await port.call("GetView", data)

    await again_and_again(200, table)


async def _watches(flooder: Flooder) -> None:
    request = pb.WatchRequest(match_id=flooder.match_id, after_seq=0, with_views=True)
    starts = [pb.WatchStart(watch_id=number, request=request) for number in range(2000)]

    async def messages() -> AsyncIterator[bytes]:
        yield pb.WatchManyRequest(start=starts).SerializeToString()

    async def stream() -> None:
        async for _ in flooder.port.stream("WatchMany", messages()):
            pass

    await again_and_again(2, stream)


async def _deadlines(flooder: Flooder) -> None:
    """All the matches that it can create in a second fall due together, again and again."""
    client = _client(flooder)

    async def create() -> None:
        left = duration(1100 - time.time_ns() // 1_000_000 % 1000)
        await client.create_match(**_TABLE, clock=Clock(per_decision=left, max_timeouts=1000))

    await again_and_again(100, create)


_BOTS = dict.fromkeys(range(1, 5), BOT_STANDARD)

_OF_A_SERVICE: dict[str, Flood] = {
    "SubmitBatch, 20 of 1,000 commands": _batches,
    "Submit, accepted": _submits,
    "Play, 10 streams of accepted commands": _plays,
    "GetView by 200 seats' tokens": _seats,
    "WatchMany from 0, 4,000 watches": _watches,
    "Deadlines together": _deadlines,
    "CreateMatch": calls("CreateMatch", pb.CreateMatchRequest, **_TABLE),
    "CreateMatch of bots alone": calls(
        "CreateMatch", pb.CreateMatchRequest, game="monopoly", bots=_BOTS, start=True
    ),
    "ForkMatch": calls("ForkMatch", pb.ForkMatchRequest, seq=127),
    "ListMatches": calls("ListMatches", pb.ListMatchesRequest, page_size=1000),
    "ReadLog": lambda f: f.streams("ReadLog", audit.ReadLogRequest(with_events=True), 50),
    "ListRefusals": calls("ListRefusals", audit.ListRefusalsRequest),
    "CreateToken": calls("CreateToken", admin.CreateTokenRequest, role="ROLE_SEAT", seat=1),
    "ForgetPlayer": partial(
        Flooder.calls, rpc="ForgetPlayer", request=admin.ForgetPlayerRequest(player_id="nobody")
    ),
}
TENANT_FLOODS = _OF_A_SERVICE | {
    name: flood
    for name, flood in FLOODS.items()
    if not name.startswith(("LeaveMatch", "ListMatches", "StartMatch")) and "Rematch" not in name
}


def flood(name: str, target: Target, seconds: float, is_tenant: bool, begun: Event) -> None:
    """A process's whole work. A real flood comes from another machine, so this one yields."""
    os.nice(19)
    begun.set()

    async def for_a_while() -> None:
        flooding = asyncio.ensure_future(
            (TENANT_FLOODS if is_tenant else FLOODS | SOCKET_FLOODS)[name](Flooder(target))
        )
        await asyncio.wait([flooding], timeout=seconds)
        if flooding.done():
            flooding.result()  # A flood never ends by itself.
        os._exit(0)

    asyncio.run(for_a_while())
