"""A real primary, a synchronous standby, and a promotion."""

import signal
import time
from contextlib import closing

import pytest
from eventsourcing.persistence import PersistenceError

from tests.support.playing import eventually, play_round, start_hands, verdict_on
from tests.support.postgres import Cluster, run_sql, url_of
from tests.support.server import audit
from turnlog.client import Unavailable
from turnlog.store.backends.postgres import Postgres


@pytest.fixture
def standby(own_cluster):
    with closing(own_cluster.with_standby()) as running:
        yield running


@pytest.mark.parametrize("stop", ["fast", "immediate"])
def test_a_node_finds_the_new_primary_when_the_old_one_returns_as_a_standby(
    own_cluster, standby, new_server, stop
):
    server = new_server(database=url_of(own_cluster.port, standby.port))
    client = server.client()
    match_id = start_hands(client, target=2)
    acknowledged = play_round(client, match_id).receipt

    # Paused, the node cannot settle on the second server while the first is down.
    server.process.send_signal(signal.SIGSTOP)
    own_cluster.stop(stop)
    own_cluster.follow(standby, afresh=stop == "immediate")
    server.process.send_signal(signal.SIGCONT)
    time.sleep(1.5)  # A heartbeat connects meanwhile, when neither server takes writes.
    standby.promote()

    assert play_round(client, match_id).result.winners == [1]
    assert client.get_receipt(match_id=match_id, seq=6).receipt.hash == acknowledged.hash
    assert verdict_on(server, match_id).valid
    assert audit(f"--database={own_cluster.url()}").returncode == 0, "a standby can be audited"


def test_open_connections_are_dropped_when_their_server_turns_read_only(own_cluster):
    with closing(Cluster()) as other:
        Postgres(other.url()).close()
        with closing(Postgres(url_of(own_cluster.port, other.port))) as database:
            run_sql(own_cluster.url(), "ALTER SYSTEM SET default_transaction_read_only = on")
            run_sql(own_cluster.url(), "SELECT pg_reload_conf()")
            eventually(lambda: database.read("SHOW transaction_read_only") == [("on",)])

            with pytest.raises(PersistenceError, match="read-only"):
                database.change("DELETE FROM outages")

            assert database.read("SHOW port") == [(str(other.port),)]
            assert database.interruptions == 1


def test_a_restart_between_two_reads_is_noticed(own_cluster):
    with closing(Postgres(own_cluster.url())) as database:
        own_cluster.stop()
        own_cluster.start()

        assert (database.tracked("tree"), database.interruptions) == (0, 1)


def test_nothing_is_acknowledged_without_the_standby(own_cluster, standby, new_server):
    run_sql(own_cluster.url(), "ALTER DATABASE postgres SET synchronous_commit = local")
    server = new_server(database=own_cluster.url())
    start_hands(server.client())

    standby.stop()

    with pytest.raises(Unavailable):
        start_hands(server.client(timeout=1.5, retry_for=0))
