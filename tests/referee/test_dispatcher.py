"""Calls with no gRPC in between, as any port makes them."""

import asyncio

import pytest

from tests.referee.jobs import send, stored_match
from tests.support.plugin import ROCK
from turnlog.failures import Failure
from turnlog.server.auth.tokens import Caller
from turnlog.server.rpc.dispatcher import CallerGone, Dispatcher
from turnlog.server.rpc.every import SERVICERS
from turnlog.v1.admin_service_pb2 import ROLE_AUDITOR, ROLE_SERVICE
from turnlog.v1.match_service_pb2 import WatchRequest, WatchResponse

pytestmark = pytest.mark.sqlite_only


def endpoint(node, name):
    return Dispatcher(node, SERVICERS).endpoints[f"/turnlog.v1.MatchService/{name}"]


def sent(data):
    return lambda: asyncio.sleep(0, data)


def signed_in(node, role):
    return {"authorization": f"Bearer {node.tokens.issue(Caller(role, 'test', 'id', 2**50))}"}


@pytest.mark.parametrize(
    ("role", "reason"),
    [(None, "TOKEN_INVALID"), (ROLE_AUDITOR, "FORBIDDEN"), (ROLE_SERVICE, "INVALID_ARGUMENT")],
)
def test_the_token_is_checked_first_then_the_role_then_the_bytes(run, node, role, reason):
    with pytest.raises(Failure) as raised:
        run(endpoint(node, "Submit").call(signed_in(node, role) if role else {}, sent(b"\xff")))

    assert raised.value.reason_name == reason


def test_an_rpc_without_a_handler_stops_the_start(node):
    with pytest.raises(KeyError, match="Watch"):
        Dispatcher(node, [each for each in SERVICERS if each.__name__ != "WatchServicer"])


def test_an_update_is_encoded_once_for_each_distinct_view_however_many_watch(run, node):
    match_id, watch = stored_match(node), endpoint(node, "Watch")
    headers, updates = signed_in(node, ROLE_SERVICE), []

    async def watch_one_move(watchers):
        everyone_ready = asyncio.Barrier(watchers + 1)

        async def receive(data):
            message = WatchResponse.FromString(data)
            if message.HasField("caught_up"):
                await everyone_ready.wait()
            elif message.HasField("update"):
                updates.append(data)
                raise CallerGone

        async with asyncio.TaskGroup() as group:
            for number in range(watchers):
                request = WatchRequest(match_id=match_id, seat=number % 3, with_views=True)
                group.create_task(watch.stream(headers, sent(request.SerializeToString()), receive))
            await everyone_ready.wait()
            await send(node, match_id, (1, ROCK))

    run(watch_one_move(300))

    # Bytes that were encoded twice would be equal, but not the same object.
    assert (len(updates), len(set(updates)), len(set(map(id, updates)))) == (300, 3, 3)
