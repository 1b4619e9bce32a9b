"""The time and memory that `turnlog events` takes, from a server and from record files.

python -m benchmarks.export [--matches N]
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.support.filling import fill, started_match
from benchmarks.support.processes import cpu_seconds, megabytes, running, scratch
from turnlog.audit.records.record import whole_record
from turnlog.match.model.actions import OPERATOR, Action
from turnlog.simulation import simulation_signer
from turnlog.store.rows import Append
from turnlog.v1.log_pb2 import Aborted

MOVES = 95
"""With its lobby and its end, a match then has 100 entries."""


def finished_match(records: Path, number: int, created: int) -> Append:
    made = started_match(created, (f"p{number % 500}", "q"), f"cup={number % 10}", MOVES)
    made.match.append(Action(OPERATOR, Aborted()), created, os.urandom(16))
    entries = made.match.collect_entries()
    made.match.pending_events.extend(entries)
    record = whole_record(entries, simulation_signer(), created, made.texts)
    (records / f"{number}.jsonl").write_bytes(record)
    return made


def measure(name: str, *words: object) -> None:
    command = [sys.executable, "-m", "turnlog.cli", "events", *map(str, words)]
    seconds = most = 0.0
    with subprocess.Popen(command) as process:
        while process.poll() is None:
            seconds, most = cpu_seconds(process.pid), max(most, megabytes(process.pid))
            time.sleep(0.05)
    assert process.returncode == 0
    print(f"{name}: {seconds:.0f} s of processor time, at most {most:.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=10_000)
    matches, earlier = parser.parse_args().matches, time.time_ns() // 10**6 - 10**6
    with scratch() as folder:
        (records := folder / "records").mkdir()
        fill(folder / "data", (finished_match(records, n, earlier + n) for n in range(matches)))
        with running(folder) as server:
            for form in ("parquet", "csv"):
                flags = f"--data={server.data}", f"--format={form}"
                measure(f"A server, as {form}", *flags, "-o", folder / form)
        measure("Record files, as JSON Lines", records, "-o", folder / "lines")


if __name__ == "__main__":
    main()
