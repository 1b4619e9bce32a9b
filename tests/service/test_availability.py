"""A node that stops, and a database that does."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count

import pytest

from tests.support.playing import clock, eventually, headers, play_round, start_hands
from tests.support.plugin import ROCK, throw
from tests.support.proxy import Proxy
from turnlog.client import Client, Unavailable, response_of
from turnlog.v1.match_service_pb2 import SubmitRequest

METRICS = "--metrics-listen=127.0.0.1:0"


@pytest.mark.postgres_only
def test_clients_carry_on_without_an_error_while_each_node_is_restarted_in_turn(new_node):
    nodes, done = [new_node(), new_node()], threading.Event()
    both = f"ipv4:{nodes[0].address},{nodes[1].address}"
    with Client(both, data=nodes[0].data) as client, ThreadPoolExecutor(4) as pool:
        matches = [start_hands(client, target=10**6) for _ in range(2)]
        seqs = {match_id: [] for match_id in matches}

        def keep_playing(match_id, send):
            for turn in count():
                if done.is_set():
                    return client.abort_match(match_id=match_id)
                move = {"match_id": match_id, "seat": turn % 2 + 1, "command": throw(ROCK)}
                seqs[match_id].append(send(**move).receipt.seq)
            return None

        def on_stream(**move):
            stream.send(SubmitRequest(**move))
            return response_of(stream.receive())

        def watched(match_id):
            watch = client.watch(match_id=match_id, after_seq=4)
            return [message.receipt.seq for message in watch if message.HasField("update")]

        def play_on():
            goals = {match_id: len(seqs[match_id]) + 10 for match_id in matches}
            eventually(lambda: all(len(seqs[match_id]) > goals[match_id] for match_id in matches))

        with client.play() as stream:
            players = list(
                map(pool.submit, [keep_playing] * 2, matches, [client.submit, on_stream])
            )
            watchers = [pool.submit(watched, match_id) for match_id in matches]
            try:
                for node in nodes:
                    play_on()
                    assert node.stop() == 0
                    play_on()
                    node.start()
            finally:
                done.set()
            ends = [player.result().receipt.seq for player in players]

        for match_id, end, watcher in zip(matches, ends, watchers, strict=True):
            assert [*seqs[match_id], end] == watcher.result() == list(range(5, end + 1))


@pytest.mark.sqlite_only
def test_a_stopping_node_says_so_first_and_serves_through_its_delay(new_server):
    server = new_server(METRICS, "--drain-delay-seconds=600")
    assert server.is_serving()

    server.process.send_signal(signal.SIGTERM)

    eventually(lambda: not server.is_serving())
    assert [server.status_page(path)[0] for path in ("/ready", "/live")] == [503, 200]
    assert start_hands(server.client(retry_for=0))


def assert_unavailable(server, match_id):
    """Each answer is the server's own, and not the client's timeout."""
    client = server.client(retry_for=0)
    eventually(lambda: not server.is_serving())
    for call in (
        lambda: client.submit(match_id=match_id, seat=1, command=throw(ROCK)),
        lambda: client.get_view(match_id=match_id),
        client.list_matches,
    ):
        with pytest.raises(Unavailable) as error:
            call()
        assert error.value.reason == "STORE_UNAVAILABLE"
    assert [server.status_page(path)[0] for path in ("/ready", "/live")] == [503, 200]
    eventually(lambda: server.metrics()["turnlog_database_up"] == 0)


@pytest.mark.postgres_only
def test_a_node_outlasts_a_crash_of_postgresql_and_its_watchers_go_on(new_server, own_cluster):
    server = new_server(METRICS, database=own_cluster.url())
    client = server.client(retry_for=0)
    match_id = start_hands(client)
    watch = client.watch(match_id=match_id)
    next(watch), next(watch)

    own_cluster.stop()
    assert_unavailable(server, match_id)
    own_cluster.start()

    eventually(server.is_serving)
    last = play_round(client, match_id).receipt
    assert [next(watch).receipt for _ in range(2)][-1] == last


@pytest.mark.postgres_only
def test_a_database_that_falls_silent_is_an_outage_and_clocks_get_the_time_back(
    new_server, cluster
):
    name = cluster.new_database().rpartition("/")[2]
    with closing(Proxy(cluster.port)) as proxy:
        server = new_server(METRICS, database=cluster.url(name, proxy.port))
        match_id = start_hands(server.client(), clock=clock(seconds=3600))

        proxy.flowing.clear()
        assert_unavailable(server, match_id)
        proxy.flowing.set()

        eventually(server.is_serving)
        assert headers(server.client(), match_id)[-1].credited.downtime.seconds >= 6
