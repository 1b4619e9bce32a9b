"""What plain gRPC callers and the Python clients meet on the way to a server."""

import asyncio
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice

import grpc
import pytest
from grpc_reflection.v1alpha import reflection_pb2

from tests.support.playing import eventually, play_round, start, start_hands
from tests.support.relay import Cable, Relay
from tests.support.server import Server
from turnlog.client import AsyncClient, Client, Unavailable, heartbeats
from turnlog.client.channel import CHANNEL_OPTIONS, proxy_options
from turnlog.v1.match_service_pb2 import GetViewRequest

pytestmark = pytest.mark.sqlite_only

GET_VIEW = "/turnlog.v1.MatchService/GetView"


def port_of(server):
    return int(server.address.rpartition(":")[2])


def codes_under_load(server, after_calls):
    """What 200 callers with no retries get, until the server exits. It gets SIGTERM meanwhile."""
    request = GetViewRequest(match_id=start_hands(server.client())).SerializeToString()
    token = [("authorization", f"Bearer {(server.data / 'admin.token').read_text().strip()}")]
    codes = []

    async def call_until_it_has_gone(get_view):
        while server.process.poll() is None:
            codes.append(await get_view(request, metadata=token).code())
            if len(codes) == after_calls:
                server.process.terminate()

    async def flood():
        async with grpc.aio.insecure_channel(server.address) as channel:
            get_view = channel.unary_unary(GET_VIEW)
            await asyncio.gather(*(call_until_it_has_gone(get_view) for _ in range(200)))

    asyncio.run(flood())
    return codes


def test_at_sigterm_a_plain_caller_gets_an_answer_or_unavailable(new_server):
    server = new_server()

    codes = codes_under_load(server, after_calls=500)

    assert set(codes) == {grpc.StatusCode.OK, grpc.StatusCode.UNAVAILABLE}
    assert server.process.returncode == 0
    assert len(server.logs()) == len(server.log_text().splitlines())


def test_no_call_fails_when_its_connection_is_retired(new_server):
    codes = codes_under_load(new_server("--max-connection-seconds=0.1"), after_calls=4000)

    assert set(codes[:4000]) == {grpc.StatusCode.OK}


def test_a_client_connects_afresh_in_time_and_its_watch_goes_on(new_server):
    """That is when it looks its server's name up again, and so finds nodes that were added."""
    server = new_server("--max-connection-seconds=0.3")
    with (
        closing(Cable(port_of(server))) as cable,
        Client(f"127.0.0.1:{cable.port}", data=server.data, retry_for=0) as client,
    ):
        match_id = start_hands(client, target=1)
        watch = client.watch(match_id=match_id)
        next(watch)

        eventually(lambda: client.get_view(match_id=match_id) and cable.connections >= 4, 20)

        play_round(client, match_id)
        assert list(watch)[-1].over.winners == [1]


@pytest.mark.parametrize("version", ["v1", "v1alpha"])
def test_both_versions_of_reflection_describe_every_service(server, version):
    name = f"grpc.reflection.{version}.ServerReflection"
    with grpc.insecure_channel(server.address) as channel:
        stream = channel.stream_stream(f"/{name}/ServerReflectionInfo")

        def ask(**fields):
            request = reflection_pb2.ServerReflectionRequest(**fields).SerializeToString()
            [answer] = stream(iter([request]))
            return reflection_pb2.ServerReflectionResponse.FromString(answer)

        services = [each.name for each in ask(list_services="").list_services_response.service]

        assert {name, "turnlog.v1.MatchService"} <= set(services)
        for service in services:
            assert ask(file_containing_symbol=service).HasField("file_descriptor_response")


def test_calls_to_this_machine_never_go_through_a_proxy(server, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        monkeypatch.delenv("no_proxy", raising=False)

        for target in (server.address, f"dns:///localhost:{port_of(server)}"):
            with Client(target, data=server.data, retry_for=0, timeout=5) as client:
                assert client.list_games().games

        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()


def test_only_other_machines_are_left_to_the_proxy():
    here = ["[::1]:7460", "LOCALHOST", "ipv4:127.0.0.1:1,127.0.0.2:2", "http://localhost:4317/"]
    elsewhere = ["turnlog.example:7460", "dns://127.0.0.1/turnlog.example", "localhost.example:1"]

    assert [target for target in here + elsewhere if proxy_options(target)] == here


def test_a_connection_may_take_seconds_to_be_made(server):
    with (
        closing(Cable(port_of(server), setup_seconds=2)) as cable,
        Client(f"127.0.0.1:{cable.port}", data=server.data, retry_for=0) as client,
    ):
        assert client.list_games().games


def test_pings_find_a_dead_node_without_waiting_for_grpcs_own_minute(new_server, monkeypatch):
    sooner = [(k, v // 20 if "keepalive" in k or "ping" in k else v) for k, v in CHANNEL_OPTIONS]
    monkeypatch.setattr("turnlog.client.channel.CHANNEL_OPTIONS", tuple(sooner))
    server = new_server("--heartbeat-seconds=600")
    watch = server.client(retry_for=0).watch(match_id=start_hands(server.client()))
    next(watch), next(watch)

    server.process.send_signal(signal.SIGSTOP)

    with ThreadPoolExecutor(1) as pool, closing(server):
        assert isinstance(pool.submit(next, watch).exception(30), Unavailable)


def read_blocking(client_options, method, number, **request):
    with Client(**client_options) as client:
        return list(islice(getattr(client, method)(**request), number))


def read_awaiting(client_options, method, number, **request):
    async def read():
        async with AsyncClient(**client_options) as client:
            stream = getattr(client, method)(**request)
            return [await anext(stream) for _ in range(number)]

    return asyncio.run(read())


@pytest.fixture(params=[read_blocking, read_awaiting])
def read(request, monkeypatch):
    monkeypatch.setattr(heartbeats, "GRACE_SECONDS", 0.5)
    return request.param


def test_a_stream_resumes_when_its_heartbeats_stop(server, client, read):
    match_id = start_hands(client)
    # The second attempt hears nothing at all, as from a proxy that picks the frozen node again.
    silences = {"Watch": [2, 0], "ReadLog": [1]}

    def freezes(call, index):
        waiting = silences[call.method]
        return waiting[:1] == [index] and waiting.pop(0) == index

    with closing(Relay(server.address, freezes=freezes)) as relay:
        options = {"server": f"127.0.0.1:{relay.port}", "data": server.data}
        watched = read(options, "watch", 4, match_id=match_id, after_seq=0)
        pages = read(options, "read_log", 2, follow=True)

    assert [message.update.header.seq for message in watched] == [1, 2, 3, 4]
    assert [request.after_seq for request in relay.requests("Watch")][:3] == [0, 2, 2]
    assert [request.cursor for request in relay.requests("ReadLog")][:2] == ["", pages[0].cursor]


def test_a_client_that_does_not_retry_is_told_that_the_heartbeats_stopped(server, client, read):
    with closing(Relay(server.address, freezes=lambda call, index: index == 1)) as relay:
        options = {"server": f"127.0.0.1:{relay.port}", "data": server.data, "retry_for": 0}

        with pytest.raises(Unavailable, match=r"heartbeats .* have stopped"):
            read(options, "watch", 2, match_id=start_hands(client))


def test_a_long_interval_between_heartbeats_is_not_taken_for_a_frozen_node(read, tmp_path):
    with closing(Server(tmp_path, "--heartbeat-seconds=1.5")) as server:
        match_id = start(server.start().client())

        seen = read({"data": server.data, "retry_for": 0}, "watch", 3, match_id=match_id)

    assert [message.WhichOneof("kind") for message in seen] == ["view", "caught_up", "heartbeat"]


def test_a_slow_reader_is_not_taken_for_a_frozen_node(server, client, monkeypatch):
    monkeypatch.setattr(heartbeats, "GRACE_SECONDS", 0.5)
    watch = server.client(retry_for=0).watch(match_id=start_hands(client))
    next(watch), next(watch)

    time.sleep(2)

    assert next(watch).HasField("heartbeat")
