"""How late deadlines fire, with 50,000 matches waiting and 500 falling due each second.

python -m benchmarks.deadlines [--seconds N]

None of the matches is in memory when its deadline comes.
"""

import argparse
import time

from benchmarks.support.filling import fill, started_match
from benchmarks.support.processes import cpu_seconds, percentile, running, scratch
from turnlog.match.model.times import DAY, duration, millis
from turnlog.store.rows import Append
from turnlog.v1.log_pb2 import Clock

MATCHES, EACH_SECOND = 50_000, 500
IDLE_SECONDS, QUIET_BEFORE = 5, 8


def now() -> int:
    return time.time_ns() // 1_000_000


def measure(seconds: int) -> None:
    clock, began = Clock(per_decision=duration(DAY)), time.perf_counter()
    for _ in range(500):
        started_match(0, ("a", "b"), "cup=1", 0, clock)
    time_to_fill = 2.2 * (time.perf_counter() - began) * MATCHES / 500
    first = now() + round((time_to_fill + IDLE_SECONDS + QUIET_BEFORE + 5) * 1000)
    deadlines: dict[str, int] = {}

    def waiting(number: int) -> Append:
        deadline = first + number * 1000 // EACH_SECOND
        match = started_match(deadline - DAY, ("a", "b"), "cup=1", 0, clock)
        deadlines[match.match.id] = deadline
        return match

    with scratch() as folder:
        fill(folder / "data", map(waiting, range(MATCHES)))
        with running(folder) as server:
            client, pid = server.client(), server.process.pid
            for run in client.read_log(results_only=True):
                cursor = run.cursor
            if now() > first - (IDLE_SECONDS + QUIET_BEFORE / 2) * 1000:
                raise SystemExit("Filling took too long. Run it again on a quieter machine.")
            idle = cpu_seconds(pid)
            time.sleep(IDLE_SECONDS)
            idle = (cpu_seconds(pid) - idle) / IDLE_SECONDS

            fired: list[float] = []
            announced, busy = [], 0.0
            for run in client.read_log(cursor=cursor, follow=True):
                busy = busy if fired else cpu_seconds(pid)
                for item in run.items:
                    deadline = deadlines.pop(item.header.match_id)
                    fired.append(float(millis(item.header.time) - deadline))
                    announced.append(float(now() - deadline))
                if len(fired) >= seconds * EACH_SECOND:
                    break
            busy = (cpu_seconds(pid) - busy) / len(fired) * EACH_SECOND

    print(f"{MATCHES:,} matches waiting: {idle:.1%} of a core while none is due")
    print(f"{len(fired):,} deadlines at {EACH_SECOND} a second: {busy:.0%} of a core")
    for name, delays in (("judged", fired), ("durable, and read from the feed", announced)):
        p50, p99 = percentile(delays, 0.5), percentile(delays, 0.99)
        print(f"  {name}: p50 {p50:.0f} ms, p99 {p99:.0f} ms, worst {max(delays):.0f} ms late")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=30, choices=range(1, 101), metavar="N")
    measure(parser.parse_args().seconds)
