"""What a move takes in the database and in the archive, and what a large archive costs a server.

python -m benchmarks.archive [--moves N]
"""

import argparse
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from os import urandom
from pathlib import Path
from random import Random
from statistics import median
from uuid import uuid4

from benchmarks.large_store import milliseconds
from benchmarks.support.filling import started_match
from benchmarks.support.processes import running, scratch
from benchmarks.support.workload import MOVES, new_matches
from tests.support.postgres import Cluster
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.actions import SEAT, Action
from turnlog.registry import installed_games
from turnlog.server.data_folder import DATABASE
from turnlog.store.backends.postgres import Postgres
from turnlog.store.backends.sqlite import SQLite
from turnlog.store.maintenance.archiving import archive_some
from turnlog.store.maintenance.purging import purge_some
from turnlog.store.rows import Accepted, Append
from turnlog.store.store import Store

START = 1_700_000_000_000
MOVES_FOR_SIZES = 20_000
TABLES = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"


def whole_matches(store: Store, game_id: str, moves: int) -> Iterator[Append]:
    """Two players, who move as the standard bot would, each move with its request id."""
    game, rng = installed_games()[game_id], Random(1)
    while moves > 0:
        now, players = START, (str(uuid4()), str(uuid4()))
        match, first, texts = started_match(now, players, "cup=spring", 0, game_id=game_id)
        requests = list(first)
        while awaited := match.head.header.awaited:
            seat, now = awaited[0].seat, now + rng.randrange(20_000)
            command = envelopes(game).command(game.bot(match.head.position, seat, rng))
            match.append(Action.sending(SEAT, seat, command), now, urandom(16))
            requests.append(Accepted(urandom(16), match.head.seq, urandom(16), False))
            store.log.offer_snapshot(match.head)
        moves -= match.head.seq
        yield Append(match, requests, texts)


def fill(store: Store, game_id: str, moves: int) -> int:
    matches, total = whole_matches(store, game_id, moves), 0
    while group := list(islice(matches, 20)):
        store.log.save_group(group)
        store.log.save_snapshots()
        total += len(group)
    store.project_all()
    return total


def archive_all(store: Store, folder: Path) -> None:
    bucket = partial(store.archive.attach, str(folder))
    while archive_some(store, bucket, 2**62) is not None:
        while purge_some(store, bucket):
            pass


def compact_size(store: Store) -> int:
    """With no free space, so that it does not flatter the archive."""
    database = store.database
    database.read("VACUUM FULL" if database.shared else "VACUUM")
    pages = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    return int(database.read(TABLES if database.shared else pages)[0][0])


def sizes(store: Store, game_id: str, folder: Path) -> str:
    with closing(store):
        empty, matches = compact_size(store), fill(store, game_id, MOVES_FOR_SIZES)
        entries, before = store.log.last_position(), compact_size(store)
        archive_all(store, folder)
        archived = sum(path.stat().st_size for path in folder.rglob("*.gz"))
        each = (before - empty, compact_size(store) - empty, archived)
    return " | ".join([f"{entries / matches:,.0f}", *(f"{size / entries:.0f}" for size in each)])


def costs(folder: Path) -> tuple[float, float, float]:
    began = time.perf_counter()
    with running(folder) as server:
        start, client = (time.perf_counter() - began) * 1000, server.client()
        moves, [match_id, *_] = iter(MOVES), new_matches(client, 50)

        def move() -> None:
            seat, command = next(moves)
            client.submit(match_id=match_id, seat=seat, command=command)

        return milliseconds(move, len(MOVES)), milliseconds(client.list_matches, 51), start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=1_000_000, help="in the large archive")
    moves, games = parser.parse_args().moves, installed_games()
    print("| Game | Database | Entries a match | Bytes an entry | Left there | In the archive |")
    print("| --- " * 6 + "|")
    with scratch() as folder, closing(Cluster()) as cluster:
        for game in games:
            for name, database in (
                ("SQLite", SQLite(folder / f"{game.id}.db")),
                ("PostgreSQL", Postgres(cluster.new_database(), patient=True)),
            ):
                row = sizes(Store(database, games), game.id, folder / f"{game.id}-{name}")
                print(f"| {game.id} | {name} | {row} |", flush=True)
        if not moves:
            return
        (data := folder / "full" / "data").mkdir(parents=True)
        with closing(Store(SQLite(data / DATABASE), games)) as store:
            fill(store, "machi_koro", moves)
            began = time.process_time()
            archive_all(store, folder / "archive")
            print(f"Archiving took {(time.process_time() - began) / moves * 1e6:.0f} µs an entry.")
        runs = [(costs(folder / "full"), costs(folder / "empty")) for _ in range(7)]
    for place, name in enumerate(("A move", "A listing", "The start")):
        full, empty = (median(run[side][place] for run in runs) for side in (0, 1))
        print(f"{name}: {full:.1f} ms with {moves:,} archived, {empty:.1f} ms with none")


if __name__ == "__main__":
    main()
