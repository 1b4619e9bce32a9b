"""How far the log has reached, kept outside the database so that a roll-back shows."""

import json
import os
import threading
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import structlog
from eventsourcing.persistence import PersistenceError

from turnlog.common.files import read_file
from turnlog.server.data_folder import as_store_errors
from turnlog.store.store import Store

LAST_ENTRY = "last.entry"
PAUSE_SECONDS = 0.1
SYNC_SECONDS = 1
FILE_BYTES = 1024
"""The file is overwritten in place, which a full disk still allows."""
EARLIER_ORIGINS = 16

logger = structlog.get_logger()


class Mark(NamedTuple):
    origin: str = ""
    position: int = 0
    hash: str = ""
    earlier_origins: str = ""
    """Separated by spaces. A roll-back can bring one of them back."""


class HighWaterMark:
    def __init__(self, store: Store, folder: Path) -> None:
        self._store = store
        self._file = folder / LAST_ENTRY
        self._synced: Mark | None = None
        self._sync_time = 0.0
        self._advancing = threading.Lock()

    def advance(self) -> None:
        """Move the mark to the log's last entry. If the log has lost the entry that was marked,
        that is a restore. This blocks."""
        with self._advancing:
            self._advance()

    def _advance(self) -> None:
        store, identity = self._store, self._store.identity
        with suppress(PersistenceError):  # A full disk must not put the check off.
            store.database.sequence()
        # In this order, neither another worker nor a failover can get between the reads unseen.
        old, position = self._read(), store.log.last_position()
        last_hash, origin = store.positions.hash_at(position) or b"", identity.origin()
        earlier = old.earlier_origins.split()
        if origin in earlier or (
            origin == old.origin
            and old.hash
            and not store.holds(old.position, bytes.fromhex(old.hash))
        ):
            identity.note_restore(origin)
            earlier, origin = [*earlier, origin], identity.origin()
            logger.error(
                "log_rolled_back",
                marked_position=old.position,
                position=position,
                new_origin=origin,
            )
        earlier = [
            each for each in dict.fromkeys([*earlier, old.origin]) if each not in ("", origin)
        ]
        self._write(
            Mark(origin, position, last_hash.hex(), " ".join(earlier[-EARLIER_ORIGINS:])), old
        )

    def _read(self) -> Mark:
        """A mark that is missing or torn says nothing."""
        try:
            text, digest, *_ = read_file(self._file).split(b"\n")
        except (OSError, ValueError):
            return Mark()
        return Mark(**json.loads(text)) if sha256(text).hexdigest().encode() == digest else Mark()

    def _write(self, mark: Mark, old: Mark) -> None:
        must_sync = mark != self._synced and time.monotonic() > self._sync_time + SYNC_SECONDS
        if mark == old and not must_sync:
            return
        text = json.dumps(mark._asdict())
        data = f"{text}\n{sha256(text.encode()).hexdigest()}\n".encode().ljust(FILE_BYTES)
        with (
            as_store_errors(),
            os.fdopen(os.open(self._file, os.O_WRONLY | os.O_CREAT, 0o644), "wb", 0) as file,
        ):
            file.write(data)
            file.truncate()
            if must_sync:
                os.fsync(file.fileno())
                self._synced, self._sync_time = mark, time.monotonic()
