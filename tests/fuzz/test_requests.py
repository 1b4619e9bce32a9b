"""Nearly right requests to a real server: each gets an answer or a reason, and never a fault."""

from collections import Counter

import grpc
import pytest
from google.protobuf.message_factory import GetMessageClass

from tests.fuzz.damage import damaged_bytes
from tests.support.playing import join_and_start, start, verdict_on
from turnlog.client.errors import from_rpc_error
from turnlog.client.signing.keystore import Keystore
from turnlog.registry import installed_games
from turnlog.server.rpc.dispatcher import SERVICES
from turnlog.testing.mutation import mutated, words_in
from turnlog.v1.match_service_pb2 import SubmitRequest

RPCS = {method.name: method for service in SERVICES for method in service.methods}
WORDS = ["", "\x00", "%_'?\\", "é" * 200, "monza", "p1"]
FAULTS = {"", "SERVER_FAULT", "GAME_FAULT", "STORE_UNAVAILABLE"}


@pytest.fixture
def served(new_server, database_kind, request):
    """A server, and a function that sends it bytes and returns "OK" or the error's reason."""
    url = request.getfixturevalue("cluster").new_database() if database_kind == "postgres" else None
    server = new_server(database=url)
    metadata = [("authorization", f"Bearer {(server.data / 'admin.token').read_text().strip()}")]

    def send(rpc, message, rng):
        data = message.SerializeToString()
        data = damaged_bytes(data, rng) if rng.random() < 0.2 else data
        call = channel.unary_unary(f"/{RPCS[rpc].containing_service.full_name}/{rpc}")
        try:
            call(data, metadata=metadata)
        except grpc.RpcError as error:
            reason = from_rpc_error(error, server.address).reason
            assert reason not in FAULTS, (rpc, message, data, server.logs()[-2:])
            return reason
        return "OK"

    with grpc.insecure_channel(server.address) as channel:
        yield server, send


def test_a_mangled_command_is_judged_and_only_an_accepted_one_leaves_a_trace(served, cases):
    (server, send), outcomes = served, Counter()
    client = server.client()
    for game in installed_games():
        matches = [start(client, game.id, game.seats[0])]
        for rng in cases(60):
            view = client.get_view(match_id=matches[-1]).view
            if not view.awaited:
                matches.append(start(client, game.id, game.seats[0]))
                continue
            view = client.get_view(match_id=matches[-1], seat=view.awaited[0].seat).view
            command = rng.choice(view.legal_commands)
            request = SubmitRequest(match_id=matches[-1], seat=view.seat, command=command)
            part = rng.choice([request, request.command, getattr(request.command, game.id)])
            if rng.random() < 0.75:
                part.CopyFrom(mutated(part, rng, [*WORDS, *words_in(view.state)]))

            outcome = send("Submit", request, rng)

            outcomes[outcome] += 1
            moved = client.get_view(match_id=matches[-1]).view.seq - view.seq
            assert not moved or outcome == "OK"
        assert all(verdict_on(server, m, client, referee=True).valid for m in matches)
    assert min(outcomes[name] for name in ("OK", "RULE_REFUSED", "INVALID_ARGUMENT")) > 10


def test_no_unary_rpc_can_be_made_to_fault(served, cases):
    (server, send), answered = served, set()
    client = server.client()
    unary = [method for method in RPCS.values() if not method.server_streaming]
    unary.remove(RPCS["RotateTokenKey"])  # It would end the token that the test calls with.
    for number, rng in enumerate(cases(1000)):
        if number % 40 == 0:
            lobby = {"game": "monza", "player_ids": ["p1", "p2"], "start": rng.random() < 0.6}
            match_id = client.create_match(**lobby).match.match_id
        method = rng.choice(unary)
        request = GetMessageClass(method.input_type)()
        usual = {"match_id": match_id, "game": "monza", "player_id": "p3", "seat": 1}
        for name, value in usual.items():
            if name in method.input_type.fields_by_name:
                setattr(request, name, value)
        for _ in range(rng.randrange(5)):
            request = mutated(request, rng, [*WORDS, match_id])

        if send(method.name, request, rng) == "OK":
            answered.add(method.name)
    assert len(answered) > len(unary) / 3


@pytest.mark.sqlite_only
def test_a_mangled_signed_move_never_faults_and_never_counts_as_another(served, cases, tmp_path):
    (server, send), outcomes = served, Counter()
    player = server.client(seat_keys=tmp_path / "seats")
    match_id = join_and_start(player, "aeroplane_chess")
    for rng in cases(150):
        seat = player.get_view(match_id=match_id).view.awaited[0].seat
        command = player.get_view(match_id=match_id, seat=seat).view.default_command
        [folder] = [f for f in Keystore(tmp_path / "seats").of(match_id) if f.read().number == seat]
        with folder.changing() as device:
            link = device.release(device.due_link) if device.due_link else b""
        signed = device.sign("play protobuf", command.SerializeToString(), link=link)
        request = SubmitRequest(match_id=match_id, seat=seat, signed=signed, link=link)
        part = rng.choice([request, request.signed])
        part.CopyFrom(mutated(part, rng, WORDS))

        outcomes[send("Submit", request, rng)] += 1

    assert verdict_on(server, match_id, referee=True).valid
    assert min(outcomes["OK"], outcomes["RULE_REFUSED"]) > 5
