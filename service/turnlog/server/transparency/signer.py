"""Signs receipts and checkpoints, and proves what is in the tree."""

from collections.abc import Callable
from pathlib import Path

import structlog
from eventsourcing.persistence import PersistenceError
from filelock import FileLock

from turnlog.audit.records.record import Inclusion
from turnlog.audit.transparency import merkle
from turnlog.audit.transparency.checkpoint import Checkpoint
from turnlog.audit.transparency.signing import Signer
from turnlog.common.files import read_file, write_file
from turnlog.engine import Invalid
from turnlog.failures import Failure, first_line
from turnlog.match.model.entry import Entry
from turnlog.server.data_folder import as_store_errors
from turnlog.store.projections.tree import TileLost
from turnlog.store.store import Store
from turnlog.v1.errors_pb2 import ERROR_REASON_ENTRY_NOT_FOUND
from turnlog.v1.log_pb2 import Receipt

LAST_CHECKPOINT = "last.checkpoint"

logger = structlog.get_logger()


class LogSigner:
    """All but `receipt` block, and speak of the tree as far as the follower has committed it."""

    def __init__(self, store: Store, signer: Signer, folder: Path, now: Callable[[], int]) -> None:
        self.key = signer
        self._store = store
        self._now = now
        self._file = folder / LAST_CHECKPOINT
        self._lock_file = folder / f"{LAST_CHECKPOINT}.lock"

    def receipt(self, entry: Entry) -> Receipt:
        return self.key.signed(entry.receipt, self._now())

    def checkpoint(self) -> Checkpoint:
        """The latest one signed is kept outside the database. If the tree no longer extends it,
        the database was restored or altered, and the log goes on under a new origin."""
        with as_store_errors(), FileLock(self._lock_file):
            origin, size = self._origin_and_size()
            checkpoint = Checkpoint.sign(origin, size, self._store.tree.root(size), self.key)
            write_file(self._file, checkpoint.note)
            return checkpoint

    def check_last(self) -> None:
        """For the start. A tree that is damaged or unfinished keeps no node from starting."""
        try:
            with as_store_errors(), FileLock(self._lock_file):
                for left_by_a_crash in self._file.parent.glob(f"{LAST_CHECKPOINT}.*.tmp"):
                    left_by_a_crash.unlink()
                self._origin_and_size()
        except PersistenceError as error:
            logger.error("last_checkpoint_not_checked", error=first_line(error))

    def inclusion(self, entry: Entry, size: int) -> tuple[int, list[bytes]]:
        """The entry's leaf index, and its audit path in the tree of `size` leaves."""
        self._require_size(size)
        position = self._store.positions.of(entry.originator_id, entry.seq)
        index = self._store.tree.leaf_index(position or 0, entry.hash)
        if index is None or index >= size:
            message = f"Entry {entry.seq} is not among the tree's first {size:,} leaves."
            raise Failure(ERROR_REASON_ENTRY_NOT_FOUND, message)
        return index, self._store.tree.hashes(merkle.inclusion_spans(index, size))

    def inclusion_now(self, entry: Entry) -> Inclusion:
        checkpoint = self.checkpoint()
        return Inclusion(*self.inclusion(entry, checkpoint.size), checkpoint.note)

    def witnessed_inclusions(self, entry: Entry, index: int) -> list[Inclusion]:
        """The paths from the entry at a leaf to each cosigned checkpoint that holds it."""
        tree, found = self._store.tree, []
        for each in self._store.cosignatures.latest():
            if index < each.size <= tree.size():
                path = tree.hashes(merkle.inclusion_spans(index, each.size))
                if merkle.is_included(entry.hash, index, each.size, path, each.root):
                    found.append(Inclusion(index, path, each.note))
        return found

    def consistency(self, old_size: int, size: int) -> list[bytes]:
        self._require_size(size)
        if not 0 <= old_size <= size:
            message = f"The tree has {size:,} leaves, so it extends no tree of {old_size:,}."
            raise Failure(ERROR_REASON_ENTRY_NOT_FOUND, message)
        return self._store.tree.hashes(merkle.consistency_spans(old_size, size))

    def _require_size(self, size: int) -> None:
        actual = self._store.tree.size()
        if not 0 <= size <= actual:
            message = f"The tree has {actual:,} leaves, not {size:,}."
            raise Failure(ERROR_REASON_ENTRY_NOT_FOUND, message)

    def _origin_and_size(self) -> tuple[str, int]:
        tree, identity = self._store.tree, self._store.identity
        size, origin, last = tree.size(), identity.origin(), read_checkpoint(self._file)
        if last is None or last.origin != origin:
            return origin, size
        if last.size > size and self._store.positions.are_at_least(last.size):
            raise TileLost("The tree has lost its end, or is being rebuilt.")
        if last.size > size or tree.root(last.size) != last.root:
            identity.note_restore(origin)
            origin = identity.origin()
            logger.error("log_rolled_back", signed_size=last.size, size=size, new_origin=origin)
        return origin, size


def read_checkpoint(path: Path) -> Checkpoint | None:
    try:
        return Checkpoint.parse(read_file(path).decode())
    except FileNotFoundError:
        return None
    except (OSError, UnicodeDecodeError, Invalid) as error:
        logger.error("last_checkpoint_unreadable", file=str(path), error=str(error))
        return None
