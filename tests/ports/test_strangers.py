"""What a caller with no valid token may have of a server: little work, time and few connections."""

import asyncio
import resource
import socket
import ssl
import time
from contextlib import ExitStack, suppress
from http.client import HTTPConnection
from pathlib import Path

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.service.test_tls import issue
from tests.support.playing import eventually, start_hands
from tests.support.server import Server
from tests.web.wire import HTTP, Http
from turnlog.common.folder import admin_token, http_url
from turnlog.v1.match_service_pb2 import WatchRequest
from turnlog.v1.match_service_pb2_grpc import MatchServiceStub

FLAGS = (HTTP, "--metrics-listen=127.0.0.1:0")
LIST_GAMES = "/turnlog.v1.CatalogService/ListGames"
HTTP_2_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes([0, 0, 0, 4, 0, 0, 0, 0, 0])


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    shared = Server(tmp_path_factory.mktemp("ports"), *FLAGS).start()
    yield shared
    assert [line for line in shared.logs() if line["level"] == "error"] == []
    shared.close()


@pytest.fixture
def connect():
    with ExitStack() as stack:

        def connect(address, sending=b""):
            host, _, port = address.rpartition(":")
            end = stack.enter_context(socket.create_connection((host, int(port)), timeout=20))
            end.sendall(sending)
            return end

        yield connect


def address_of(server, port):
    if port == "metrics":
        return next(line["address"] for line in server.logs() if line["event"] == "metrics_served")
    return server.address if port == "grpc" else http_url(server.data).partition("//")[2]


def until_closed(end):
    """All that the server sends. Raises TimeoutError if it leaves the connection open."""
    received = b""
    with suppress(ConnectionError):
        while data := end.recv(65536):
            received += data
    return received


def chunked_post(token=""):
    return (
        f"POST {LIST_GAMES} HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {token}\r\n"
        "content-type: application/json\r\ntransfer-encoding: chunked\r\n\r\n"
    ).encode()


@pytest.mark.parametrize(
    ("port", "status"), [("http", b"HTTP/1.1 401"), ("metrics", b"HTTP/1.1 404")]
)
def test_a_refused_request_cannot_go_on_in_tiny_chunks(server, connect, port, status):
    end = connect(address_of(server, port), chunked_post())
    assert end.recv(12) == status

    with suppress(ConnectionError):
        end.sendall(b"1\r\n \r\n" * 100)

    end.settimeout(5)
    until_closed(end)


def test_tiny_chunks_that_come_with_the_request_get_the_refusal_and_no_more(server, connect):
    end = connect(address_of(server, "http"), chunked_post() + b"1\r\n \r\n" * 100)
    end.settimeout(5)

    assert until_closed(end).startswith(b"HTTP/1.1 401")


def test_a_token_allows_a_long_body_in_ordinary_chunks_but_not_in_tiny_ones(server, connect):
    address, head = address_of(server, "http"), chunked_post(admin_token(server.data))
    chunks = (b"400\r\n" + b" " * 0x400 + b"\r\n") * 100

    ordinary = connect(address, head + chunks + b"2\r\n{}\r\n0\r\n\r\n")
    tiny = connect(address, head + b"1\r\n \r\n" * 1000)

    assert ordinary.recv(12) == b"HTTP/1.1 200"
    assert until_closed(tiny) == b""


def test_connections_with_no_whole_request_are_closed_and_others_stay(
    server, new_server, connect, tmp_path
):
    issue(tmp_path, "server", issue(tmp_path, "ca"))
    tls = [f"--tls-cert={tmp_path}/server.crt", f"--tls-key={tmp_path}/server.key"]
    secure = new_server(HTTP, *tls)
    idle = HTTPConnection(address_of(server, "http"))
    idle.request("GET", "/table")
    idle.getresponse().read()
    context = ssl.create_default_context(cafile=tmp_path / "ca.crt")
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    stream = Http(secure, tls=context).stream("ReadLog", follow=True)
    next(stream)
    post = f"POST {LIST_GAMES} HTTP/1.1\r\nhost: x\r\ncontent-length: 9\r\n\r\n".encode()
    page = b"GET /table HTTP/1.1\r\nhost: x\r\n\r\n"

    other = new_server("--listen=[::1]:0") if socket.has_dualstack_ipv6() else server
    feed = other.client(retry_for=0).read_log(follow=True)
    next(feed)

    with grpc.insecure_channel(server.address) as channel:
        health = health_pb2_grpc.HealthStub(channel).Watch(health_pb2.HealthCheckRequest())
        next(health)
        answered = connect(address_of(server, "http"), page)
        answered.recv(1)
        answered.sendall(page[:20])
        ends = [
            answered,
            *(connect(address_of(server, port)) for port in ("grpc", "http", "metrics")),
            *(connect(address_of(secure, port)) for port in ("grpc", "http")),
            *(connect(address_of(server, port), page[:20]) for port in ("http", "metrics")),
            connect(address_of(server, "http"), post),
            connect(server.address, HTTP_2_PREFACE),
        ]
        for end in ends:
            until_closed(end)
        assert health.is_active()

    idle.request("GET", "/table")
    assert idle.getresponse().status == 200
    Http(secure, tls=context).call("CreateMatch", game="monza")
    assert any("items" in message for message in stream)
    time.sleep(2)  # Each server sweeps once a second.
    start_hands(other.client())
    assert any(message.items for message in feed)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
@pytest.mark.parametrize("port", ["grpc", "http", "metrics"])
def test_strangers_cannot_use_up_the_open_files(new_server, connect, port):
    server = new_server(*FLAGS)
    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (256, 256))
    match_id, address = start_hands(server.client()), address_of(server, port)
    metadata = [("authorization", f"Bearer {admin_token(server.data)}")]
    own_connection = [("grpc.use_local_subchannel_pool", 1)]
    with grpc.insecure_channel(server.address, own_connection) as channel:
        watch = MatchServiceStub(channel).Watch(WatchRequest(match_id=match_id), metadata=metadata)
        next(watch)

        for _ in range(400):
            with suppress(ConnectionError):
                connect(address, HTTP_2_PREFACE if port == "grpc" else b"GET / HT")

        def has_room():
            with suppress(ConnectionError):  # Until the last of them has been taken in.
                is_serving = "games" in Http(server).call("ListGames")
                return (
                    is_serving and len(list(Path(f"/proc/{server.process.pid}/fd").iterdir())) < 128
                )

        eventually(has_room, seconds=7)  # Well before the time for a request has run out.
        server.client().abort_match(match_id=match_id)
        assert list(watch)[-1].HasField("over")


@pytest.mark.parametrize("path", [LIST_GAMES, "/no.Such/Method", "/grpc.health.v1.Health/Check"])
def test_calls_with_no_token_take_turns(server, path):
    async def seconds_for(calls):
        async with grpc.aio.insecure_channel(server.address) as channel:
            call, began = channel.unary_unary(path), time.monotonic()
            for _ in range(calls // 5):
                await asyncio.gather(*(call(b"") for _ in range(5)), return_exceptions=True)
            return time.monotonic() - began

    assert asyncio.run(seconds_for(250)) >= 0.48


@pytest.mark.parametrize(("port", "path"), [("http", "/languages.json"), ("metrics", "/live")])
def test_requests_for_pages_take_turns(server, connect, port, path):
    request = f"GET {path} HTTP/1.1\r\nhost: x\r\n".encode()
    began = time.monotonic()

    last = request + b"connection: close\r\n\r\n"
    answers = until_closed(connect(address_of(server, port), (request + b"\r\n") * 249 + last))

    assert answers.count(b"HTTP/1.1 200") == 250
    assert time.monotonic() - began >= 0.48


def test_one_connection_holds_only_a_few_streams_with_no_token(server):
    with grpc.insecure_channel(server.address, [("grpc.use_local_subchannel_pool", 1)]) as channel:
        watch, watches = health_pb2_grpc.HealthStub(channel).Watch, []
        for _ in range(8):
            watches.append(watch(health_pb2.HealthCheckRequest()))
            next(watches[-1])

        with pytest.raises(grpc.RpcError, match="RESOURCE_EXHAUSTED"):
            next(watch(health_pb2.HealthCheckRequest()))
