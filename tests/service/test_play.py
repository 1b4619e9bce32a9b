"""The Play stream as a generated stub sees it."""

import grpc
import pytest

from tests.support.playing import start, start_hands
from tests.support.plugin import ROCK, throw
from turnlog.admission.limits import STREAM_WINDOW
from turnlog.common.folder import admin_token
from turnlog.server.rpc.play.backlog import MESSAGE_BYTES
from turnlog.v1.match_service_pb2 import PlayRequest, SubmitRequest
from turnlog.v1.match_service_pb2_grpc import MatchServiceStub


@pytest.fixture
def play(server):
    metadata = [("authorization", f"Bearer {admin_token(server.data)}")]
    with grpc.insecure_channel(server.address) as channel:
        yield lambda *messages: MatchServiceStub(channel).Play(iter(messages), metadata=metadata)


def throws(match_id, number):
    return [
        SubmitRequest(match_id=match_id, seat=n % 2 + 1, command=throw(ROCK)) for n in range(number)
    ]


def seqs(responses):
    return [result.response.receipt.seq for response in responses for result in response.results]


def test_results_keep_their_order_however_the_commands_are_grouped(client, play):
    moves = throws(start_hands(client), 10)

    responses = list(play(*(PlayRequest(requests=g) for g in (moves[:1], moves[1:8], moves[8:]))))

    assert seqs(responses) == list(range(5, 15))
    assert len(responses) < len(moves)


def test_one_message_may_hold_more_commands_than_the_server_takes_in_at_once(client, play):
    number = STREAM_WINDOW + 50
    moves = throws(start_hands(client, target=10**6), number)

    assert seqs(play(PlayRequest(requests=moves))) == list(range(5, 5 + number))


def test_large_results_are_spread_over_messages_that_any_client_accepts(client, play):
    match_id = start(client, "monopoly", seats=8)
    seat = client.get_view(match_id=match_id).view.awaited[0].seat
    command = client.get_view(match_id=match_id, seat=seat).view.default_command
    move = SubmitRequest(
        match_id=match_id, seat=seat, command=command, request_id="once", return_view=True
    )

    responses = list(play(PlayRequest(requests=[move] * 1500)))

    sizes = [response.ByteSize() for response in responses]
    assert len(seqs(responses)) == 1500
    assert sum(sizes) > 2 * MESSAGE_BYTES
    assert max(sizes) < 1.1 * MESSAGE_BYTES


def test_an_empty_message_ends_the_stream_after_the_results_that_are_owed(client, play):
    stream = play(PlayRequest(requests=throws(start_hands(client), 1)), PlayRequest())

    assert seqs([next(stream)]) == [5]
    with pytest.raises(grpc.RpcError) as ending:
        next(stream)
    assert ending.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert ending.value.details() == "requests: must hold at least one command"
