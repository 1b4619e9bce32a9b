"""A failed call is freed as it ends. Left to the collector, a flood of them would fill the memory,
and then stop every match while it was collected."""

import asyncio
import gc
from contextlib import contextmanager
from types import FrameType

import pytest

from tests.referee.jobs import stored_match
from tests.support.plugin import ROCK, throw
from turnlog.server.auth.tokens import Caller
from turnlog.server.rpc.dispatcher import Dispatcher
from turnlog.server.rpc.every import SERVICERS
from turnlog.server.transport.http.app import http_app
from turnlog.v1 import match_service_pb2 as pb
from turnlog.v1.admin_service_pb2 import ROLE_SEAT

pytestmark = pytest.mark.sqlite_only


@contextmanager
def frames_left_for_the_collector():
    frames = []
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        yield frames
        gc.collect()
        frames += [found.f_code.co_qualname for found in gc.garbage if isinstance(found, FrameType)]
    finally:
        gc.set_debug(0)
        gc.garbage.clear()


def refused(match_id):
    return pb.SubmitRequest(match_id=match_id, command=throw(ROCK), expected_seq=1)


REQUESTS = {
    "a refused move": ("Submit", lambda match_id: refused(match_id).SerializeToString()),
    "refused and empty moves in a batch": (
        "SubmitBatch",
        lambda match_id: pb.SubmitBatchRequest(
            requests=[refused(match_id), pb.SubmitRequest()]
        ).SerializeToString(),
    ),
    "a refused change": (
        "StartMatch",
        lambda match_id: pb.StartMatchRequest(match_id=match_id).SerializeToString(),
    ),
    "too much": ("Submit", lambda _: b"\xff" * 100_000),
    "a call that the role may not make": ("ListMatches", lambda _: b""),
}


@pytest.mark.parametrize("case", REQUESTS)
def test_a_failed_call_leaves_no_frames_behind(run, node, case):
    (rpc, request), match_id = REQUESTS[case], stored_match(node)
    (app, _), statuses = http_app(node, Dispatcher(node, SERVICERS)), []
    token = node.tokens.issue(Caller(ROLE_SEAT, "test", "id", 2**50, match_id, 1))
    scope = {
        "type": "http",
        "method": "POST",
        "path": f"/turnlog.v1.MatchService/{rpc}",
        "headers": [
            (b"authorization", f"Bearer {token}".encode()),
            (b"content-type", b"application/proto"),
        ],
    }

    async def send(message):
        statuses.append(message.get("status"))

    async def call():
        messages = asyncio.Queue()
        messages.put_nowait({"type": "http.request", "body": request(match_id)})
        await app(scope, messages.get, send)

    run(call())
    with frames_left_for_the_collector() as frames:
        for _ in range(3):
            run(call())

    assert frames == []
    assert (statuses[0] == 200) == (rpc == "SubmitBatch")
