"""What all nodes of one log must agree on: its name, its keys and its revoked tokens."""

import secrets
from base64 import b64decode
from typing import NamedTuple

from turnlog.audit.transparency.succession import Succession
from turnlog.store.database import Database, StoreRefused
from turnlog.store.uptime import Uptime

_SUCCESSION = "succession "
_ROTATION = "token_rotation "
_CHANGE_ORIGIN = "UPDATE settings SET value = ? WHERE name = 'origin' AND value = ? RETURNING 1"

RESTORE_NOTICE = 2000
"""Milliseconds in which a node may still write entries, after the last check-in that it made."""


class RegisteredKey(NamedTuple):
    public_key: bytes
    create_time: int


class Rotation(NamedTuple):
    """A change of the key that signs tokens."""

    start: int
    salt: bytes
    earlier_until: int
    """When the tokens of all earlier keys stop working."""


def new_origin() -> str:
    return f"turnlog/{secrets.token_hex(12)}"


class Identity:
    def __init__(self, database: Database) -> None:
        self._database = database

    def found(self, public_key: bytes, token_key_digest: str) -> None:
        """Give a new database its name and keys. One that has them keeps them."""
        if self._database.read_only:
            return
        with self._database.write() as transaction:
            settings = [("origin", new_origin()), ("token_key", token_key_digest)]
            transaction.insert("settings", "name, value", settings, "ON CONFLICT DO NOTHING")
            key = [(1, public_key, self._database.now())]
            columns = "number, public_key, create_time"
            transaction.insert("signing_keys", columns, key, "ON CONFLICT DO NOTHING")

    def origin(self) -> str:
        return self._database.setting("origin") or ""

    def change_origin(self, old: str) -> None:
        """Start a new series of checkpoints, unless another node has just done so."""
        with self._database.write() as transaction:
            transaction.execute(_CHANGE_ORIGIN, [new_origin(), old])

    def mark_as_copy(self, of_folder: str) -> None:
        """Say that the log may have gone on elsewhere. Each use of the copy is then a restore."""
        with self._database.write() as transaction:
            rows = [("copy", "1"), ("copied_from", of_folder)]
            transaction.upsert("settings", "name", "value", rows)

    def is_copy(self) -> bool:
        return self._database.setting("copy") is not None

    def copied_from(self) -> str | None:
        return self._database.setting("copied_from")

    def note_restore(self, old_origin: str) -> None:
        """Say that entries were lost, unless another node has just done so. The log gets a new
        origin, staff tokens from before stop working, and each match that was under way is paused
        before anything else happens in it."""
        shared, notice = Uptime(self._database).shared(), RESTORE_NOTICE * self._database.shared
        now = self._database.now() + shared.clock_skew
        after_every_entry = max(now + notice, shared.alive + RESTORE_NOTICE, shared.restored) + 1
        with self._database.write() as transaction:
            if transaction.execute(_CHANGE_ORIGIN, [new_origin(), old_origin]):
                rows = [("restored", str(after_every_entry)), ("restore_id", secrets.token_hex(8))]
                transaction.upsert("settings", "name", "value", rows)
                transaction.execute(
                    "DELETE FROM settings WHERE name IN ('copy', 'copied_from', 'moved_to')"
                )

    def restore_id(self) -> str:
        """Of the latest restore. Empty if there has been none."""
        return self._database.setting("restore_id") or ""

    def mark_as_moved(self, target: str) -> None:
        with self._database.write() as transaction:
            transaction.upsert("settings", "name", "value", [("moved_to", target)])

    def require_not_moved(self) -> None:
        if target := self._database.setting("moved_to"):
            raise StoreRefused(
                f"The store in {self._database.name} was moved to {target}, so this file is out "
                "of date. Serve that database with --database, and give commands --database or "
                "--server. To go back to this file as to a backup, run `turnlog mark-restored`."
            )

    def token_key_digest(self) -> str | None:
        return self._database.setting("token_key")

    def token_rotations(self) -> list[Rotation]:
        rows = (value.split() for value in self._database.settings(_ROTATION).values())
        return [
            Rotation(int(start), bytes.fromhex(salt), int(until)) for start, salt, until in rows
        ]

    def rotate_token_key(self, start: int, earlier_until: int) -> None:
        value = f"{start} {secrets.token_hex(32)} {earlier_until}"
        with self._database.write() as transaction:
            row = (f"{_ROTATION}{start}", value)
            transaction.insert("settings", "name, value", [row], "ON CONFLICT DO NOTHING")

    def signing_keys(self) -> list[RegisteredKey]:
        """Every signing key so far. The last one signs now."""
        rows = self._database.read(
            "SELECT public_key, create_time FROM signing_keys ORDER BY number"
        )
        return [RegisteredKey(*row) for row in rows]

    def successions(self) -> list[Succession]:
        """Oldest first. A key from a store of format 1 has none."""
        rows = self._database.settings(_SUCCESSION)
        return [Succession.from_bytes(b64decode(rows[number])) for number in sorted(rows, key=int)]

    def add_key(self, succession: Succession) -> None:
        number = len(self.signing_keys()) + 1
        row = (number, succession.next_key, self._database.now())
        with self._database.write() as transaction:
            setting = (f"{_SUCCESSION}{number}", succession.encoded)
            transaction.insert("settings", "name, value", [setting])
            transaction.insert("signing_keys", "number, public_key, create_time", [row])

    def revoke(self, token_id: str, now: int) -> None:
        with self._database.write() as transaction:
            columns = "token_id, revoke_time"
            transaction.insert(
                "revoked_tokens", columns, [(token_id, now)], "ON CONFLICT DO NOTHING"
            )

    def revoked(self, since: int) -> set[str]:
        sql = "SELECT token_id FROM revoked_tokens WHERE revoke_time >= ?"
        return {row[0] for row in self._database.read(sql, [since])}
