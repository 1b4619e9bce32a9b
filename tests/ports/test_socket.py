"""The route /socket: what Play and WatchMany carry, for any token, within the same limits."""

import socket
import ssl
from contextlib import suppress
from datetime import timedelta

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.service.test_tls import issue
from tests.support.playing import eventually, headers, play, play_round, start, start_hands
from tests.support.plugin import PAPER, ROCK, throw
from tests.support.server import Server
from tests.support.web_socket import Socket, open_socket
from turnlog.client import TurnlogError, response_of
from turnlog.common.folder import http_url
from turnlog.v1.match_service_pb2 import SocketRequest, SocketResponse

HTTP = "--http-listen=127.0.0.1:0"
OTHER_SITE = "https://games.example.org"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    flags = HTTP, f"--allow-origin={OTHER_SITE}", "--heartbeat-seconds=0.3"
    shared = Server(tmp_path_factory.mktemp("socket"), *flags).start()
    yield shared
    assert [line for line in shared.logs() if line["level"] == "error"] == []
    assert "Traceback" not in shared.log_text()
    shared.close()


@pytest.fixture
def admin(server):
    return server.client()


def token_for(admin, match_id, seat=0, **request):
    role = "ROLE_SEAT" if seat else "ROLE_SPECTATOR"
    return admin.create_token(role=role, match_id=match_id, seat=seat, **request)


def reason_of(result):
    with pytest.raises(TurnlogError) as failure:
        response_of(result)
    return failure.value.reason


def close_code(connection):
    with pytest.raises(ConnectionClosed) as closed:
        list(iter(lambda: connection.recv(20), None))
    return closed.value.rcvd and closed.value.rcvd.code


def test_a_seat_moves_and_watches_on_one_connection_and_gets_what_watch_sends(server, admin):
    match_id = start_hands(admin, target=2)
    tokens = [token_for(admin, match_id, seat).token for seat in (1, 2)]
    ana, bo = (Socket(server, token) for token in tokens)
    request = {"match_id": match_id, "after_seq": 0, "with_views": True, "with_sentences": True}
    seen = [result.response for result in bo.watch(**request)]

    for _ in range(2):
        response_of(ana.submit(match_id=match_id, command=throw(PAPER)))
        refused = ana.submit(match_id=match_id, command=throw(PAPER))
        last = response_of(bo.submit(match_id=match_id, command=throw(ROCK)))
    while not seen[-1].HasField("over"):
        seen.append(bo.result().response)

    by_grpc = server.client(tokens[1]).watch(**request)
    assert (reason_of(refused), list(last.result.winners)) == ("RULE_REFUSED", [1])
    assert [m for m in seen if m.HasField("update")] == [m for m in by_grpc if m.HasField("update")]
    assert [m.receipt.seq for m in seen if m.HasField("update")] == list(range(1, 9))


def test_a_note_reaches_a_watch_that_has_caught_up(server, admin):
    match_id = start_hands(admin)
    ana = Socket(server, token_for(admin, match_id, 1).token)
    ana.watch(match_id=match_id)

    admin.pause_match(match_id=match_id, note="Lunch")
    admin.resume_match(match_id=match_id)
    play_round(admin, match_id)

    seen = [ana.result().response for _ in range(4)]
    assert [(m.receipt.seq, m.note) for m in seen] == [(5, "Lunch"), (6, ""), (7, ""), (8, "")]


def test_a_token_gets_no_more_than_it_would_by_any_other_call(server, admin):
    match_id, other = start_hands(admin), start_hands(admin)
    ana = Socket(server, token_for(admin, match_id, 1).token)
    fan = Socket(server, token_for(admin, match_id).token)

    refused = [
        fan.submit(match_id=match_id, seat=1, command=throw(ROCK)),
        fan.watch(match_id=match_id, seat=1)[0],
        ana.submit(match_id=match_id, seat=2, command=throw(ROCK)),
        ana.submit(match_id=other, command=throw(ROCK)),
        ana.watch(1, match_id=other)[0],
        ana.watch(2, match_id=match_id, referee=True)[0],
    ]

    assert [reason_of(result) for result in refused] == ["FORBIDDEN"] * 6
    assert len(headers(admin, match_id)) == len(headers(admin, other)) == 4
    assert fan.watch(2, match_id=match_id)[0].response.view.seq == 4


def test_a_delayed_spectator_is_sent_nothing_early(server, admin):
    match_id = start_hands(admin)
    fan = Socket(server, token_for(admin, match_id, delay=timedelta(seconds=1)).token)
    fan.watch(match_id=match_id)

    play_round(admin, match_id)
    heartbeats = 0
    while not any(r.response.receipt.seq > 4 for r in fan.receive().watch.results):
        heartbeats += 1

    assert heartbeats >= 2


def test_it_ends_when_its_token_is_revoked_or_expires(server, admin):
    match_id = start_hands(admin)
    issued = token_for(admin, match_id, 1)
    revoked = Socket(server, issued.token)
    brief = Socket(server, token_for(admin, match_id, 2, ttl=timedelta(seconds=2)).token)
    revoked.watch(match_id=match_id)

    admin.revoke_token(token_id=issued.token_id)
    play_round(admin, match_id)

    with pytest.raises(TurnlogError, match="revoked"):
        revoked.result()
    with pytest.raises(TurnlogError, match="expired"):
        brief.until_ended()
    assert brief.heartbeat_ms == 300


def test_the_watch_of_a_player_who_has_left_ends(server, admin):
    match_id = start_hands(admin, substitute="BOT_RANDOM")
    ana = Socket(server, token_for(admin, match_id, 1).token)
    ana.watch(match_id=match_id)

    admin.leave_match(match_id=match_id, seat=1, during_play=True)

    assert reason_of(ana.result()) == "TOKEN_INVALID"


@pytest.mark.parametrize("how", ["header", "message"])
def test_a_refusal_is_in_the_language_that_was_asked_for(server, admin, how):
    match_id = start_hands(admin)
    by_header = {"additional_headers": {"accept-language": "zh-CN"}}
    ana = Socket(server, admin.token, **by_header if how == "header" else {"accept_language": "zh"})
    ana.submit(match_id=match_id, seat=1, command=throw(ROCK))

    refused = ana.submit(match_id=match_id, seat=1, command=throw(ROCK))

    assert b"zh-Hans" in refused.error.details[1].value


def test_only_the_servers_own_pages_and_the_named_sites_may_connect(server, admin):
    for origin in (None, http_url(server.data), OTHER_SITE):
        assert Socket(server, admin.token, origin=origin).heartbeat_ms
    for origin in ("https://evil.example.org", "null", "http://127.0.0.1:1"):
        with pytest.raises(InvalidStatus, match="403"):
            open_socket(server, origin=origin)
    with pytest.raises(InvalidStatus, match="404"):
        open_socket(server, "/sockets")


@pytest.mark.parametrize(
    ("first", "words"),
    [
        (SocketRequest(token="nonsense").SerializeToString(), "damaged"),
        (SocketRequest(accept_language="en").SerializeToString(), "token: is required"),
        (b"\xff\xff", "token: is required"),
        ('{"token": "x"}', "binary"),
    ],
)
def test_a_first_message_with_no_valid_token_is_told_why_and_ends_it(server, first, words):
    connection = open_socket(server)

    connection.send(first)

    assert words in SocketResponse.FromString(connection.recv(20)).error.message
    assert close_code(connection) == 1000


def test_a_stranger_may_not_send_much_or_ping_for_ever_or_stay_silent(server, admin):
    silent, large, pinging = (open_socket(server) for _ in range(3))
    trusted = Socket(server, admin.token)

    large.send(bytes(4097))
    with suppress(ConnectionClosed):  # The server may hang up before the last is sent.
        for _ in range(32):
            pinging.ping()

    assert [close_code(each) for each in (large, pinging, silent)] == [1009, None, None]
    assert trusted.watch(match_id=start_hands(admin))[0].response.view.seq == 4


@pytest.mark.parametrize(("seat", "most"), [(1, 256 * 1024), (0, 32 * 1024)])
def test_a_players_message_has_a_limit_in_however_many_parts_it_comes(server, admin, seat, most):
    match_id = start_hands(admin)
    player = Socket(server, token_for(admin, match_id, seat).token)
    start = {"start": [{"request": {"match_id": match_id}}]}
    fitting = SocketRequest(token="x" * (most - 100), watch=start).SerializeToString()

    player.connection.send([fitting[:1000], fitting[1000:]])
    assert player.result().response.view.seq == 4
    with suppress(ConnectionClosed):  # The server may hang up before the last part is sent.
        player.connection.send([fitting, bytes(100)])

    assert close_code(player.connection) == 1009


def test_a_seat_has_few_sockets_and_one_spectators_token_has_many(server, admin):
    match_id = start_hands(admin)
    seat, fan = token_for(admin, match_id, 1).token, token_for(admin, match_id).token
    sockets = [Socket(server, token) for token in [seat] * 50 + [fan] * 60]

    with pytest.raises(TurnlogError, match="too many open streams"):
        Socket(server, seat)

    for each in sockets:
        each.connection.close()
    assert Socket(server, seat).heartbeat_ms


def test_a_reader_that_stops_holds_nobody_up_and_is_told_why_it_was_dropped(new_server):
    server = new_server(HTTP, "--stall-seconds=2")
    admin = server.client()
    match_id = start(admin, "machi_koro")
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    narrow.connect(("127.0.0.1", int(http_url(server.data).rpartition(":")[2])))
    stalled = Socket(server, admin.token, sock=narrow, max_queue=1)
    for number in range(100):
        stalled.watch(number, match_id=match_id, with_views=True, display={"board": True})

    play(admin, match_id, moves=10)
    eventually(lambda: any(line["event"] == "reader_dropped" for line in server.logs()))

    with pytest.raises(TurnlogError) as dropped:
        stalled.until_ended()
    assert (dropped.value.reason, len(headers(admin, match_id))) == ("READER_TOO_SLOW", 14)


def test_a_stopping_server_answers_what_it_stored_and_then_says_that_it_stops(new_server):
    server = new_server(HTTP)
    admin = server.client()
    match_id = start_hands(admin)
    ana, stranger = Socket(server, admin.token), open_socket(server)
    commands = [{"match_id": match_id, "seat": seat, "command": throw(ROCK)} for seat in (1, 2)]
    ana.send(play={"requests": commands * 300})
    answers = [ana.answer()]

    assert server.stop() == 0

    with pytest.raises(TurnlogError, match="stopping"):
        answers.extend(iter(ana.answer, None))
    assert "stopping" in SocketResponse.FromString(stranger.recv(20)).error.message
    stored = len(headers(server.start().client(), match_id)) - 4
    assert sum(answer.HasField("response") for answer in answers) == stored


def test_it_has_the_ports_tls(new_server, tmp_path):
    issue(tmp_path, "server", issue(tmp_path, "ca"))
    files = f"--tls-cert={tmp_path}/server.crt", f"--tls-key={tmp_path}/server.key"
    server = new_server(HTTP, *files)
    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusting.load_verify_locations(tmp_path / "ca.crt")

    ana = Socket(server, (server.data / "admin.token").read_text().strip(), ssl=trusting)

    assert reason_of(ana.watch(match_id="nonsense")[0]) == "MATCH_NOT_FOUND"
