"""Calls with no gRPC in between, as any port makes them."""

import asyncio
from functools import partial

import pytest

from tests.referee.jobs import send, stored_match
from tests.support.plugin import ROCK
from turnlog.admission import limits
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


@pytest.mark.parametrize("name", ["Submit", "GetView", "Watch"])
def test_only_a_few_of_a_services_requests_are_in_memory_at_once(run, node, name, monkeypatch):
    monkeypatch.setattr(limits, "SLOW_READ_SECONDS", 60)
    rpc, headers, unparsed = endpoint(node, name), signed_in(node, ROLE_SERVICE), [0]
    parse = rpc._parse

    async def read():
        unparsed.append(unparsed[-1] + 1)
        return await asyncio.sleep(0.01, b"\xff")

    def parse_and_count(data):
        unparsed.append(unparsed[-1] - 1)
        return parse(data)

    async def flood():
        call = partial(rpc.stream, send=None) if name == "Watch" else rpc.call
        calls = (call(headers, read) for _ in range(100))
        return await asyncio.gather(*calls, return_exceptions=True)

    monkeypatch.setattr(rpc, "_parse", parse_and_count)
    assert {failure.reason_name for failure in run(flood())} == {"INVALID_ARGUMENT"}
    assert max(unparsed) == limits.READS_AT_ONCE


def test_requests_that_never_come_hold_the_clocks_and_other_calls_only_briefly(run, node):
    submit, headers = endpoint(node, "Submit"), signed_in(node, ROLE_SERVICE)

    async def call_behind_dead_ones():
        dead = [
            asyncio.create_task(submit.call(headers, asyncio.Future))
            for _ in range(limits.READS_AT_ONCE)
        ]
        alive = asyncio.create_task(submit.call(headers, sent(b"\xff")))
        await asyncio.sleep(0.01)
        holds = [node.shares.longest_hold("")]
        with pytest.raises(Failure, match="not a valid"):
            await alive
        await asyncio.sleep(limits.SLOW_READ_SECONDS)
        holds.append(node.shares.longest_hold(""))
        for task in dead:
            task.cancel()
        await asyncio.wait(dead)
        return holds

    while_waiting, afterwards = run(call_behind_dead_ones())

    assert (while_waiting > 0, afterwards) == (True, 0)
