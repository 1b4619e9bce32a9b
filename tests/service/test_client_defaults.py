"""What a client refuses to do with a token. A client connects at its first call, so none that is
made here for another machine opens a socket."""

import shutil
from contextlib import closing

import grpc
import pytest

from tests.support.lying_front import LyingFront
from turnlog.client import (
    AsyncClient,
    Client,
    InvalidRequest,
    RuleRefused,
    TurnlogError,
    Unauthenticated,
)
from turnlog.v1.match_service_pb2 import SubmitRequest

pytestmark = pytest.mark.sqlite_only

ELSEWHERE = "turnlog.invalid:7460"


@pytest.mark.parametrize("kind", [Client, AsyncClient])
@pytest.mark.parametrize("empty", ["", " \n"])
def test_an_empty_token_never_becomes_the_admins(server, monkeypatch, kind, empty):
    with pytest.raises(Unauthenticated, match="empty"):
        kind(token=empty, data=server.data)

    monkeypatch.setenv("TURNLOG_TOKEN", empty)
    with pytest.raises(Unauthenticated, match="TURNLOG_TOKEN is empty"):
        kind(data=server.data)


def test_the_command_line_refuses_an_empty_token(server, turnlog):
    ran = turnlog("matches", "--token=", f"--data={server.data}")

    assert (ran.code, "empty" in ran.err) == (2, True)


def test_an_empty_token_file_is_named(tmp_path):
    (tmp_path / "admin.token").write_text("\n")

    with pytest.raises(Unauthenticated, match=r"admin\.token is empty"):
        Client(data=tmp_path)


@pytest.mark.parametrize("option", ["server", "data", "seat_keys"])
def test_an_empty_setting_is_not_taken_for_an_absent_one(option):
    with pytest.raises(InvalidRequest, match=f"{option} is empty"):
        Client(token="t", **{option: ""})


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_a_token_file_may_be_saved_by_powershell(server, tmp_path, encoding):
    token = (server.data / "admin.token").read_text().strip()
    (tmp_path / "admin.token").write_bytes(f"{token}\r\n".encode(encoding))

    with Client(server.address, data=tmp_path) as client:
        assert client.list_games().games


@pytest.mark.parametrize("kind", [Client, AsyncClient])
@pytest.mark.parametrize(
    "target",
    [
        ELSEWHERE,
        "localhost.invalid:1",
        "dns:///turnlog.invalid",
        "dns://resolver.invalid/localhost:1",
        "ipv4:127.0.0.1:1,192.0.2.1:1",
        "[2001:db8::1]:1",
    ],
)
def test_a_token_does_not_go_to_another_machine_in_plain_text(kind, target):
    with pytest.raises(InvalidRequest, match="TURNLOG_ALLOW_PLAINTEXT"):
        kind(target, token="t")


@pytest.mark.parametrize("target", ["localhost:1", "[::1]:1", "0.0.0.0:1", "unix:turnlog.sock"])
def test_this_machine_needs_no_tls(target):
    assert Client(target, token="t").server == target


def test_plain_text_must_be_asked_for(monkeypatch):
    Client(ELSEWHERE, token="t", credentials=grpc.ssl_channel_credentials())
    Client(ELSEWHERE, token="t", allow_plaintext=True)
    monkeypatch.setenv("TURNLOG_ALLOW_PLAINTEXT", "true")
    Client(ELSEWHERE, token="t")

    for no in ("false", "0", "", "nope"):
        monkeypatch.setenv("TURNLOG_ALLOW_PLAINTEXT", no)
        with pytest.raises(InvalidRequest):
            Client(ELSEWHERE, token="t")


def test_the_usual_folders_token_goes_to_no_other_server(server, monkeypatch, tmp_path):
    shutil.copy(server.data / "admin.token", tmp_path)
    monkeypatch.setenv("TURNLOG_DATA", str(tmp_path))
    monkeypatch.setenv("TURNLOG_TLS", "true")

    with pytest.raises(Unauthenticated, match="another machine"):
        Client(ELSEWHERE)
    assert Client(ELSEWHERE, data=tmp_path).token
    (tmp_path / "address").write_text(ELSEWHERE)
    assert Client().token


def test_a_closed_play_stream_stays_closed(client):
    stream = client.play()
    stream.close()

    with pytest.raises(TurnlogError, match="has been closed"):
        stream.receive()


def test_a_signing_client_signs_no_leave_after_the_start_unless_told_to(server, client, tmp_path):
    """No signature covers `during_play`, so an operator could use one that it had refused."""
    with closing(LyingFront(client)) as front:
        with Client(front.address, token=client.token, seat_keys=tmp_path) as signer:
            lobby = client.create_match(game="monza", seats=2, bots={2: "BOT_STANDARD"}).match
            signer.join_match(match_id=lobby.match_id, player_id="ana")
            signer.start_match(match_id=lobby.match_id)

            with pytest.raises(RuleRefused, match="during_play"):
                signer.leave_match(match_id=lobby.match_id, seat=1)

        assert not [r for r in front.requests if r.DESCRIPTOR.name == "LeaveMatchRequest"]


def test_a_batch_asks_for_as_large_a_reply_as_the_client_accepts(client):
    with closing(LyingFront(client)) as front, Client(front.address, token=client.token) as own:
        own.submit_batch([SubmitRequest(match_id="none")])

    assert front.requests[0].max_reply_bytes == 64 * 2**20
