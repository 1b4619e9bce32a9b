"""Copies matches that are over to the archive. `purging` then takes their rows away."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from turnlog.match.model.entry import Entry
from turnlog.store.archive.bucket import Bucket
from turnlog.store.archive.errors import ArchiveDamaged, MatchDeleted
from turnlog.store.archive.packing import Contents, pack
from turnlog.store.archive.removals import Removal
from turnlog.store.rows import Accepted, Logged
from turnlog.store.store import Store

PAGE = 2000
ENTRIES_AT_ONCE = 4000
UPLOADS_AT_ONCE = 8


def archive_some(store: Store, open_bucket: Callable[[], Bucket], ended_before: int) -> int | None:
    """Walk on through the log, and archive the matches that end on the way. Returns how many, or
    None if the walk has reached the entries that are too young."""
    start = reached = int(store.database.setting("archived_to") or 0)
    endings, room = list[Entry](), ENTRIES_AT_ONCE
    if not any(entry.time < ended_before for _, entry in store.log.read(start, 1)):
        return None
    for position, entry in store.log.read(start, PAGE):
        if entry.time >= ended_before or room <= 0:
            break
        reached = position
        if is_ending(entry):
            endings.append(entry)
            room -= entry.seq
    done = store.archive.removals.of_many([entry.originator_id for entry in endings])
    removals: list[Removal] = []
    if waiting := [entry for entry in endings if entry.originator_id not in done]:
        with ThreadPoolExecutor(UPLOADS_AT_ONCE) as pool:
            removals += filter(None, pool.map(partial(_copy, store, open_bucket()), waiting))
    store.archive.removals.add(removals)
    with store.database.write() as transaction:
        transaction.upsert("settings", "name", "value", [("archived_to", str(reached))])
    return len(removals)


def is_ending(entry: Entry) -> bool:
    """That entry stays in the database, as do the rulings after it. So an object is written once,
    and a feed of results never needs the archive."""
    return entry.header.HasField("result") and not entry.header.HasField("ruled")


def contents_before(store: Store, match_id: str, seq: int) -> Contents:
    """What the database holds of a match before an entry, as its object would hold it."""
    entries = store.log.entries(match_id, 0, seq - 1)
    positions = store.positions.of_match(match_id, 1, seq - 1)
    requests = store.database.read(
        "SELECT request_key, seq, fingerprint, personal FROM requests"
        " WHERE match_id = ? AND seq < ? AND personal = 0",
        [match_id, seq],
    )
    logged = [Logged(positions[entry.seq], entry) for entry in entries if entry.seq in positions]
    return Contents(logged, [Accepted(*row) for row in requests])


def _copy(store: Store, bucket: Bucket, ending: Entry) -> Removal | None:
    match_id = ending.originator_id
    try:
        contents = contents_before(store, match_id, ending.seq)
    except MatchDeleted:
        return None
    if store.archive.removals.of(match_id) or store.archive.remains(match_id):
        return None  # Another node has begun to take its rows away.
    hashes = [b"", *(entry.hash for _, entry in contents.entries)]
    if [e.header.previous_hash for e in (*(e for _, e in contents.entries), ending)] != hashes:
        message = f"The chain of match {match_id} is broken in the database."
        raise ArchiveDamaged(message, "Run `turnlog audit`.")
    digest, read_back = store.archive.store(bucket, match_id, pack(contents))
    if _plain(read_back) != _plain(contents):
        raise ArchiveDamaged(f"Match {match_id} was not read back as it was written.")
    first, last = contents.entries[0], contents.entries[-1]
    return Removal(match_id, last.entry.seq, first.position, last.position, digest, is_deleted=0)


def _plain(contents: Contents) -> object:
    entries = [(position, e.header_bytes, e.body_bytes) for position, e in contents.entries]
    return entries, set(contents.requests)
