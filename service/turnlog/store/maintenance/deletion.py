"""Records in the log that a match is deleted. The listing then asks for its rows to be purged."""

from contextlib import suppress
from hashlib import sha256

from eventsourcing.persistence import IntegrityError

from turnlog.match.model.entry import OVER, Entry
from turnlog.match.model.times import duration, timestamp
from turnlog.store.archive.errors import ArchiveDamaged, MatchDeleted
from turnlog.store.archive.packing import pack, remains_of
from turnlog.store.maintenance.archiving import contents_before, is_ending
from turnlog.store.rows import DELETED_TOPIC, Logged, StoredEntry
from turnlog.store.store import Store
from turnlog.v1.log_pb2 import MATCH_STATUS_ABORTED, Deleted, Header


def delete_match(store: Store, match_id: str, game: str, now: int, retention: int) -> bool:
    """With a retention, only if it has passed. False if the match has moved, or is deleted."""
    with suppress(MatchDeleted, IntegrityError):
        entries, digest = _entries_and_object(store, match_id)
        last = entries[-1].entry
        is_over = last.header.status in OVER
        if retention and not (is_over and last.time + retention <= now):
            return False
        body = remains_of(entries, digest).SerializeToString()
        header = Header(
            match_id=match_id,
            seq=last.seq + 1,
            time=timestamp(max(now, last.time)),
            status=last.header.status if is_over else MATCH_STATUS_ABORTED,
            previous_hash=last.hash,
            body_digest=sha256(body).digest(),
            deleted=Deleted(game=game, retention=duration(retention) if retention else None),
        )
        entry = Entry(header.SerializeToString(deterministic=True), body)
        store.log.recorder.insert_events([StoredEntry.of(entry, DELETED_TOPIC)])
        return True
    return False


def _entries_and_object(store: Store, match_id: str) -> tuple[list[Logged], bytes]:
    """Those that have their positions. If there is a later one, the deletion conflicts with it."""
    removal = store.archive.removals.of(match_id)
    entries = store.archive.entries_or_stand_ins(removal) if removal else []
    stored = store.log.entries(match_id, len(entries))
    positions = store.positions.of_match(match_id, len(entries) + 1, len(entries) + len(stored))
    entries += (Logged(positions[entry.seq], entry) for entry in stored if entry.seq in positions)
    if store.archive.removals.of(match_id) != removal:
        return _entries_and_object(store, match_id)  # Another node has just archived it.
    if not entries or entries[-1].entry.seq != len(entries):
        raise ArchiveDamaged(f"Match {match_id} has lost entries.", "Run `turnlog audit`.")
    if removal:
        return entries, removal.digest
    ending = next(filter(is_ending, stored), None)
    if ending is None or not store.archive.location():
        return entries, b""
    # A node may have written its object, and been killed before it could say so.
    return entries, sha256(pack(contents_before(store, match_id, ending.seq))).digest()
