import json
import signal
import ssl
from pathlib import Path

import pytest
from google.rpc import code_pb2
from google.rpc.error_details_pb2 import ErrorInfo

from tests.polyglot.toolchains import require, shell, shell_blocks
from tests.service.test_access import ALLOWED, token_for
from tests.service.test_tls import issue
from tests.support.playing import eventually, start, start_hands
from tests.support.plugin import ROCK, throw
from tests.support.server import Server, failed_start
from tests.web.wire import HTTP, METHODS, Http, framed, info_in
from turnlog.v1 import match_service_pb2 as pb

SITE = "https://games.example"
ON_HTTP = {name for name, method in METHODS.items() if not method.client_streaming}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    origins = [f"--allow-origin={SITE}:443/", "--allow-origin=http://localhost:8000"]
    flags = [HTTP, "--metrics-listen=127.0.0.1:0", "--heartbeat-seconds=0.3", *origins]
    shared = Server(tmp_path_factory.mktemp("http"), *flags).start()
    yield shared
    assert [line for line in shared.logs() if line["level"] == "error"] == []
    shared.close()


@pytest.fixture
def client(server):
    return server.client()


def connect_code(http, rpc):
    if METHODS[rpc].server_streaming:
        *_, end = http.stream(rpc)
        return end.get("error", {"code": "ok"})["code"]
    return http.call(rpc).get("code", "ok")


def grpc_web_code(http, rpc):
    return code_pb2.Code.Name(http.grpc_web(rpc, b"")[1].code).lower()


@pytest.mark.parametrize("code_of", [connect_code, grpc_web_code])
@pytest.mark.parametrize("role", ALLOWED)
def test_every_rpc_is_open_to_exactly_its_roles(server, client, role, code_of):
    http = Http(server, token_for(client, role))

    codes = {rpc: code_of(http, rpc) for rpc in ON_HTTP}

    let_in = {rpc for rpc, code in codes.items() if code != "permission_denied"}
    assert let_in == ALLOWED[role] & ON_HTTP
    assert {codes[rpc] for rpc in let_in} <= {"ok", "invalid_argument"}


@pytest.mark.parametrize("code_of", [connect_code, grpc_web_code])
@pytest.mark.parametrize("token", ["", "nonsense"])
def test_no_rpc_works_without_a_good_token(server, token, code_of):
    assert {code_of(Http(server, token), rpc) for rpc in ON_HTTP} == {"unauthenticated"}


def test_the_docs_play_a_match_with_curl(server, tmp_path):
    require("curl", "jq")
    http = Http(server)

    printed = shell(
        "".join(shell_blocks("docs/start/http.md")),
        tmp_path,
        TURNLOG_URL=http.url,
        TURNLOG_TOKEN=http.token,
    )

    refusal, result = map(json.loads, printed.splitlines())
    assert refusal == [
        "failed_precondition",
        "The match has already started.",
        "RULE_REFUSED",
        "GEN-9",
    ]
    assert result["reason"] == "END_REASON_RULES"


def test_a_refusal_keeps_its_reason_and_rule_in_every_protocol(server, client):
    http = Http(server)
    move = pb.SubmitRequest(match_id=start_hands(client), seat=1, command=throw(9))
    metadata = {"rule": "H-1", "message_id": "Throw rock, paper or scissors."}
    expected = ErrorInfo(reason="RULE_REFUSED", domain="turnlog", metadata=metadata)

    binary = http.post("Submit", "application/proto", move.SerializeToString())
    _, status = http.grpc_web("Submit", move.SerializeToString())

    assert (binary.status, info_in(json.load(binary))) == (400, expected)
    assert ErrorInfo.FromString(status.details[0].value) == expected


def test_the_pages_words_need_no_token_and_hold_nothing_else(server):
    def get(path):
        return Http(server).request("GET", path)

    words = json.load(get("/languages/zh-Hans.json"))

    assert json.load(get("/languages.json")) == ["en", "zh-Hans"]
    assert (words["Your turn"], "Wheat Field" in words) == ("轮到你了", False)
    assert get("/languages/fr.json").status == 404


def test_a_plug_ins_commands_travel_as_json_and_a_retry_is_the_same_on_both_ports(server, client):
    http, match_id = Http(server), start_hands(client)
    command = http.call("GetView", matchId=match_id, seat=1)["view"]["legalCommands"][0]

    first = http.call("Submit", match_id=match_id, seat=1, command=command, requestId="once")
    again = client.submit(match_id=match_id, seat=1, command=throw(ROCK), request_id="once")

    assert (first["receipt"]["seq"], again.receipt.seq) == ("5", 5)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"matchid": "x"}', 'no field named "matchid"'),
        ('{"seat": "first"}', "seat"),
        ("[1]", "an object in braces"),
        ("{", "not a valid GetViewRequest"),
        (b"\xff", "not a valid GetViewRequest"),
        ("[" * 300_000, "nested too deeply"),
        ('{"\\u001b[2J": 1, "pad": "' + "x" * 5000 + '"}', "\\x1b[2J"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_bad_json_is_refused_with_its_cause(server, body, cause):
    error = json.load(Http(server).post("GetView", "application/json", body))

    assert (error["code"], info_in(error).reason) == ("invalid_argument", "INVALID_ARGUMENT")
    assert cause in error["message"]


def test_a_seats_request_has_its_limit_here_too(server, client):
    http = Http(server, token_for(client, "seat"))

    assert "the limit is 32,768" in http.call("GetView", matchId="x" * 40_000)["message"]


def test_a_long_answer_in_json_is_whole(server, client):
    match_id = start(client, "monopoly", player_ids=[], bots={1: "BOT_RANDOM", 2: "BOT_RANDOM"})
    eventually(lambda: client.get_match(match_id=match_id).match.seq > 60)
    client.abort_match(match_id=match_id)

    entries = Http(server).call("ListEntries", matchId=match_id, pageSize=60)["entries"]

    assert [int(entry["header"]["seq"]) for entry in entries] == list(range(1, 61))


def test_a_watch_streams_updates_and_heartbeats_and_ends_when_its_reader_leaves(server, client):
    http, match_id = Http(server), start_hands(client)
    request = framed(json.dumps({"matchId": match_id}).encode())
    response = http.post("Watch", "application/connect+json", request)
    assert response.headers["turnlog-heartbeat-ms"] == "300"
    assert server.metrics()["turnlog_open_streams"] == 1
    response.close()
    eventually(lambda: server.metrics()["turnlog_open_streams"] == 0)

    watch = http.stream("Watch", matchId=match_id)
    assert [next(iter(next(watch).keys() - {"receipt"})) for _ in range(3)] == [
        "view",
        "caughtUp",
        "heartbeat",
    ]
    client.abort_match(match_id=match_id)
    *_, update, over, end = watch
    assert (update["update"]["header"]["seq"], over["over"]["rule"], end) == ("5", "GEN-18", {})


def preflight(http, origin):
    path = "/turnlog.v1.MatchService/GetView"
    asked = {"access_control_request_headers": "authorization,content-type,connect-timeout-ms"}
    answer = http.request(
        "OPTIONS", path, origin=origin, access_control_request_method="POST", **asked
    )
    return answer.headers["access-control-allow-origin"]


def test_only_the_named_sites_may_call(server, new_server):
    http = Http(server)

    assert preflight(http, SITE) == SITE
    assert preflight(http, "http://localhost:8000") == "http://localhost:8000"
    assert preflight(http, f"{SITE}.evil.example") is None
    assert preflight(Http(new_server(HTTP)), SITE) is None
    answer = http.post("ListGames", "application/json", "{}", origin="https://other.example")
    assert answer.headers["access-control-allow-origin"] is None


@pytest.mark.parametrize(
    ("rpc", "content_type"), [("Play", "application/connect+json"), ("GetView", "application/grpc")]
)
def test_what_needs_the_grpc_port_says_so(server, rpc, content_type):
    answer = Http(server).post(rpc, content_type, framed(b""))

    assert answer.status == 404
    assert b"gRPC has its own port, and two-way streams /socket" in answer.read()


@pytest.mark.parametrize("path", ["/../pages.py", "/%2e%2e/pages.py", "/metrics", "//etc/passwd"])
def test_nothing_but_the_pages_is_served(server, path):
    assert Http(server).request("GET", path).status == 404


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--http-listen=0.0.0.0:0", "beyond loopback"),
        ("--http-listen=7461", "HOST:PORT"),
        ("--allow-origin=example.org", "a scheme and a host"),
        ("--allow-origin=https://example.org/play", "a scheme and a host"),
    ],
)
def test_a_bad_setting_stops_the_start(new_server, flag, cause):
    assert cause in failed_start(new_server(started=False), flag)


def test_a_port_in_use_is_named(server, new_server):
    taken = Http(server).url.removeprefix("http://")

    assert "--http-listen" in failed_start(new_server(started=False), f"--http-listen={taken}")


def test_it_has_the_tls_rules_of_the_grpc_port(new_server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    authority = issue(tmp_path, "ca")
    issue(tmp_path, "server", authority), issue(tmp_path, "client", authority)
    tls = ["--tls-cert=server.crt", "--tls-key=server.key", "--tls-client-ca=ca.crt"]
    server = new_server(HTTP, *tls)
    context = ssl.create_default_context(cafile="ca.crt")
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT

    with pytest.raises(OSError):  # noqa: PT011
        Http(server, tls=context).call("ListGames")
    context.load_cert_chain("client.crt", "client.key")

    assert Http(server).url.startswith("https://")
    assert Http(server, tls=context).call("ListGames")["games"]


def test_a_stopping_node_ends_its_streams_with_unavailable(new_server):
    server = new_server(HTTP)
    watch = Http(server).stream("Watch", matchId=start_hands(server.client()))
    next(watch)

    assert server.stop(signal.SIGTERM) == 0

    *_, end = watch
    assert (end["error"]["code"], info_in(end["error"]).reason) == ("unavailable", "SHUTTING_DOWN")
    assert [line for line in server.logs() if line["level"] == "error"] == []


def test_workers_share_the_port(new_server, cluster):
    server = new_server(HTTP, "--workers=2", database=cluster.new_database())
    http = Http(server)

    for _ in range(20):
        http.call("CreateMatch", game="monza")
    workers = [line["pid"] for line in server.logs() if line["event"] == "serving"]

    assert len(workers) == 2
    for pid in workers:
        assert listens_on(pid, int(http.url.rpartition(":")[2]))
    assert len(http.call("ListMatches")["matches"]) == 20


def listens_on(pid, port):
    rows = [row.split() for row in Path(f"/proc/{pid}/net/tcp").read_text().splitlines()]
    inodes = {
        f"socket:[{row[9]}]" for row in rows if row[1].endswith(f":{port:04X}") and row[3] == "0A"
    }
    return any(
        str(fd.readlink()) in inodes for fd in Path(f"/proc/{pid}/fd").iterdir() if fd.exists()
    )
