"""What was erased, revoked, retired or closed, kept outside the database so no restore undoes it.

The file is JSON lines: first its own id, then one line for each withdrawal. The database notes how
far into the file it has got. A restore takes that note back too, so what follows is applied again.
"""

import json
import os
import secrets
from base64 import b64decode
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import structlog
from eventsourcing.persistence import IntegrityError
from filelock import FileLock

from turnlog.audit.transparency.succession import Succession
from turnlog.common.files import read_file, write_file
from turnlog.server.data_folder import SIGNING_KEY, as_store_errors, read_signer
from turnlog.store.erasable import Erasure
from turnlog.store.namespaces import tag_for
from turnlog.store.store import Store

WITHDRAWALS = "withdrawals.jsonl"

logger = structlog.get_logger()


class Withdrawals:
    """Every method blocks. Applying a line twice does no harm."""

    def __init__(self, store: Store, folder: Path) -> None:
        self._store = store
        self._file = folder / WITHDRAWALS

    def erase(self, erasure: Erasure) -> None:
        if erasure.texts:
            self._record({"erase": erasure._asdict()})

    def revoke(self, token_id: str) -> None:
        self._record({"revoke": token_id})

    def rotate_token_key(self, start: int, earlier_until: int) -> None:
        """The new key's salt stays in the database alone. After a restore it gets another."""
        self._record({"rotate": [start, earlier_until]})

    def set_namespace_state(self, name: str, state: int, time: int) -> None:
        self._record({"namespace": [name, state, time]})

    def match_successions(self) -> None:
        """Keep the database's changes of the signing key, and give it those that it has lost."""
        kept = [line for line in _lines(self._file) if line.startswith(b'{"succeed"')]
        for line in kept:
            self._apply(line)
        for succession in self._store.identity.successions():
            if not any(succession.encoded.encode() in line for line in kept):
                self._record({"succeed": succession.encoded})

    def apply_missing(self) -> None:
        if not self._file.exists():
            return
        with as_store_errors():
            setting = self._setting()
            reached = noted = int(self._store.database.setting(setting) or 0)
            if reached > self._file.stat().st_size:
                reached = 0  # It is the folder that was rolled back.
            for line in _lines(self._file, reached):
                self._apply(line)
                reached += len(line)
        if reached != noted:
            with self._store.database.write() as transaction:
                transaction.upsert("settings", "name", "value", [(setting, str(reached))])

    def begin_restore(self, old_folders: Sequence[Path] = ()) -> None:
        """Go on from a backup, with all that was withdrawn since in this folder, in those named,
        and in the one that `turnlog backup` copied."""
        identity = self._store.identity
        self.apply_missing()
        for folder in old_folders:
            self._take_over(folder)
        if copied := identity.copied_from():
            if os.access(Path(copied) / WITHDRAWALS, os.R_OK):
                self._take_over(Path(copied))
            elif not old_folders and not self._file.exists():
                advice = "If it is elsewhere, name it with `turnlog mark-restored --old-data`."
                logger.warning("no_withdrawals_found", old_data=copied, advice=advice)
        identity.note_restore(identity.origin())

    def _take_over(self, old_folder: Path) -> None:
        """They are kept here too, for the next restore."""
        own = set(_lines(self._file))
        for line in list(_lines(old_folder / WITHDRAWALS))[1:]:
            if not self._file.parent.is_dir():
                self._apply(line)
            elif line not in own:
                self._append_and_apply(line)
        folder, key = self._file.parent, old_folder / SIGNING_KEY
        if (folder / SIGNING_KEY).exists() and key.exists():
            newest = self._store.identity.signing_keys()[-1].public_key
            if (
                read_signer(key).public_key
                == newest
                != read_signer(folder / SIGNING_KEY).public_key
            ):
                write_file(folder / SIGNING_KEY, read_file(key), private=True)

    def _record(self, withdrawal: dict[str, Any]) -> None:
        self._append_and_apply(json.dumps(withdrawal).encode() + b"\n")

    def _append_and_apply(self, line: bytes) -> None:
        with as_store_errors(), FileLock(f"{self._file}.lock"):
            if not self._file.exists():
                first = json.dumps({"id": secrets.token_hex(12)})
                write_file(self._file, first + "\n", private=True)
            with self._file.open("ab+") as file:
                start = file.seek(-1, os.SEEK_END) + 1
                file.write(line if file.read(1) == b"\n" else b"\n" + line)  # After a torn line.
                file.flush()
                os.fsync(file.fileno())
                end = file.tell()
            first_line = next(_lines(self._file))
        self._apply(line)
        # If an earlier line has yet to be applied, the note stays before it.
        with self._store.database.write() as transaction:
            row = (setting := self._setting(), str(len(first_line)))
            transaction.insert("settings", "name, value", [row], "ON CONFLICT DO NOTHING")
            sql = "UPDATE settings SET value = ? WHERE name = ? AND value = ?"
            transaction.execute(sql, [str(end), setting, str(start)])

    def _setting(self) -> str:
        return f"withdrawals {sha256(next(_lines(self._file), b'')).hexdigest()[:24]}"

    def _apply(self, line: bytes) -> None:
        store = self._store
        try:
            withdrawal = json.loads(line)
        except ValueError:
            withdrawal = None
        match withdrawal:
            case {"erase": {"texts": dict(texts), "of_player": bool(of_player)}}:
                store.texts.erase(Erasure(texts, of_player))
            case {"revoke": str(token_id)}:
                store.identity.revoke(
                    token_id, store.database.now() + store.uptime.shared().clock_skew
                )
            case {"rotate": [int(start), int(earlier_until)]}:
                store.identity.rotate_token_key(start, earlier_until)
            case {"namespace": [str(name), int(state), int(time)]}:
                store.namespaces.add(name)
                store.policies.set_state(tag_for(name) or "", state, time)
            case {"succeed": str(encoded)}:
                succession = Succession.from_bytes(b64decode(encoded))
                if [key.public_key for key in store.identity.signing_keys()][-1:] == [
                    succession.key
                ]:
                    with suppress(IntegrityError):  # Another node has just done it.
                        store.identity.add_key(succession)
            case {"id": _}:
                pass
            case _:
                logger.error("withdrawal_unreadable", file=str(self._file))


def _lines(path: Path, start: int = 0) -> Iterator[bytes]:
    """Whole ones only: the last may be torn, or still being written."""
    if path.exists():
        with path.open("rb") as file:
            file.seek(start)
            yield from (line for line in file if line.endswith(b"\n"))
