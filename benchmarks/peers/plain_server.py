"""A baseline: the same rules and database, used the plain eventsourcing way.

Each command is `repository.get`, decide and save, in a pool of threads: no live matches and no
group commit. It checks no token and writes no log line.

python -m benchmarks.peers.plain_server DATA_FOLDER [POSTGRES_URL]
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from os import urandom
from pathlib import Path
from threading import Lock
from time import time_ns

import grpc

from turnlog.match.aggregate import Match
from turnlog.match.model.actions import SEAT, Action
from turnlog.registry import installed_games
from turnlog.server.data_folder import DATABASE
from turnlog.store.backends.opening import open_database
from turnlog.store.database import Append
from turnlog.store.log import Log
from turnlog.v1.match_service_pb2 import SubmitRequest, SubmitResponse


def main(folder: str, url: str = "") -> None:
    log = Log(open_database(url, Path(folder) / DATABASE), installed_games())
    saving_snapshots = Lock()

    def submit(data: bytes, context: object) -> bytes:
        request = SubmitRequest.FromString(data)
        match_state = log.match_state(request.match_id)
        assert match_state is not None
        match = Match.at(match_state, log.seed(request.match_id))
        action = Action.sending(SEAT, request.seat, request.command)
        now = match.append(action, time_ns() // 1_000_000, urandom(16))
        log.append([Append(match.id, now.first_entry.time, match.collect_entries())])
        with saving_snapshots:
            log.offer_snapshot(now)
            log.save_snapshots()
        response = SubmitResponse(receipt=now.entry.receipt, events=now.entry.body.events)
        return response.SerializeToString()

    server = grpc.server(ThreadPoolExecutor(4))
    handlers: dict[str, grpc.RpcMethodHandler[bytes, bytes]] = {
        "Submit": grpc.unary_unary_rpc_method_handler(submit)
    }
    server.add_generic_rpc_handlers(
        [grpc.method_handlers_generic_handler("turnlog.v1.MatchService", handlers)]
    )
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    print("port", port, flush=True)
    server.wait_for_termination()


if __name__ == "__main__":
    main(*sys.argv[1:])
