"""A baseline: the same rules and database, used the plain eventsourcing way.

Each command is `repository.get`, decide and `save`, in a pool of threads: no live matches and no
group commit. It checks no token and writes no log line.

python -m benchmarks.peers.plain_server DATA_FOLDER [POSTGRES_URL]
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from os import urandom
from pathlib import Path
from time import time_ns
from typing import ClassVar

import grpc

from turnlog.match.aggregate import Match
from turnlog.match.model.actions import SEAT, Action
from turnlog.registry import installed_games
from turnlog.server.data_folder import DATABASE
from turnlog.store.backends.opening import open_database
from turnlog.store.log import SNAPSHOT_EVERY, Log
from turnlog.v1.match_service_pb2 import SubmitRequest, SubmitResponse


class PlainLog(Log):
    snapshotting_intervals: ClassVar = {Match: SNAPSHOT_EVERY}


def main(folder: str, url: str = "") -> None:
    log = PlainLog(open_database(url, Path(folder) / DATABASE), installed_games())

    def submit(data: bytes, context: object) -> bytes:
        request = SubmitRequest.FromString(data)
        match: Match = log.repository.get(request.match_id)
        action = Action.sending(SEAT, request.seat, request.command)
        head = match.append(action, time_ns() // 1_000_000, urandom(16))
        log.save(match)
        response = SubmitResponse(receipt=head.entry.receipt, events=head.entry.body.events)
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
