"""The ports, as other people's programs use them with their own defaults."""

import gzip
import json
import socket
import subprocess
from base64 import b64decode

import pytest
from connectrpc.client import ConnectClientSync
from connectrpc.compat import google_protobuf_binary_codec
from connectrpc.errors import ConnectError
from connectrpc.method import IdempotencyLevel, MethodInfo, StreamType
from connectrpc.protocol import ProtocolType

from tests.support.playing import start_hands
from tests.support.plugin import ROCK, throw
from tests.support.server import Server, environment
from tests.web.wire import HTTP, METHODS, Http
from turnlog.common.folder import http_url, running_server
from turnlog.v1 import match_service_pb2 as pb


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    shared = Server(tmp_path_factory.mktemp("ports"), HTTP).start()
    yield shared
    assert [line for line in shared.logs() if line["level"] == "error"] == []
    shared.close()


def method(name):
    return MethodInfo(
        name=name,
        service_name="turnlog.v1.MatchService",
        input=getattr(pb, f"{name}Request"),
        output=getattr(pb, f"{name}Response"),
        idempotency_level=IdempotencyLevel.UNKNOWN,
        stream_type=StreamType.SERVER_STREAM
        if METHODS[name].server_streaming
        else StreamType.UNARY,
    )


@pytest.mark.parametrize("protocol", [ProtocolType.CONNECT, ProtocolType.GRPC_WEB])
def test_connectrpcs_client_works_with_its_default_compression(server, protocol):
    http, match_id = Http(server), start_hands(server.client())
    headers, codec = {"authorization": f"Bearer {http.token}"}, google_protobuf_binary_codec()

    with ConnectClientSync(http.url, codec=codec, protocol=protocol) as client:

        def abort(**fields):
            request = pb.AbortMatchRequest(match_id=match_id, **fields)
            client.execute_unary(request=request, method=method("AbortMatch"), headers=headers)

        with pytest.raises(ConnectError, match="4,194,304"):
            abort(note="x" * 5_000_000)
        abort()
        request = pb.WatchRequest(match_id=match_id, after_seq=0)
        *_, last = client.execute_server_stream(
            request=request, method=method("Watch"), headers=headers
        )

    assert last.over.rule == "GEN-18"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (gzip.compress(b" " * 300_000), "the limit is 262,144"),
        (gzip.compress(b"{}")[:-3], "one whole gzip stream"),
        (gzip.compress(b"") * 1000, "one whole gzip stream"),
        (b"{}", "decompress"),
    ],
    ids=["too large", "cut", "many members", "not gzip"],
)
def test_a_players_compressed_request_is_held_to_its_limit(server, body, cause):
    client = server.client()
    token = client.create_token(role="ROLE_SEAT", match_id=start_hands(client), seat=1).token

    answer = Http(server, token).post("GetView", "application/json", body, content_encoding="gzip")

    assert cause in json.load(answer)["message"]


def test_answers_are_not_compressed(server):
    answer = Http(server).post("ListGames", "application/json", "{}", accept_encoding="gzip")

    assert json.load(answer)["games"]


@pytest.mark.parametrize("body", ["AAAAAA", "AAAA!!!!AAA=", "AAAAAAA=A"])
def test_grpc_web_text_that_is_not_base64_is_refused(server, body):
    answer = Http(server).post("ListGames", "application/grpc-web-text", body)

    assert answer.headers["content-type"].startswith("application/grpc-web-text")
    assert b"grpc-status: 3" in b64decode(answer.read())


@pytest.mark.parametrize(
    "header",
    ["user_agent", "authorization", "host", "origin", "traceparent", "content_encoding"],
)
def test_a_latin_1_byte_in_a_header_is_no_fault(server, header):
    answer = Http(server, token="").post("ListGames", "application/json", "{}", **{header: "é"})

    assert answer.status in (401, 501)
    assert json.load(answer)["code"] in ("unauthenticated", "unimplemented")


@pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="needs IPv6")
def test_the_ipv6_wildcard_takes_ipv4_too(new_server):
    server = new_server("--http-listen=[::]:0", "--metrics-listen=[::]:0", "--allow-plaintext")
    status = next(line["address"] for line in server.logs() if line["event"] == "metrics_served")

    for address in (http_url(server.data), status):
        for host in ("127.0.0.1", "::1"):
            socket.create_connection((host, int(address.rpartition(":")[2]))).close()


def fill_the_log(client):
    """Each accepted command has a line, also when it is a retry."""
    match_id, request_id = start_hands(client), "x" * 128
    move = pb.SubmitRequest(match_id=match_id, seat=1, command=throw(ROCK), request_id=request_id)
    client.submit_batch([move] * 500)


def test_a_node_goes_on_while_nothing_reads_its_log(new_server):
    server = new_server("--metrics-listen=127.0.0.1:0", started=False)
    server.process = subprocess.Popen(
        server.command(), stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment()
    )
    with server.process.stdout as announcement, server.process.stderr as log:
        announcement.readline()
        server.address = running_server(server.data)
        served = next(line for line in log if b"metrics_served" in line)
        server.log_file.write_bytes(served)
        client = server.client(timeout=10, retry_for=0)

        for _ in range(100):
            fill_the_log(client)
            if server.metrics()["turnlog_log_lines_dropped_total"]:
                break

        dropped = server.metrics()["turnlog_log_lines_dropped_total"]
        notice = json.loads(next(line for line in log if b"log_lines_dropped" in line))
        assert notice["count"] == dropped > 0
        for _ in range(3):
            fill_the_log(client)
        assert server.stop() == 0
