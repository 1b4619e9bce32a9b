"""Records of sample matches, and the check that those kept from earlier code still verify."""

import gzip
import warnings
from collections.abc import Sequence
from pathlib import Path
from random import Random

from google.protobuf.message import Message

from turnlog.audit.records.reading import read_record
from turnlog.audit.records.record import whole_record
from turnlog.audit.verify import verify
from turnlog.engine import Invalid, count
from turnlog.engine.errors import GameFault, Unsupported
from turnlog.engine.game import AnyGame
from turnlog.match.aggregate import Match
from turnlog.match.gameplay.catalog import Catalog
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.actions import OPERATOR, SEAT, Action
from turnlog.match.model.entry import SALT_BYTES
from turnlog.match.model.times import SECOND, duration, millis
from turnlog.match.rules.clocks import clock_action
from turnlog.simulation import simulation_signer
from turnlog.testing.probes import any_command, expect
from turnlog.v1 import log_pb2 as log

Tables = Sequence[tuple[int, Message | None]]
"""Each a number of seats, with options."""

MOST_MATCHES, ENOUGH_ENTRIES = 12, 1500
FIRST_LIMIT, LATER_LIMIT = 1500, 250
"""Entries in a match. Only the first is given time to end, if the game is a long one."""
SALT = bytes(SALT_BYTES)


def sample_records(game: AnyGame, tables: Tables) -> list[bytes]:
    """A match at each table, and more of them if the game is short."""
    records, entries = list[bytes](), 0
    while len(records) < len(tables) or (len(records) < MOST_MATCHES and entries < ENOUGH_ENTRIES):
        match = _played(game, *tables[len(records) % len(tables)], len(records))
        records.append(
            whole_record(match.collect_entries(), simulation_signer(), match.head.entry.time)
        )
        entries += match.version
    return records


def _played(game: AnyGame, seats: int, options: Message | None, seed: int) -> Match:
    rng, time = Random(seed), 0
    wanted = log.Created(
        seats=seats,
        clock=log.Clock(per_decision=duration(SECOND), max_timeouts=1000),
        entry_limit=LATER_LIMIT if seed else FIRST_LIMIT,
    )
    if options is not None:
        envelopes(game).wrap(options, wanted.options)
    match = Match.create(game, f"sample-{seed}", wanted, seed=rng.randbytes(32), time=0, salt=SALT)
    for seat in range(1, seats + 1):
        match.append(Action(SEAT, log.Joined(seat=seat), seat), time, SALT)
    head = match.append(Action(OPERATOR, log.Started()), time, SALT)
    while not head.is_over:
        seat, command = any_command(head.config.game, head.position, rng)
        action, luck = Action.sending(SEAT, seat, envelopes(game).command(command)), rng.random()
        if luck < 0.05:
            time = millis(head.header.due_time)
            action = clock_action(head, time) or action
        elif luck > 0.98 and seed % 4 == 3 and seat in head.seats_in_play():
            action = Action(SEAT, log.Resigned(seat=seat), seat)
        head = match.append(action, time, SALT)
    return match


def fault_in(game: AnyGame, record: bytes) -> str:
    """Why the record does not verify. Empty if it does."""
    try:
        return verify(read_record(record), Catalog([game])).fault.message
    except (Invalid, Unsupported, GameFault) as error:
        return str(error)


def old_records_verify(game: AnyGame, tables: Tables, folder: Path) -> None:
    """Verify every record below the folder, and add some if the latest rules have none."""
    files = sorted([*folder.rglob("*.jsonl"), *folder.rglob("*.jsonl.gz")])
    faults = [(file, fault) for file in files if (fault := fault_in(game, _read(file)))]
    if faults:
        file, fault = faults[0]
        expect(
            False,
            f"{len(faults)} of {count(len(files), 'kept record')} no longer verify, and stored "
            f"matches would fail too. {file}: {fault} Raise `rules_version`, and have "
            "`for_version` return the old rules. If that version was never released, delete "
            f"{file.parent} instead.",
        )
    latest = folder / f"version_{game.rules_version}"
    if not any(latest in file.parents for file in files):
        records = sample_records(game, tables)
        latest.mkdir(parents=True, exist_ok=True)
        for number, record in enumerate(records, start=1):
            (latest / f"{number:02}.jsonl.gz").write_bytes(gzip.compress(record, mtime=0))
        warnings.warn(f"Wrote {latest}. Commit it, so that later code is held to it.", stacklevel=1)


def _read(file: Path) -> bytes:
    return gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
