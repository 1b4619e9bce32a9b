"""P9: a move that was sent in time never loses to the clock, whatever kept it waiting."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import grpc
import psycopg
import pytest

from tests.support.playing import clock, eventually, headers, start_hands
from tests.support.plugin import ROCK, throw
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import match_service_pb2 as pb
from turnlog.v1.match_service_pb2_grpc import MatchServiceStub

UNIMPLEMENTED = grpc.StatusCode.UNIMPLEMENTED


def actors_and_credit(client, match_id):
    """Who made the first round's two throws, and the milliseconds that were given back."""
    entries = headers(client, match_id)
    actors = [header.actor.kind for header in entries if header.HasField("played")]
    return actors[:2], sum(header.credited.downtime.ToMilliseconds() for header in entries)


def throw_both(pool, client, match_id):
    return [
        pool.submit(client.submit, match_id=match_id, seat=seat, command=throw(ROCK))
        for seat in (1, 2)
    ]


@contextmanager
def suspended(server):
    server.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        server.process.send_signal(signal.SIGCONT)


@pytest.mark.postgres_only
@pytest.mark.parametrize("table", ["texts", "entries"])
def test_a_locked_table_costs_no_player_a_turn(new_server, table):
    server = new_server()
    client = server.client()
    matches = [start_hands(client, clock=clock(seconds=2.5, max_timeouts=9)) for _ in range(3)]
    with ThreadPoolExecutor(10) as pool, psycopg.connect(server.database) as locker:
        locker.execute(f"LOCK TABLE turnlog.{table}")
        pool.submit(start_hands, client)
        time.sleep(3)  # The players wait for a page that does not load, and only then move.
        moves = [move for id_ in matches for move in throw_both(pool, client, id_)]
        time.sleep(1.5)  # By now the commit that waited for the lock has failed.
        locker.rollback()

    assert all(move.result() for move in moves)
    for match_id in matches:
        actors, credit = actors_and_credit(client, match_id)
        assert actors == [log.ACTOR_KIND_SEAT] * 2
        assert credit >= 4000


@pytest.mark.sqlite_only
def test_a_node_that_stands_still_reads_its_moves_before_it_looks_at_its_clocks(new_server):
    server = new_server()
    client = server.client()
    match_id = start_hands(client, clock=clock(seconds=1.2, max_timeouts=9))
    with ThreadPoolExecutor(2) as pool, suspended(server):
        throw_both(pool, client, match_id)
        time.sleep(1.5)

    actors, credit = actors_and_credit(client, match_id)
    assert actors == [log.ACTOR_KIND_SEAT] * 2
    assert credit >= 1400


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("flood", "rpc"), [("GetMatch", "SubmitBatch"), ("GetMatch", "Submit"), ("Submit", "Submit")]
)
def test_a_move_counts_that_waits_inside_grpc_behind_a_burst_of_other_calls(new_server, flood, rpc):
    server = new_server()
    client, tenant = server.client(), server.client_as("service", namespace="noisy")
    own, other = ([("authorization", f"Bearer {each.token}")] for each in (client, tenant))
    with grpc.insecure_channel(server.address) as channel:
        matches = MatchServiceStub(channel)
        matches.ListMatches(pb.ListMatchesRequest(), metadata=other)
        match_id = start_hands(client, clock=clock(seconds=1, max_timeouts=9))
        with suspended(server):
            unknown = getattr(pb, f"{flood}Request")(match_id=match_id)
            burst = [getattr(matches, flood).future(unknown, metadata=other) for _ in range(8000)]
            moves = [
                pb.SubmitRequest(match_id=match_id, seat=n, command=throw(ROCK)) for n in (1, 2)
            ]
            requests = moves if rpc == "Submit" else [pb.SubmitBatchRequest(requests=moves)]
            moves = [getattr(matches, rpc).future(request, metadata=own) for request in requests]
        assert all(call.code() for call in (*moves, *burst))

    assert actors_and_credit(client, match_id)[0] == [log.ACTOR_KIND_SEAT] * 2


@pytest.mark.sqlite_only
def test_the_socket_that_a_node_probes_itself_on_serves_nobody(new_server):
    server = new_server()
    files = Path(f"/proc/{server.process.pid}/fd").iterdir()
    own = {Path(os.path.realpath(file)).name for file in files}
    rows = (line.split() for line in Path("/proc/net/unix").read_text().splitlines())
    [name] = {row[-1] for row in rows if f"socket:[{row[6]}]" in own and "@turnlog-" in row[-1]}
    metadata = [("authorization", f"Bearer {server.client().token}")]

    with grpc.insecure_channel(f"unix-abstract:{name[1:]}") as channel:
        stub = MatchServiceStub(channel)
        listing = stub.ListMatches.future(pb.ListMatchesRequest(), metadata=metadata)
        move = stub.Submit.future(pb.SubmitRequest(), metadata=metadata)
        assert (listing.code(), move.code()) == (UNIMPLEMENTED, UNIMPLEMENTED)


@pytest.mark.postgres_only
def test_no_node_fires_a_clock_while_another_that_may_hold_the_move_stands_still(new_node):
    firing, stuck = new_node(), new_node()
    client, players = firing.client(), stuck.client()
    players.list_games()
    match_id = start_hands(client, clock=clock(seconds=2.5, max_timeouts=9))
    with ThreadPoolExecutor(2) as pool, suspended(stuck):
        throw_both(pool, players, match_id)
        time.sleep(3.5)

    actors, credit = actors_and_credit(client, match_id)
    assert actors == [log.ACTOR_KIND_SEAT] * 2
    assert credit >= 3400


@pytest.mark.postgres_only
@pytest.mark.parametrize(("how", "is_credited"), [(signal.SIGKILL, True), (signal.SIGTERM, False)])
def test_clocks_go_on_without_a_node_and_only_its_crash_is_an_outage(new_node, how, is_credited):
    staying, leaving = new_node(), new_node()
    client = staying.client()
    match_id = start_hands(client, clock=clock(seconds=2, max_timeouts=9))

    leaving.stop(how)

    eventually(lambda: actors_and_credit(client, match_id)[0], seconds=30)
    actors, credit = actors_and_credit(client, match_id)
    assert actors[0] == log.ACTOR_KIND_CLOCK
    assert (credit >= 4500) == is_credited
