import asyncio
import signal
import threading
from collections import defaultdict

import grpc
import pytest

from tests.support.playing import ended_hands, play_round, start_hands
from tests.support.plugin import ROCK, throw
from turnlog.client import AsyncClient, NotFound, Overloaded, TurnlogError, response_of
from turnlog.client.errors import from_rpc_error
from turnlog.v1.match_service_pb2 import WatchManyRequest, WatchRequest, WatchStart
from turnlog.v1.match_service_pb2_grpc import MatchServiceStub

NO_MATCH = "00000000-0000-4000-8000-000000000000"


def until_over(stream, number):
    """Each watch's results, until so many of them have ended."""
    results = defaultdict(list)
    while number:
        result = stream.receive()
        results[result.watch_id].append(result)
        number -= result.HasField("error") or result.response.HasField("over")
    return results


def until_caught_up(stream, number):
    while number:
        number -= stream.receive().response.HasField("caught_up")


def seqs(results):
    return [r.response.receipt.seq for r in results if r.response.HasField("update")]


def raw(server, client, *messages):
    with grpc.insecure_channel(server.address) as channel:
        token = [("authorization", f"Bearer {client.token}")]
        return list(MatchServiceStub(channel).WatchMany(iter(messages), metadata=token))


def test_each_watch_gets_what_watch_would_send_and_one_failure_ends_no_other(client):
    match_id = ended_hands(client)
    requests = [
        WatchRequest(match_id=match_id, seat=seat, after_seq=0, with_views=True, with_text=True)
        for seat in (0, 1, 2)
    ]

    with client.watch_many() as stream:
        missing = stream.start(WatchRequest(match_id=NO_MATCH))
        ids = [stream.start(request) for request in requests]
        results = until_over(stream, 4)

    with pytest.raises(NotFound):
        response_of(results[missing][0])
    for watch_id, seat in zip(ids, (0, 1, 2), strict=True):
        fields = {"after_seq": 0, "with_views": True, "with_text": True}
        alone = list(client.watch(match_id=match_id, seat=seat, **fields))
        assert list(map(response_of, results[watch_id])) == alone


def test_a_seat_is_not_shown_a_rivals_secret_and_a_stopped_watch_sends_no_more(client):
    match_id = start_hands(client)
    with client.watch_many() as stream:
        own, rival, stopped = (
            stream.start(WatchRequest(match_id=match_id, seat=seat)) for seat in (1, 2, 1)
        )
        until_caught_up(stream, 3)
        stream.stop(stopped)
        client.submit(match_id=match_id, seat=1, command=throw(ROCK))
        client.abort_match(match_id=match_id)
        results = until_over(stream, 2)

    assert set(results) == {own, rival}
    own_events, rivals_events = (results[id_][0].response.update.events for id_ in (own, rival))
    assert own_events != rivals_events
    assert rivals_events == next(client.watch(match_id=match_id, seat=2, after_seq=4)).update.events


def test_a_watch_that_is_stopped_frees_its_place_and_one_too_many_fails_alone(new_server):
    client = new_server("--max-streams=3").client()
    request = WatchRequest(match_id=start_hands(client))
    with client.watch_many() as stream:
        first, _ = stream.start(request), stream.start(request)
        until_caught_up(stream, 2)

        stream.start(request)
        with pytest.raises(Overloaded, match="3 open streams"):
            response_of(stream.receive())
        stream.stop(first)
        last = stream.start(request)

        assert (result := stream.receive()).watch_id == last
        assert result.response.HasField("view")


def test_it_ends_after_its_last_watch_and_refuses_an_id_that_is_in_use(server, client):
    ended, running = (
        WatchStart(watch_id=7, request={"match_id": match_id})
        for match_id in (ended_hands(client), start_hands(client))
    )

    messages = raw(server, client, WatchManyRequest(start=[ended]))
    with pytest.raises(grpc.RpcError) as raised:
        raw(server, client, WatchManyRequest(start=[running, running]))

    kinds = [r.response.WhichOneof("kind") for message in messages for r in message.results]
    assert kinds == ["view", "caught_up", "over"]
    assert "7 is already in use" in from_rpc_error(raised.value, "").message


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_every_watch_resumes_after_a_restart_with_no_gap_or_repeat(new_server, ending):
    server = new_server()
    client = server.client()
    matches = [start_hands(client) for _ in range(30)]
    with client.watch_many() as stream:
        ids = [stream.start(WatchRequest(match_id=match_id)) for match_id in matches]
        until_caught_up(stream, len(ids))
        play_round(client, matches[0])
        server.kill() if ending == signal.SIGKILL else server.stop(ending)
        server.start()
        for match_id in matches:
            client.abort_match(match_id=match_id)

        results = until_over(stream, len(ids))

    assert [seqs(results[watch_id]) for watch_id in ids] == [[5, 6, 7]] + [[5]] * 29


def test_closing_ends_a_receive_that_is_waiting(client):
    stream = client.watch_many()
    threading.Timer(0.1, stream.close).start()

    with pytest.raises(TurnlogError, match="has been closed"):
        stream.receive()


def test_the_async_stream_outlasts_a_timeout_and_a_restart(new_server):
    server = new_server()
    match_id = start_hands(server.client())

    async def watch():
        async with (
            AsyncClient(server.address, data=server.data) as client,
            client.watch_many() as stream,
        ):
            stream.start(WatchRequest(match_id=match_id, after_seq=3))
            results = [await stream.receive(), await stream.receive()]
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(stream.receive(), 0.05)
            await client.submit(match_id=match_id, seat=1, command=throw(ROCK))
            results.append(await stream.receive())
            server.kill()
            server.start()
            await client.abort_match(match_id=match_id)
            while not results[-1].response.HasField("over"):
                results.append(await stream.receive())
            return results

    assert seqs(asyncio.run(watch())) == [4, 5, 6]
