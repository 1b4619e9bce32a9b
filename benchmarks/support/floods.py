"""What one greedy token can send. Each flood runs until its process is ended."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, suppress
from functools import partial
from typing import Any, NamedTuple
from uuid import uuid4

from google.protobuf.message import Message

from benchmarks.support.ports import PORTS, CallFailed
from turnlog.v1 import admin_service_pb2 as admin
from turnlog.v1 import audit_service_pb2 as audit
from turnlog.v1 import catalog_service_pb2 as catalog
from turnlog.v1 import match_service_pb2 as pb
from turnlog.v1.envelope_pb2 import Command

CALLS_AT_ONCE = 300
_ENROLMENT = {"public_key": bytes(range(32)), "commitment": bytes(32), "links": 10_000}
_DRAWN = {"board": True, "forms": True}


class Target(NamedTuple):
    address: str
    token: str
    match_id: str
    """A long, running match of Monopoly, in which the token may move for seat 1."""
    accepted: bytes
    """A SubmitRequest of that seat's which is already in the log."""
    port: str = "grpc"


class Flooder:
    def __init__(self, target: Target) -> None:
        self.target, self.match_id = target, target.match_id
        self.port = PORTS[target.port](target.address, target.token)

    def refused(self) -> pb.SubmitRequest:
        command = Command()
        command.monopoly.bid.amount = -1
        return pb.SubmitRequest(
            match_id=self.match_id, seat=1, command=command, request_id=str(uuid4())
        )

    async def calls(self, rpc: str, request: Message | bytes) -> None:
        data = request if isinstance(request, bytes) else self.port.encode(request)
        await again_and_again(CALLS_AT_ONCE, partial(self.port.call, rpc, data))

    async def streams(self, rpc: str, request: Message, number: int, *, read: bool = True) -> None:
        """A watch is begun again after most of the match, so that it is always catching up."""

        async def stream() -> None:
            async with aclosing(self.port.stream(rpc, self.port.encode(request))) as messages:
                for _ in range(600):
                    if await anext(messages, None) is None:
                        return
                    if not read:
                        await asyncio.Future()

        await again_and_again(number, stream)

    async def plays(self, number: int, commands: list[pb.SubmitRequest]) -> None:
        data = pb.PlayRequest(requests=commands).SerializeToString()

        async def endless() -> AsyncIterator[bytes]:
            while True:
                yield data

        async def stream() -> None:
            async for _ in self.port.stream("Play", endless()):
                pass

        await again_and_again(number, stream)


Flood = Callable[[Flooder], Awaitable[None]]


async def again_and_again(at_once: int, work: Callable[[], Awaitable[object]]) -> None:
    async def repeat() -> None:
        while True:
            with suppress(*CallFailed):
                await work()

    await asyncio.gather(*(repeat() for _ in range(at_once)))


def _watches(number: int, flooder: Flooder, *, read: bool = True, **more: Any) -> Awaitable[None]:
    everything = pb.WatchRequest(
        match_id=flooder.match_id,
        after_seq=0,
        with_views=True,
        with_text=True,
        with_sentences=True,
        **more,
    )
    return flooder.streams("Watch", everything, number, read=read)


def calls(rpc: str, kind: Any, /, **fields: object) -> Flood:
    def flood(flooder: Flooder) -> Awaitable[None]:
        match = {"match_id": flooder.match_id} if hasattr(kind(), "match_id") else {}
        return flooder.calls(rpc, kind(**match, **fields))

    return flood


FLOODS: dict[str, Flood] = {
    "Watch from 0, 20 streams": partial(_watches, 20),
    "Watch from 0, 200 streams": partial(_watches, 200),
    "Watch from 0, 1,000 unread streams": partial(_watches, 1000, read=False),
    "Watch from 0 with boards, 20 streams": partial(_watches, 20, display=_DRAWN),
    "Play, 1 stream of refusals": lambda f: f.plays(1, [f.refused() for _ in range(500)]),
    "Play, 25 streams of refusals": lambda f: f.plays(25, [f.refused() for _ in range(500)]),
    "Play, 2 MB of empty commands": lambda f: f.plays(1, [pb.SubmitRequest()] * 1_000_000),
    "Play, 25 streams of empty commands": lambda f: f.plays(25, [pb.SubmitRequest()] * 1000),
    "Submit, refused": lambda f: f.calls("Submit", f.refused()),
    "Submit, retried": lambda f: f.calls("Submit", pb.SubmitRequest.FromString(f.target.accepted)),
    "Submit, 2 MB of garbage": lambda f: f.calls("Submit", b"\xff" * 2_000_000),
    "SubmitBatch of 100 refusals": lambda f: f.calls(
        "SubmitBatch", pb.SubmitBatchRequest(requests=[f.refused() for _ in range(100)])
    ),
    "VerifyMatch": calls("VerifyMatch", audit.VerifyMatchRequest),
    "ExportRecord": lambda f: f.streams(
        "ExportRecord", audit.ExportRecordRequest(match_id=f.match_id), 50
    ),
    "/replay": lambda f: f.streams("/replay", audit.ExportRecordRequest(match_id=f.match_id), 50),
    "ListEntries": calls("ListEntries", audit.ListEntriesRequest, page_size=1000),
    "GetView": calls("GetView", pb.GetViewRequest, with_text=True),
    "GetView of the past": calls("GetView", pb.GetViewRequest, seq=127, with_text=True),
    "GetView with a board and forms": calls("GetView", pb.GetViewRequest, display=_DRAWN),
    "GetCaller": calls("GetCaller", admin.GetCallerRequest),
    "Propose, refused": calls("Propose", pb.ProposeRequest, kind="PROPOSAL_KIND_TAKE_BACK"),
    "AnswerProposal, refused": calls("AnswerProposal", pb.AnswerProposalRequest, proposal_id=9),
    "ReclaimSeat, refused": calls("ReclaimSeat", pb.ReclaimSeatRequest),
    "StartMatch, refused": calls("StartMatch", pb.StartMatchRequest),
    "OfferRematch, refused": calls("OfferRematch", pb.OfferRematchRequest),
    "DeclineRematch, refused": calls("DeclineRematch", pb.DeclineRematchRequest),
    "EnrolKey, refused": calls("EnrolKey", pb.EnrolKeyRequest, enrolment=_ENROLMENT),
    "RevealLink, refused": calls("RevealLink", pb.RevealLinkRequest, link=bytes(32)),
    "GetMatch": calls("GetMatch", pb.GetMatchRequest),
    "GetReceipt": calls("GetReceipt", audit.GetReceiptRequest, seq=127),
    "GetCheckpoint": calls("GetCheckpoint", audit.GetCheckpointRequest),
    "GetInclusionProof": calls("GetInclusionProof", audit.GetInclusionProofRequest, seq=127),
    "GetConsistencyProof": calls(
        "GetConsistencyProof", audit.GetConsistencyProofRequest, old_size=9
    ),
    "GetPublicKeys": calls("GetPublicKeys", audit.GetPublicKeysRequest),
    "GetGame": calls("GetGame", catalog.GetGameRequest, game="monopoly"),
    "ListGames": calls("ListGames", catalog.ListGamesRequest),
    "LeaveMatch, for another seat": calls("LeaveMatch", pb.LeaveMatchRequest, seat=2),
    "ListMatches, which it may not call": calls("ListMatches", pb.ListMatchesRequest),
}
SOCKET_FLOODS: dict[str, Flood] = {
    **{name: flood for name, flood in FLOODS.items() if name.startswith(("Watch ", "Play"))},
    "Pings, 50 sockets": lambda f: again_and_again(50, f.port.ping),
}
