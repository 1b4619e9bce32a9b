import time
from datetime import timedelta

import grpc
import pytest
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from tests.support.playing import ended_hands, eventually, play_round, start_hands
from tests.support.plugin import PAPER, ROCK, state_in, throw
from turnlog.audit.records.reading import read_record
from turnlog.client import Forbidden, NotFound, Overloaded, Unauthenticated, response_of
from turnlog.server.rpc.dispatcher import SERVICES
from turnlog.v1.match_service_pb2 import SubmitRequest

RPCS = {method.name: method for service in SERVICES for method in service.methods}

# Written out here, not read from the server's table, so that a new RPC needs a decision twice.
READS = {
    "ListGames", "GetGame", "GetMatch", "GetView", "Watch", "ListEntries", "ExportRecord",
    "VerifyMatch", "GetReceipt", "GetPublicKeys", "GetCheckpoint", "GetInclusionProof",
    "GetConsistencyProof", "GetCaller",
}  # fmt: skip
MOVES = {
    "Submit", "SubmitBatch", "Play", "LeaveMatch", "StartMatch", "ReclaimSeat", "Propose",
    "AnswerProposal", "EnrolKey", "RevealLink", "SetVacation", "SetForcedMoves",
}  # fmt: skip
OVERSIGHT = {"ListMatches", "ReadLog", "ForkMatch", "WatchMany"}
MANAGING = {
    "CreateMatch", "JoinMatch", "UpdateSeat", "PauseMatch", "ResumeMatch",
    "AbortMatch", "CreateToken", "CreateInvitation", "Rematch", "ReplaceKey", "RevokeToken",
    "ForgetPlayer", "GiveTime",
}  # fmt: skip
JUDGING = {"ListRefusals", "RecordRuling"}
ADMINISTERING = {"RotateTokenKey", "ListNamespaces", "UpdateNamespace", "DeleteNamespace"}
ALLOWED = {
    "invitation": {
        "GetCaller",
        "GetMatch",
        "GetView",
        "Watch",
        "JoinMatch",
        "GetPublicKeys",
        "GetGame",
        "ListGames",
    },
    "spectator": READS,
    "seat": READS | MOVES | {"OfferRematch", "DeclineRematch"},
    "auditor": READS | OVERSIGHT | JUDGING,
    "support": READS
    | OVERSIGHT
    | JUDGING
    | {"PauseMatch", "ResumeMatch", "AbortMatch", "GiveTime"},
    "service": READS | MOVES | OVERSIGHT | MANAGING,
    "admin": READS | MOVES | OVERSIGHT | MANAGING | JUDGING | ADMINISTERING,
}


def code_of_empty_call(channel, method, token):
    path = f"/{method.containing_service.full_name}/{method.name}"
    request = GetMessageClass(method.input_type)().SerializeToString()
    metadata = [("authorization", f"Bearer {token}")] if token else []
    try:
        list(channel.stream_stream(path)(iter([request]), metadata=metadata))
    except grpc.RpcError as error:
        return error.code()
    return grpc.StatusCode.OK


def token_for(client, role):
    if role == "invitation":
        lobby = client.create_match(game="hands").match.match_id
        return client.create_invitation(match_id=lobby).token
    scope = {"match_id": start_hands(client)} if role in ("seat", "spectator") else {}
    scope = scope or {"subject": "web"}
    return client.create_token(role=f"ROLE_{role.upper()}", seat=int(role == "seat"), **scope).token


@pytest.mark.parametrize("role", ALLOWED)
def test_every_rpc_is_open_to_exactly_its_roles(server, client, role):
    token = token_for(client, role)

    with grpc.insecure_channel(server.address) as channel:
        codes = {name: code_of_empty_call(channel, rpc, token) for name, rpc in RPCS.items()}

    let_in = {name for name, code in codes.items() if code != grpc.StatusCode.PERMISSION_DENIED}
    assert let_in == ALLOWED[role] == set(server.client(token=token).get_caller().rpcs)
    assert {codes[name] for name in let_in} == {
        grpc.StatusCode.OK,
        grpc.StatusCode.INVALID_ARGUMENT,
    }


@pytest.mark.parametrize("token", ["", "nonsense", "eyJhbGciOiJub25lIn0.eyJyb2xlIjoiYWRtaW4ifQ."])
def test_no_rpc_works_without_a_good_token(server, token):
    with grpc.insecure_channel(server.address) as channel:
        codes = {code_of_empty_call(channel, rpc, token) for rpc in RPCS.values()}

    assert codes == {grpc.StatusCode.UNAUTHENTICATED}


def test_health_and_reflection_need_no_token(server):
    with grpc.insecure_channel(server.address) as channel:
        health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        services = ProtoReflectionDescriptorDatabase(channel).get_services()

    assert health.status == health_pb2.HealthCheckResponse.SERVING
    assert {service.full_name for service in SERVICES} < set(services)


def test_a_seat_token_is_for_one_seat_of_one_match(server, client):
    match_id, other_match = start_hands(client), start_hands(client)
    seat = server.client_as("seat", match_id=match_id, seat=2)

    own, wrong_seat, wrong_match = seat.submit_batch(
        SubmitRequest(match_id=match, seat=number, command=throw(ROCK))
        for match, number in ((match_id, 0), (match_id, 1), (other_match, 2))
    )

    assert response_of(own).receipt.seq == 5
    assert seat.get_view(match_id=match_id).view.seat == 2
    for result in (wrong_seat, wrong_match):
        with pytest.raises(Forbidden):
            response_of(result)
    with pytest.raises(Forbidden, match="another match"):
        seat.get_match(match_id=other_match)


def test_a_service_gets_one_seats_view_and_only_an_auditor_gets_them_all(server, client):
    match_id = start_hands(client, labels={"cohort": "whales"})
    client.submit(match_id=match_id, seat=1, command=throw(PAPER))
    service, auditor = server.client_as("service"), server.client_as("auditor")

    assert state_in(service.get_view(match_id=match_id, seat=2).view).shapes == [-1, 0]
    assert state_in(auditor.get_view(match_id=match_id, referee=True).view).shapes == [PAPER, 0]
    assert (
        read_record(auditor.export_record(match_id=match_id, referee=True))
        .lines[-1]
        .entry.body.events
    )
    with pytest.raises(Forbidden):
        service.export_record(match_id=match_id, referee=True)
    with pytest.raises(Forbidden):
        service.create_token(role="ROLE_AUDITOR")
    assert (
        not server.client_as("spectator", match_id=match_id)
        .get_match(match_id=match_id)
        .match.labels
    )


def test_once_a_match_is_over_a_spectator_may_see_everything(server, client):
    match_id = ended_hands(client)
    spectator = server.client_as("spectator", match_id=match_id)

    view = spectator.get_view(match_id=match_id, seq=5, referee=True).view

    assert state_in(view).shapes == [PAPER, 0]


def test_a_token_expires(server):
    brief = server.client_as("service", ttl=timedelta(seconds=1))

    def is_refused():
        try:
            brief.list_games()
        except Unauthenticated as error:
            return "expired" in error.message

    assert eventually(is_refused)


def test_a_revoked_token_ends_its_streams_and_stays_dead_after_a_restart(new_server):
    server = new_server()
    admin = server.client()
    match_id, issued = start_hands(admin), admin.create_token(role="ROLE_SERVICE", subject="web")
    holder = server.client(issued.token)
    watch = holder.watch(match_id=match_id)
    next(watch)

    admin.revoke_token(token_id=issued.token_id)
    play_round(admin, match_id)

    with pytest.raises(Unauthenticated, match="revoked"):
        list(watch)
    server.crash_and_restart()
    with pytest.raises(Unauthenticated, match="revoked"):
        holder.list_games()
    assert admin.list_games().games


def seqs_seen(late, match_id):
    """How far each kind of read goes."""
    try:
        later_view = late.get_view(match_id=match_id, seq=5).view.seq
    except NotFound as refusal:
        later_view = 4 if "entries 1 to 4" in refusal.message else refusal
    try:
        referees_view = late.get_view(match_id=match_id, referee=True).view.seq
    except Forbidden:
        referees_view = 4
    return {
        "referee's view": referees_view,
        "match": late.get_match(match_id=match_id).match.seq,
        "view": late.get_view(match_id=match_id).view.seq,
        "later view": later_view,
        "entries": len(late.list_entries(match_id=match_id).entries),
        "receipt": late.get_receipt(match_id=match_id).receipt.seq,
        "verdict": late.verify_match(match_id=match_id).verdict.seq,
        "record": len(read_record(late.export_record(match_id=match_id)).lines),
        "watch": next(late.watch(match_id=match_id)).view.seq,
    }


def test_a_delay_holds_on_every_read(server, client):
    # Reads that outlast the delay show nothing either way, so a slow machine gets a longer one.
    for delay in (1, 3, 10, 30):
        match_id = start_hands(client, target=1)
        late = server.client_as("spectator", match_id=match_id, delay=timedelta(seconds=delay))
        time.sleep(delay + 0.05)
        moved_at = time.time()
        play_round(client, match_id)
        reads = seqs_seen(late, match_id)
        if time.time() < moved_at + delay - 0.05:
            break

    assert reads == dict.fromkeys(reads, 4)
    with pytest.raises(Forbidden):
        late.get_checkpoint()
    arrivals = {
        m.update.header.seq: time.time() for m in late.watch(match_id=match_id, after_seq=4)
    }
    ended_at = client.get_match(match_id=match_id).match.update_time.ToMilliseconds() / 1000
    assert arrivals[6] >= ended_at + delay - 0.01
    assert seqs_seen(late, match_id) == dict.fromkeys(reads, 6) | {"later view": 5}


def test_a_match_younger_than_the_delay_shows_nothing(server, client):
    match_id = start_hands(client)
    late = server.client_as("spectator", match_id=match_id, delay=timedelta(hours=1))

    with pytest.raises(NotFound, match="60 minutes late"):
        late.get_view(match_id=match_id)
    watch = late.watch(match_id=match_id, after_seq=0)
    assert [next(watch).WhichOneof("kind") for _ in range(2)] == ["caught_up", "heartbeat"]


def test_each_caller_has_its_own_limits_on_rate_and_streams(new_server):
    server = new_server("--max-rate=20", "--max-streams=2")
    admin = server.client()
    match_id = start_hands(admin)
    greedy = server.client(
        admin.create_token(role="ROLE_SERVICE", subject="web").token, retry_for=0
    )
    watches = [greedy.watch(match_id=match_id) for _ in range(3)]
    next(watches[0]), next(watches[1])

    with pytest.raises(Overloaded, match="2 open streams"):
        next(watches[2])
    results = greedy.submit_batch(
        [SubmitRequest(match_id=match_id, seat=1, command=throw(9))] * 100
    )

    with pytest.raises(Overloaded, match="20 requests a second"):
        response_of(results[-1])
    assert next(admin.watch(match_id=match_id)).view.seq == 4
