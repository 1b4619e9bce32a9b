"""What all nodes of one log must agree on: its name, its keys and its revoked tokens."""

import secrets
from base64 import b64decode
from typing import NamedTuple

from turnlog.audit.succession import Succession
from turnlog.store.database import Database, StoreRefused

_SUCCESSION = "succession "
_ROTATION = "token_rotation "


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
            transaction.execute(
                "UPDATE settings SET value = ? WHERE name = 'origin' AND value = ?",
                [new_origin(), old],
            )

    def mark_as_copy(self) -> None:
        """Say that the log may have gone on elsewhere. Each use of the copy then gets an origin of
        its own, however often it is restored."""
        with self._database.write() as transaction:
            transaction.upsert("settings", "name", "value", [("copy", "1")])

    def leave_copied_origin(self) -> bool:
        """Start a new origin if the database is marked as a copy. Returns whether it was."""
        with self._database.write() as transaction:
            if not transaction.execute("DELETE FROM settings WHERE name = 'copy' RETURNING 1"):
                return False
            transaction.upsert("settings", "name", "value", [("origin", new_origin())])
            return True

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
        """Oldest first. A key that release 1.0 made has none."""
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
