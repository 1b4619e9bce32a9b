"""What the Python clients add to the RPCs."""

import asyncio
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.playing import headers, start_hands
from tests.support.plugin import PAPER, ROCK, first_to, throw
from tests.support.server import environment
from turnlog.audit.records.reading import read_record
from turnlog.client import AsyncClient, Client, RuleRefused, Unauthenticated, response_of
from turnlog.engine.proto_dict import snake_case
from turnlog.server.rpc.dispatcher import SERVICES
from turnlog.v1.match_service_pb2 import SubmitRequest

README = Path(__file__).parents[2] / "README.md"


def throws(match_id, number):
    return [
        SubmitRequest(match_id=match_id, seat=n % 2 + 1, command=throw(ROCK)) for n in range(number)
    ]


def test_the_readmes_example_plays_a_match(server):
    [example] = re.findall(r"```python\n(.*?)```", README.read_text(), re.DOTALL)

    env = environment(TURNLOG_DATA=str(server.data))
    done = subprocess.run([sys.executable, "-c", example], env=env, capture_output=True, text=True)

    assert len([line for line in example.splitlines() if line]) <= 10
    assert re.fullmatch(r"Seat [12] wins\n", done.stdout), done.stderr


@pytest.mark.parametrize("kind", [Client, AsyncClient])
def test_every_rpc_has_a_method(kind):
    rpcs = [snake_case(method.name) for service in SERVICES for method in service.methods]

    assert [rpc for rpc in rpcs if not hasattr(kind, rpc)] == []


def test_a_stream_answers_in_order_and_a_refusal_does_not_end_it(client):
    one, other = start_hands(client), start_hands(client)
    with client.play() as stream:
        for match_id in (one, one, other):
            stream.send(SubmitRequest(match_id=match_id, seat=1, command=throw(ROCK)))
        first, second, third = (stream.receive() for _ in range(3))

    assert [response_of(result).receipt.match_id for result in (first, third)] == [one, other]
    with pytest.raises(RuleRefused) as refusal:
        response_of(second)
    assert refusal.value.rule == "GEN-1"


def test_a_stream_goes_on_after_a_crash_with_no_move_lost_or_doubled(new_server):
    server = new_server()
    client = server.client()
    match_id = start_hands(client, target=10**6)
    with client.play() as stream:
        for request in throws(match_id, 600):
            stream.send(request)
        results = [stream.receive() for _ in range(5)]
        server.crash_and_restart()
        results += [stream.receive() for _ in range(595)]

    assert [response_of(result).receipt.seq for result in results] == list(range(5, 605))
    assert len(headers(client, match_id)) == 604


def test_the_async_client_plays_watches_and_retries_across_a_crash(new_server):
    server = new_server()

    async def watch(client, match_id):
        return [
            m.receipt.seq
            async for m in client.watch(match_id=match_id, after_seq=0)
            if m.HasField("update")
        ]

    async def scenario():
        async with AsyncClient(server.address, data=server.data) as client:
            request = {"game": "hands", "options": first_to(100), "player_ids": ["a", "b"]}
            match_id = (await client.create_match(**request, start=True)).match.match_id
            watching = asyncio.create_task(watch(client, match_id))
            async with client.play() as stream:
                for move in throws(match_id, 40):
                    stream.send(move)
                results = [await stream.receive()]
                server.kill()
                restart = asyncio.create_task(asyncio.to_thread(server.start))
                results += [await stream.receive() for _ in range(39)]
                results += await client.submit_batch(throws(match_id, 2))
                await restart
            with pytest.raises(RuleRefused):
                await client.submit(match_id=match_id, seat=1, command=throw(9))
            await client.submit(match_id=match_id, seat=1, command=throw(PAPER))
            await client.abort_match(match_id=match_id)
            return results, await watching, await client.export_record(match_id=match_id)

    results, watched, record = asyncio.run(scenario())

    assert [response_of(result).receipt.seq for result in results] == list(range(5, 47))
    assert watched == list(range(1, 49))
    assert len(read_record(record).lines) == 48


def test_this_machines_admin_token_is_not_offered_to_another_host(server, monkeypatch, tmp_path):
    monkeypatch.delenv("TURNLOG_DATA")
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".turnlog").symlink_to(server.data)

    # A client connects on its first call, so this one never opens a socket.
    with pytest.raises(Unauthenticated, match="another machine"):
        Client("turnlog.invalid:7460")
    with Client(server.address) as local:
        assert local.list_games().games
