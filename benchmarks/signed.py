"""What signed moves and chained dice cost the server, with the Python client, on SQLite.

python -m benchmarks.signed [--matches N]

Both kinds are played at one pace, since moves that come closer together share more work.
"""

import argparse
import time

from benchmarks.support.processes import cpu_seconds, running, scratch
from benchmarks.support.workload import MOVES
from turnlog.client import Client
from turnlog.engine import copy_of

PACE_SECONDS = 0.04


def seated(client: Client) -> str:
    match_id = client.create_match(game="machi_koro", seats=2).match.match_id
    for player in ("player-1", "player-2"):
        client.join_match(match_id=match_id, player_id=player)
    client.start_match(match_id=match_id)
    return match_id


def play(client: Client, match_id: str) -> None:
    """Each command is marked as a view's would be, so that it takes one call."""
    match = client.get_match(match_id=match_id).match
    seq, awaited = match.seq, match.awaited
    for seat, command in MOVES:
        time.sleep(PACE_SECONDS - time.monotonic() % PACE_SECONDS)
        marked = copy_of(command)
        marked.offered_for.seq, marked.offered_for.decision_id = seq, awaited[0].decision_id
        reply = client.submit(match_id=match_id, seat=seat, command=marked)
        seq, awaited = reply.receipt.seq, reply.awaited


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=1, help="of each kind, taken in turn")
    matches, seconds = parser.parse_args().matches, {"Unsigned": 0.0, "Signed": 0.0}
    with scratch() as folder, running(folder) as server:
        clients = {"Unsigned": server.client(), "Signed": server.client(seat_keys=folder / "keys")}
        for name in [*clients] * matches:
            match_id, before = seated(clients[name]), cpu_seconds(server.process.pid)
            play(clients[name], match_id)
            seconds[name] += cpu_seconds(server.process.pid) - before
    for name, total in seconds.items():
        print(f"{name}: {total / (matches * len(MOVES)) * 1e6:,.0f} µs of server CPU a move")


if __name__ == "__main__":
    main()
