"""Bad input gets the right code and a message that names the cause."""

from datetime import timedelta

import grpc
import pytest

from tests.support.playing import headers, start, start_hands
from tests.support.plugin import ROCK, sabotage, throw
from turnlog.client import InvalidRequest, NotFound, TurnlogError, response_of
from turnlog.machi_koro.v1 import machi_koro_pb2 as machi_koro
from turnlog.v1.envelope_pb2 import Command, Options, State
from turnlog.v1.log_pb2 import Clock
from turnlog.v1.match_service_pb2 import SubmitRequest

ROLL = Command(machi_koro=machi_koro.Command(roll={}))
HUGE = 2**31 - 1
WITH_UNKNOWN_FIELD = Command(machi_koro={"roll": machi_koro.Roll.FromString(b"\xf8\x01\x01")})


@pytest.fixture
def match_id(client):
    return start(client)


@pytest.mark.parametrize(
    ("fields", "error", "cause"),
    [
        ({"game": ""}, InvalidRequest, "game: is required"),
        ({"game": "chess"}, NotFound, "no game called 'chess'"),
        ({"game": "\x1b[2J" + "x" * 9000}, NotFound, r"no game called '\\x1b"),
        ({"seats": 5}, InvalidRequest, "takes 2 to 4 seats, not 5"),
        ({"seats": -1}, InvalidRequest, "takes 2 to 4 seats, not -1"),
        ({"seats": HUGE}, InvalidRequest, "takes 2 to 4 seats"),
        ({"seats": 2, "player_ids": ["a", "b", "c"]}, InvalidRequest, "player_ids: lists more"),
        ({"player_ids": ["a", "a"]}, InvalidRequest, r"player_ids\[1\]: names a player twice"),
        ({"player_ids": ["a" * 129]}, InvalidRequest, "the limit is 128"),
        ({"player_ids": ["a\x00"]}, InvalidRequest, "no control characters"),
        ({"player_ids": ["a"], "bots": {1: "BOT_RANDOM"}}, InvalidRequest, "names a player's seat"),
        ({"bots": {-1: "BOT_RANDOM"}}, InvalidRequest, "seat: must be from 1 to 2"),
        ({"bots": {1: 77}}, InvalidRequest, "not a known bot"),
        ({"substitute": 77}, InvalidRequest, "77 is not a value of Bot"),
        ({"options": Options(monza={})}, InvalidRequest, "is for monza"),
        ({"options": Options(machi_koro={"first_seat": -3})}, InvalidRequest, "options.first_seat"),
        ({"options": Options(machi_koro={"mall_bonus": 9})}, InvalidRequest, "9 is not a value"),
        ({"position": State(machi_koro={})}, InvalidRequest, "position.towns"),
        ({"position": State(monza={})}, InvalidRequest, "is for monza"),
        ({"script": [7]}, InvalidRequest, "script: must be from 1 to 6"),
        ({"clock": Clock()}, InvalidRequest, "needs per_decision, per_turn or a bank"),
        ({"clock": Clock(bank=timedelta(days=-1))}, InvalidRequest, "clock.bank"),
        ({"clock": Clock(bank={"seconds": 2**62})}, InvalidRequest, "clock.bank"),
        ({"lobby_timeout": {"seconds": -5}}, InvalidRequest, "lobby_timeout"),
        ({"labels": {"a=b": "c"}}, InvalidRequest, "the key 'a=b'"),
        ({"labels": {str(n): "" for n in range(17)}}, InvalidRequest, "at most 16"),
        ({"request_id": "r" * 129}, InvalidRequest, "request_id"),
    ],
)
def test_a_bad_match_is_not_created(client, fields, error, cause):
    with pytest.raises(error, match=cause):
        client.create_match(**{"game": "machi_koro"} | fields)


@pytest.mark.parametrize(
    ("fields", "error", "cause"),
    [
        ({"match_id": ""}, InvalidRequest, "match_id: is required"),
        ({"match_id": "abc\x00\n"}, NotFound, "There is no match"),
        ({"match_id": "00000000-0000-4000-8000-000000000000"}, NotFound, "There is no match"),
        ({"seat": 0}, InvalidRequest, "seat: is required"),
        ({"seat": 3}, InvalidRequest, "seat: must be from 1 to 2, not 3"),
        ({"seat": -1}, InvalidRequest, "seat: must be from 1 to 2, not -1"),
        ({"seat": HUGE}, InvalidRequest, "seat: must be from 1 to 2"),
        ({"command": None}, InvalidRequest, "command: is empty"),
        ({"command": Command(machi_koro={})}, InvalidRequest, "command: is empty"),
        (
            {"command": Command(monza={})},
            InvalidRequest,
            "is for monza, but this match is of machi",
        ),
        ({"command": throw(ROCK)}, InvalidRequest, "is for 'turnlog_tests.hands.Command'"),
        ({"command": WITH_UNKNOWN_FIELD}, InvalidRequest, "a field that this server does not know"),
        (
            {"command": Command(machi_koro={"buy": {"establishment": "x" * 20_000}})},
            InvalidRequest,
            "the limit is",
        ),
        ({"expected_seq": -(2**63)}, TurnlogError, "The match is at entry 4"),
        ({"decision_id": 2**63 - 1}, TurnlogError, "GEN-3"),
        ({"dice": [3]}, TurnlogError, "GEN-11"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_command_fails_alike_alone_and_in_a_batch(client, match_id, fields, error, cause):
    request = {"match_id": match_id, "seat": 1, "command": ROLL} | fields

    with pytest.raises(error, match=cause) as alone:
        client.submit(**request)
    with pytest.raises(error) as batched:
        response_of(client.submit_batch([SubmitRequest(**request)])[0])

    assert vars(alone.value) == vars(batched.value)
    assert len(headers(client, match_id)) == 4


@pytest.mark.parametrize(
    ("rpc", "fields", "error", "cause"),
    [
        ("get_view", {"seat": 9}, InvalidRequest, "seat: must be from 1 to 2"),
        ("get_view", {"seat": -1}, InvalidRequest, "seat: must be from 1 to 2"),
        ("get_view", {"seq": 0}, NotFound, "entries 1 to 4"),
        ("get_view", {"seq": 2**63 - 1}, NotFound, "entries 1 to 4"),
        ("get_receipt", {"seq": -1}, NotFound, "entries 1 to 4"),
        ("list_entries", {"page_size": -1}, InvalidRequest, "page_size"),
        ("list_entries", {"after_seq": -1}, InvalidRequest, "after_seq"),
        ("list_entries", {"page_token": "nonsense é"}, InvalidRequest, "page_token"),
        ("join_match", {"player_id": ""}, InvalidRequest, "player_id: is required"),
        ("join_match", {"player_id": "p", "entropy": b"x" * 65}, InvalidRequest, "entropy"),
        ("update_seat", {"seat": 1}, InvalidRequest, "change: is required"),
        (
            "leave_match",
            {"seat": 7, "during_play": True},
            InvalidRequest,
            "seat: must be from 1 to 2",
        ),
        ("abort_match", {"note": "n" * 2001}, InvalidRequest, "the limit is 2,000"),
        ("record_ruling", {"reason": " ", "void_match": True}, InvalidRequest, "reason"),
        ("get_inclusion_proof", {"size": 2**62}, NotFound, "leaves"),
        ("get_inclusion_proof", {"size": -1}, NotFound, "leaves"),
        ("create_token", {"role": "ROLE_SEAT", "seat": 5}, InvalidRequest, "seat: must be from"),
        ("create_token", {"role": "ROLE_SERVICE"}, InvalidRequest, "match_id: is not for the role"),
    ],
)
def test_other_bad_requests(client, match_id, rpc, fields, error, cause):
    with pytest.raises(error, match=cause):
        getattr(client, rpc)(match_id=match_id, **fields)


def test_a_huge_place_in_the_log_is_simply_past_its_end(client, match_id):
    assert not client.list_entries(match_id=match_id, after_seq=2**63 - 1).entries


def test_a_batch_has_a_limit(client, match_id):
    with pytest.raises(InvalidRequest, match="the limit is 1,000"):
        client.submit_batch([SubmitRequest(match_id=match_id)] * 1001)


@pytest.mark.parametrize("rpc", ["Submit", "Watch"])
def test_bytes_that_are_no_message_are_an_invalid_argument(server, rpc):
    token = (server.data / "admin.token").read_text().strip()
    with grpc.insecure_channel(server.address) as channel:
        call = channel.unary_stream(f"/turnlog.v1.MatchService/{rpc}")
        with pytest.raises(grpc.RpcError) as error:
            list(call(b"\xff\xff\xff", metadata=[("authorization", f"Bearer {token}")]))

    assert error.value.code() == grpc.StatusCode.INVALID_ARGUMENT


@pytest.mark.parametrize("step", ["decide", "evolve", "peek"])
def test_a_plug_in_that_fails_loses_that_command_alone(server, client, step):
    broken, bystander = start_hands(client), start_hands(client)
    before = client.get_view(match_id=broken, seat=1).view

    failed, other = client.submit_batch(
        [
            SubmitRequest(match_id=broken, seat=1, command=sabotage(step)),
            SubmitRequest(match_id=bystander, seat=1, command=throw(ROCK)),
        ]
    )

    with pytest.raises(TurnlogError, match="The code of hands") as error:
        response_of(failed)
    assert error.value.reason == "GAME_FAULT"
    assert "threw" not in error.value.message + server.log_text()
    assert response_of(other).receipt.seq == 5
    assert client.get_view(match_id=broken, seat=1).view == before
    assert client.submit(match_id=broken, seat=1, command=throw(ROCK)).receipt.seq == 5
