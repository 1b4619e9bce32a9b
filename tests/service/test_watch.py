from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import grpc
import pytest

from tests.support.playing import ended_hands, eventually, play_round, start, start_hands
from tests.support.plugin import ROCK, state_in, throw
from turnlog.client import CursorLost, NotFound, Unauthenticated
from turnlog.client.errors import from_rpc_error
from turnlog.v1.match_service_pb2 import SubmitRequest, WatchRequest
from turnlog.v1.match_service_pb2_grpc import MatchServiceStub


def kinds(messages):
    return [(m.WhichOneof("kind"), m.receipt.seq) for m in messages if not m.HasField("heartbeat")]


def updates(messages):
    return [m.update.header.seq for m in messages if m.HasField("update")]


def rounds(client, match_id, number):
    client.submit_batch(
        SubmitRequest(match_id=match_id, seat=seat, command=throw(3 - seat))
        for _ in range(number)
        for seat in (1, 2)
    )


def test_a_watch_opens_with_the_view_follows_live_and_says_when_it_is_over(client):
    match_id = start_hands(client, target=1)
    watch = client.watch(match_id=match_id, seat=2, with_sentences=True, with_views=True)
    opening = list(islice(watch, 2))
    play_round(client, match_id)
    rest = [message for message in watch if not message.HasField("heartbeat")]

    assert kinds(opening + rest) == [
        ("view", 4),
        ("caught_up", 4),
        ("update", 5),
        ("update", 6),
        ("over", 6),
    ]
    assert state_in(rest[0].update.view).shapes == [-1, 0]
    assert rest[1].update.sentences[-1] == "Seat 1 wins."
    assert rest[2].over.winners == [1]


def test_a_watch_resumes_from_any_seq(client):
    match_id = start_hands(client, target=70)
    rounds(client, match_id, 70)

    for after in (0, 1, 3, 63, 64, 65, 128, 143, 144):
        assert updates(client.watch(match_id=match_id, after_seq=after)) == list(
            range(after + 1, 145)
        )


def test_watchers_who_join_during_play_see_no_gap_and_no_repeat(server, client):
    match_id = start_hands(client, target=300)
    with ThreadPoolExecutor(10) as pool:
        watched = []
        for after in range(10):
            rounds(client, match_id, 30)
            watched.append(
                pool.submit(updates, server.client().watch(match_id=match_id, after_seq=after))
            )

        for after, seen in enumerate(watched):
            assert seen.result() == list(range(after + 1, 605))


def test_the_client_resumes_a_watch_across_a_crash_and_a_clean_stop(new_server):
    server = new_server()
    client = server.client()
    match_id = start_hands(client, target=3)
    with ThreadPoolExecutor(1) as pool:
        watch = client.watch(match_id=match_id)
        next(watch)
        seen = pool.submit(updates, watch)
        play_round(client, match_id)
        server.crash_and_restart()
        play_round(client, match_id)
        assert server.stop() == 0
        server.start()
        play_round(client, match_id)

        assert seen.result() == [5, 6, 7, 8, 9, 10]


def test_a_quiet_watch_sends_heartbeats(client):
    watch = client.watch(match_id=start(client))

    assert [m.WhichOneof("kind") for m in islice(watch, 4)] == [
        "view",
        "caught_up",
        "heartbeat",
        "heartbeat",
    ]


def test_a_place_that_the_log_does_not_hold_is_refused(client):
    match_id = ended_hands(client)

    with pytest.raises(CursorLost):
        next(client.watch(match_id=match_id, after_seq=5, after_hash=bytes(32)))
    with pytest.raises(NotFound):
        next(client.watch(match_id=match_id, after_seq=7))


def test_a_seats_watch_ends_when_its_player_leaves(server, client):
    match_id = start(client, seats=3)
    watch = server.client_as("seat", match_id=match_id, seat=2).watch(match_id=match_id)
    next(watch)

    client.leave_match(match_id=match_id, seat=2, during_play=True)

    with pytest.raises(Unauthenticated, match="has left"):
        list(watch)


def test_a_watcher_that_stops_reading_holds_nobody_up_and_is_told_where_to_resume(new_server):
    server = new_server("--stall-seconds=0.5")
    client = server.client()
    match_id = start_hands(client, target=4000)
    token = ("authorization", f"Bearer {(server.data / 'admin.token').read_text().strip()}")
    small_window = [("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1024)]
    request = WatchRequest(match_id=match_id, after_seq=0, with_views=True, with_text=True)
    with grpc.insecure_channel(server.address, small_window) as channel:
        stalled = MatchServiceStub(channel).Watch(request, metadata=[token])
        seen = [next(stalled)]
        for _ in range(8):
            rounds(client, match_id, 500)
        eventually(lambda: any(line["event"] == "reader_dropped" for line in server.logs()))
        with pytest.raises(grpc.RpcError) as dropped:
            seen.extend(stalled)

    error = from_rpc_error(dropped.value, server.address)
    resume_from = int(error.metadata["after_seq"])
    assert (error.reason, error.retryable) == ("READER_TOO_SLOW", True)
    assert updates(seen) == list(range(1, len(updates(seen)) + 1))
    assert len(updates(seen)) - resume_from in (0, 1)
    assert updates(client.watch(match_id=match_id, after_seq=resume_from))[-1] == 8004


def test_a_watched_match_stays_live_however_small_the_cache(new_server):
    client = new_server("--live-matches=2").client()
    watched = start_hands(client, target=1)
    watch = client.watch(match_id=watched)
    next(watch)
    others = [start_hands(client) for _ in range(10)]

    play_round(client, watched)

    assert updates(watch) == [5, 6]
    assert [client.submit(match_id=m, seat=1, command=throw(ROCK)).receipt.seq for m in others] == [
        5
    ] * 10
