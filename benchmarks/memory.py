"""The server's memory with 10,000 live Monopoly matches, and while they are played.

python -m benchmarks.memory [--minutes N]
"""

import argparse
import time
from itertools import count

from benchmarks.support.processes import megabytes, running, scratch
from benchmarks.support.workload import new_matches
from turnlog.client import Client, response_of
from turnlog.v1.match_pb2 import View
from turnlog.v1.match_service_pb2 import SubmitRequest

MATCHES, BATCH = 10_000, 250


def next_request(client: Client, view: View) -> SubmitRequest:
    """The first legal command of whoever is awaited. A match that is over makes way for another."""
    if not view.awaited:
        view = client.get_view(match_id=new_matches(client, 1, "monopoly", 4)[0]).view
    if (seat := view.awaited[0].seat) != view.seat:
        view = client.get_view(match_id=view.match_id, seat=seat).view
    return SubmitRequest(
        match_id=view.match_id, seat=seat, command=view.legal_commands[0], return_view=True
    )


def main(minutes: int) -> None:
    with scratch() as folder, running(folder) as server:
        client, pid = server.client(), server.process.pid
        print(f"Empty: {megabytes(pid):.0f} MB")
        views = [
            client.get_view(match_id=m).view for m in new_matches(client, MATCHES, "monopoly", 4)
        ]
        print(f"{MATCHES:,} live matches of four seats: {megabytes(pid):.0f} MB")
        began, reported = time.monotonic(), 0
        for sent in count(0, BATCH):
            start = sent % MATCHES
            batch = [next_request(client, view) for view in views[start : start + BATCH]]
            views[start : start + BATCH] = [response_of(r).view for r in client.submit_batch(batch)]
            if time.monotonic() - began >= 60 * (reported + 1):
                reported += 1
                print(
                    f"Minute {reported}, {sent + BATCH:,} commands: {megabytes(pid):.0f} MB",
                    flush=True,
                )
            if reported >= minutes:
                break


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=10)
    main(parser.parse_args().minutes)
