"""What a spectator's /replay of 45,000 entries costs, and how another namespace fares meanwhile.

python -m benchmarks.long_replay
"""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from benchmarks.support.filling import fill
from benchmarks.support.processes import running, scratch
from tests.support.playing import play, start
from tests.support.records import MATCH_ID, Offline
from tests.web.wire import HTTP, Http
from turnlog.match.gameplay.envelope import envelopes
from turnlog.monopoly.v1 import monopoly_pb2 as monopoly
from turnlog.registry import installed_games
from turnlog.store.rows import Append
from turnlog.v1.envelope_pb2 import Options

ENTRIES = 45_000


def long_match() -> Append:
    """Every seat plays its default, so nobody buys anything or goes bankrupt."""
    game = installed_games()["monopoly"]
    options = Options(monopoly=monopoly.Options(starting_cash=100_000, round_limit=10_000))
    table = Offline(game, 4, options=options)
    while table.header.seq < ENTRIES:
        seat = table.header.awaited[0].seat
        table.send(1, seat, envelopes(game).command(game.default(table.match.head.position, seat)))
    return Append(table.match)


def peak_of_workers(pid: int) -> float:
    """In megabytes, of the largest."""
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    statuses = (
        Path(f"/proc/{c}/status").read_text() for each in lists for c in each.read_text().split()
    )
    return max(int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) for status in statuses) / 1000


def main() -> None:
    with scratch() as folder:
        fill(folder / "data", [long_match()])
        with running(folder, HTTP) as server, ThreadPoolExecutor() as pool:
            other = server.client_as("service", namespace="other")
            play(other, match_id := start(other), moves=30)
            token = server.client().create_token(role="ROLE_SPECTATOR", match_id=MATCH_ID).token
            began, waits = time.perf_counter(), []
            page = pool.submit(
                lambda: list(Http(server, token).stream("/replay", matchId=MATCH_ID))
            )
            while not page.done():
                asked = time.perf_counter()
                other.verify_match(match_id=match_id)
                waits.append(1000 * (time.perf_counter() - asked))
                time.sleep(0.5)
            assert page.result()[-1] == {}, page.result()[-1]
            taken, peak = time.perf_counter() - began, peak_of_workers(server.process.pid)
    print(f"The page: {taken:.0f} s, and {peak:.0f} MB in its worker")
    print(
        f"Another's verdicts: a median of {median(waits):.0f} ms, and {max(waits):.0f} ms at most"
    )


if __name__ == "__main__":
    main()
