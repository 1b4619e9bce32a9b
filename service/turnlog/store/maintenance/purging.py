"""Takes away the rows of archived and deleted matches. Every step may be done again."""

from collections.abc import Callable
from itertools import accumulate

from turnlog.storage.v1.storage_pb2 import DeletedEntries
from turnlog.store.archive.bucket import Bucket
from turnlog.store.archive.removals import Removal
from turnlog.store.database import Transaction
from turnlog.store.snapshots import EVERY_ARCHIVED
from turnlog.store.store import Store

ENTRIES_AT_ONCE = 1000
"""In one transaction, for which SQLite's commits wait."""


def purge_some(store: Store, bucket: Callable[[], Bucket]) -> bool:
    """Returns whether there was anything to purge."""
    waiting = store.database.read("SELECT match_id, last_seq FROM purges LIMIT 50")
    if not waiting:
        return False
    sizes = accumulate(last_seq for _, last_seq in waiting)
    some = waiting[: max(1, sum(size <= ENTRIES_AT_ONCE for size in sizes))]
    deleted = {id_: remains for id_, _ in some if (remains := store.archive.remains(id_))}
    store.archive.removals.add([_removal(*each) for each in deleted.items()])
    for match_id, last_seq in some:
        for until in range(ENTRIES_AT_ONCE, last_seq, ENTRIES_AT_ONCE):
            with store.database.write() as transaction:
                _drop_entries(store, transaction, match_id, until)
    with store.database.write() as transaction:
        for match_id, last_seq in some:
            _drop_entries(store, transaction, match_id, last_seq)
            if match_id in deleted:
                _drop_deleted(transaction, match_id)
            else:
                _drop_archived(transaction, match_id, last_seq)
    for match_id, remains in deleted.items():
        if remains.object_digest:
            store.archive.delete(bucket(), match_id, remains)
    with store.database.write() as transaction:
        for key in some:
            transaction.execute("DELETE FROM purges WHERE match_id = ? AND last_seq = ?", key)
    return True


def _removal(match_id: str, remains: DeletedEntries) -> Removal:
    steps = remains.position_steps
    return Removal(match_id, len(steps), steps[0], sum(steps), b"", is_deleted=1)


def _drop_entries(store: Store, transaction: Transaction, match_id: str, until: int) -> None:
    sql = "DELETE FROM entries WHERE originator_id = ? AND originator_version <= ?"
    transaction.execute(sql, [match_id, until])
    store.database.forget_positions(transaction, match_id, until)


def _drop_archived(transaction: Transaction, match_id: str, last_seq: int) -> None:
    """Texts stay, and so do the requests whose fingerprints can be erased."""
    sql = "DELETE FROM requests WHERE match_id = ? AND seq <= ? AND personal = 0"
    transaction.execute(sql, [match_id, last_seq])
    sql = "DELETE FROM snapshots WHERE originator_id = ? AND originator_version % ? != 0"
    transaction.execute(sql, [match_id, EVERY_ARCHIVED])


def _drop_deleted(transaction: Transaction, match_id: str) -> None:
    """The seed's row stays, empty, so that no retry can create the match again."""
    for table in ("requests", "texts", "refusals"):
        transaction.execute(f"DELETE FROM {table} WHERE match_id = ?", [match_id])
    transaction.execute("DELETE FROM snapshots WHERE originator_id = ?", [match_id])
    transaction.execute("UPDATE seeds SET seed = ? WHERE match_id = ?", [b"", match_id])
