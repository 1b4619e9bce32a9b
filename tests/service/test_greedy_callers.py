"""P9: what a seat's own token can ask for is bounded, and ordinary use is not refused.

`benchmarks.fairness` measures how little the others notice.
"""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest

from tests.support.playing import eventually, play_round, someone, start_hands, verdict_on
from tests.support.plugin import ROCK, throw
from turnlog.client import RuleRefused, TurnlogError
from turnlog.v1 import match_service_pb2 as pb
from turnlog.v1.match_service_pb2_grpc import MatchServiceStub

linux_only = pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="it reads /proc")


def long_match(client, rounds):
    match_id = start_hands(client)
    moves = [pb.SubmitRequest(match_id=match_id, seat=seat, command=throw(ROCK)) for seat in (1, 2)]
    client.submit_batch(moves * rounds)
    return match_id


def seat_stub(server, match_id):
    token = server.client().create_token(role="ROLE_SEAT", match_id=match_id, seat=1).token
    return MatchServiceStub(grpc.insecure_channel(server.address)), [
        ("authorization", f"Bearer {token}")
    ]


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("commands", "cause"), [(1001, "the limit is 1,000"), (1_000_000, "the limit is 262,144")]
)
def test_a_seats_play_message_has_a_limit(server, client, commands, cause):
    stub, metadata = seat_stub(server, start_hands(client))
    message = pb.PlayRequest(requests=[pb.SubmitRequest()] * commands)

    with pytest.raises(grpc.RpcError) as raised:
        next(stub.Play(iter([message]), metadata=metadata))

    assert raised.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert cause in raised.value.details()


@pytest.mark.sqlite_only
def test_a_flood_of_refusals_is_answered_in_full_but_fills_no_log(new_server):
    server = new_server()
    match_id = start_hands(server.client())
    with pytest.raises(RuleRefused):
        server.client().submit(match_id=match_id, seat=2, command=throw(9))
    stub, metadata = seat_stub(server, match_id)
    refused = [
        pb.SubmitRequest(match_id=match_id, command=throw(9), request_id=str(number))
        for number in range(1000)
    ]

    answers = stub.Play(iter([pb.PlayRequest(requests=refused)]), metadata=metadata)

    results = [result for answer in answers for result in answer.results]
    assert [result.request_id for result in results] == [r.request_id for r in refused]
    assert {result.error.code for result in results} == {
        grpc.StatusCode.FAILED_PRECONDITION.value[0]
    }
    assert 10 < server.log_text().count("command_refused") < 500
    kept = server.client().list_refusals(match_id=match_id, page_size=1000).refusals
    assert [refusal.seat for refusal in kept] == [2] + [1] * 100


@pytest.mark.sqlite_only
def test_a_services_refusals_have_a_limit_in_the_log_too(new_server):
    server = new_server("--metrics-listen=127.0.0.1:0")

    server.client().submit_batch([pb.SubmitRequest(match_id="none")] * 1000)

    logged = server.log_text().count("command_refused")
    assert 0 < logged < 1000
    assert server.metrics()["turnlog_log_lines_dropped_total"] == 1000 - logged


def test_one_spectator_token_serves_a_thousand_watchers(server, client):
    match_id = start_hands(client)
    token = client.create_token(role="ROLE_SPECTATOR", match_id=match_id).token
    request, metadata = pb.WatchRequest(match_id=match_id), [("authorization", f"Bearer {token}")]
    with grpc.insecure_channel(server.address) as channel:
        stub = MatchServiceStub(channel)
        watches = [stub.Watch(request, metadata=metadata) for _ in range(1000)]
        assert all(next(watch).HasField("view") for watch in watches)

        client.submit(match_id=match_id, seat=1, command=throw(ROCK))

        updates = [next(m for m in watch if m.HasField("update")) for watch in watches]
    assert {update.receipt.seq for update in updates} == {5}


def test_many_verdicts_at_once_are_all_given(server, client):
    match_id = long_match(client, rounds=20)
    seat = server.client_as("seat", match_id=match_id, seat=1)

    with ThreadPoolExecutor(30) as pool:
        verdicts = list(pool.map(lambda _: seat.verify_match(match_id=match_id), range(30)))

    assert {(each.verdict.valid, each.verdict.seq) for each in verdicts} == {(True, 44)}


def workers_of(server):
    lists = Path(f"/proc/{server.process.pid}/task").glob("*/children")
    return [int(pid) for listed in lists for pid in listed.read_text().split()]


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


@linux_only
def test_long_reads_run_in_a_worker_that_is_replaced_and_ends_with_the_server(new_server):
    server = new_server()
    client = server.client()
    match_id = long_match(client, rounds=400)
    seat = server.client_as("seat", match_id=match_id, seat=1)
    play_round(client, match_id)
    assert workers_of(server) == []

    assert verdict_on(server, match_id, seat).valid
    [worker] = workers_of(server)
    os.kill(worker, signal.SIGKILL)
    eventually(lambda: has_ended(worker))

    watch = seat.watch(match_id=match_id, after_seq=0, with_views=True)
    assert [next(watch).update.view.seq for _ in range(806)] == list(range(1, 807))
    [worker] = workers_of(server)
    server.kill()
    eventually(lambda: has_ended(worker))


@linux_only
@pytest.mark.sqlite_only
def test_a_worker_that_hangs_is_replaced_and_logged(new_server):
    server = new_server("--history-seconds=5")
    client = server.client(retry_for=60)
    match_id = long_match(client, rounds=200)
    client.verify_match(match_id=match_id)
    [worker] = workers_of(server)
    os.kill(worker, signal.SIGSTOP)

    assert client.verify_match(match_id=match_id).verdict.valid

    assert has_ended(worker)
    assert "history_worker_hung" in [line["event"] for line in server.logs()]


@linux_only
@pytest.mark.sqlite_only
def test_one_namespaces_long_reads_hold_up_no_other_read(new_server):
    server = new_server("--history-seconds=600")
    greedy, other = (server.client_as("service", namespace=name) for name in ("greedy", "other"))
    endless, short = long_match(greedy, rounds=500), long_match(greedy, rounds=200)
    greedy.verify_match(match_id=endless)
    [worker] = workers_of(server)
    os.kill(worker, signal.SIGSTOP)

    with ThreadPoolExecutor() as pool:
        try:
            held = [pool.submit(greedy.verify_match, match_id=endless) for _ in range(2)]
            for rounds in (200, 500):
                assert other.verify_match(match_id=long_match(other, rounds)).verdict.valid
            assert greedy.verify_match(match_id=short).verdict.valid
            assert not any(each.done() for each in held)
        finally:
            os.kill(worker, signal.SIGCONT)
    assert all(each.result().verdict.valid for each in held)


@pytest.mark.sqlite_only
def test_a_worker_imports_nothing_from_the_current_folder(new_server, tmp_path, monkeypatch):
    server = new_server(started=False)
    command = server.command()
    server.command = lambda: [command[0], "-P", *command[1:]]  # As the `turnlog` command runs.
    (tmp_path / "anyio.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    client = server.start().client()

    assert client.verify_match(match_id=long_match(client, rounds=200)).verdict.valid


@pytest.mark.sqlite_only
def test_a_seat_may_hold_only_so_many_play_streams(server, client):
    match_id = start_hands(client)
    token = client.create_token(role="ROLE_SEAT", match_id=match_id, seat=1).token
    seat, streams = server.client(token, retry_for=0), []

    def open_one_more():
        streams.append(seat.play())
        streams[-1].send(pb.SubmitRequest(match_id=match_id, command=throw(9)))
        return streams[-1].receive()

    for _ in range(50):
        open_one_more()
    with pytest.raises(TurnlogError, match="the limit is 50"):
        open_one_more()


@pytest.mark.sqlite_only
def test_pages_of_large_matches_fit_what_stock_clients_accept(new_server):
    client, player = new_server().client(), someone()
    labels = {f"key-{number}": "\N{GAME DIE}" * 256 for number in range(16)}
    made = {
        client.create_match(game="hands", player_ids=[player], labels=labels).match.match_id
        for _ in range(270)
    }

    pages = [client.list_matches(player_id=player, page_size=1000)]
    while token := pages[-1].next_page_token:
        pages.append(client.list_matches(player_id=player, page_size=1000, page_token=token))

    assert sum(page.ByteSize() for page in pages) > 4 * 2**20 > max(p.ByteSize() for p in pages)
    assert sorted(match.match_id for page in pages for match in page.matches) == sorted(made)
