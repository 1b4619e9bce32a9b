import os
import signal
import socket
import sys

import pytest

from tests.support.playing import eventually, play_round, start_hands
from tests.support.server import failed_start

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers need Linux")


def worker_ids(server):
    return [line["pid"] for line in server.logs() if line["event"] == "serving"]


def is_listening(server):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(server.address.rpartition(":")[2]))) == 0


@pytest.mark.postgres_only
def test_workers_share_a_port_and_one_that_dies_is_replaced(new_server):
    server = new_server("--workers=2")
    clients = [server.client() for _ in range(8)]
    match_id = start_hands(clients[0])
    rival = new_server("--workers=2", started=False)
    assert "Is the port in use?" in failed_start(rival, f"--listen={server.address}")

    os.kill(worker_ids(server)[0], signal.SIGKILL)

    assert [play_round(client, match_id).receipt.seq for client in clients] == [*range(6, 22, 2)]
    eventually(lambda: len(worker_ids(server)) == 3)
    assert server.stop() == 0
    assert [line["event"] for line in server.logs()].count("stopped") == 2


@pytest.mark.postgres_only
def test_workers_do_not_outlive_their_supervisor(new_server):
    server = new_server("--workers=2")
    assert is_listening(server)

    server.kill()

    eventually(lambda: not is_listening(server))


@pytest.mark.sqlite_only
def test_workers_need_a_shared_database(new_server):
    assert "needs --database" in failed_start(new_server(started=False), "--workers=2")
