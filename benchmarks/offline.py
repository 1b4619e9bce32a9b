"""For each game, with no server: entries simulated and verified a second, and their size.

python -m benchmarks.offline
"""

import time

from turnlog.audit.records.reading import read_record
from turnlog.audit.records.record import whole_record
from turnlog.audit.verify import verify
from turnlog.registry import installed_games
from turnlog.simulation import simulate, simulation_signer
from turnlog.v1.log_pb2 import BOT_STANDARD

ENTRIES, SEATS = 15_000, 4


def main() -> None:
    print(f"{'':<18}{'simulated/s':>12}{'verified/s':>12}{'bytes each':>12}")
    for game in installed_games():
        matches, total, began = [], 0, time.process_time()
        while total < ENTRIES:
            matches.append(simulate(game, [BOT_STANDARD] * SEATS, str(total)))
            total += len(matches[-1])
        simulating = time.process_time() - began

        records = [
            whole_record(entries, simulation_signer(), entries[-1].time) for entries in matches
        ]
        began = time.process_time()
        if not all(verify(read_record(record), installed_games()).valid for record in records):
            raise SystemExit(f"A match of {game.id} did not verify.")
        verifying = time.process_time() - began

        size = sum(len(e.header_bytes + e.body_bytes) for entries in matches for e in entries)
        rates = f"{total / simulating:>12,.0f}{total / verifying:>12,.0f}"
        print(f"{game.name:<18}{rates}{size / total:>12.0f}")


if __name__ == "__main__":
    main()
