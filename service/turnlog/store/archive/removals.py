"""The database's note of which entries have left it, and of the rows that have yet to go."""

from collections.abc import Sequence
from typing import NamedTuple

from turnlog.store.database import Database, Transaction, marks

WITH_REMOVALS = 4
"""The first schema version that has them."""
_COLUMNS = "match_id, last_seq, first_position, last_position, digest, is_deleted"
_RAISE = (
    "INSERT INTO settings (name, value) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value ="
    " CAST({} AS TEXT) RETURNING value"
)
_OLD, _NEW = "CAST(settings.value AS BIGINT)", "CAST(excluded.value AS BIGINT)"


class Removal(NamedTuple):
    """A match's latest entry always stays. So its chain is guarded, and a ruling follows it, as
    for any other match."""

    match_id: str
    last_seq: int
    first_position: int
    last_position: int
    digest: bytes
    """Of its object. Empty if it has never had one."""
    is_deleted: int


def ask_for_purges(transaction: Transaction, last_seqs: Sequence[tuple[str, int]]) -> None:
    transaction.insert("purges", "match_id, last_seq", last_seqs, "ON CONFLICT DO NOTHING")


class Removals:
    """A removal is committed before any of its rows goes, in a transaction of its own. So whoever
    misses a row will find the removal, even where a commit is not seen all at once."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, match_id: str) -> Removal | None:
        return self.of_many([match_id]).get(match_id)

    def of_many(self, match_ids: Sequence[str]) -> dict[str, Removal]:
        found = self._select(f"match_id IN ({marks(match_ids)})", match_ids) if match_ids else []
        return {removal.match_id: removal for removal in found}

    def horizon(self) -> int:
        """No entry after this position has left the database."""
        return int(self._database.setting("horizon") or 0)

    def latest_batch(self) -> int:
        return int(self._database.setting("removal_batch") or 0)

    def ending_after(self, position: int, limit: int) -> list[Removal]:
        return self._select("last_position > ? ORDER BY last_position LIMIT ?", [position, limit])

    def from_batch(self, batch: int) -> list[Removal]:
        return self._select("batch >= ?", [batch])

    def entries(self) -> int:
        """How many have been removed."""
        sql = "SELECT coalesce(sum(last_seq), 0) FROM removals"
        return int(self._database.read(sql)[0][0]) if self.horizon() else 0

    def has_objects(self) -> bool:
        return bool(self._select("is_deleted = 0 LIMIT 1", []))

    def add(self, removals: Sequence[Removal]) -> None:
        """A deletion takes the place of an archiving, and never the other way round."""
        if not removals:
            return
        with self._database.write() as transaction:
            [(batch,)] = transaction.execute(_RAISE.format(f"{_OLD} + 1"), ["removal_batch", "1"])
            greater = f"CASE WHEN {_OLD} > {_NEW} THEN {_OLD} ELSE {_NEW} END"
            horizon = max(removal.last_position for removal in removals)
            transaction.execute(_RAISE.format(greater), ["horizon", str(horizon)])
            names = ["batch", *_COLUMNS.split(", ")[1:]]
            changes = ", ".join(f"{name} = excluded.{name}" for name in names)
            transaction.insert(
                "removals",
                f"{_COLUMNS}, batch",
                [(*removal, int(batch)) for removal in removals],
                f"ON CONFLICT (match_id) DO UPDATE SET {changes}"
                " WHERE excluded.is_deleted > removals.is_deleted",
            )
            ask_for_purges(transaction, [removal[:2] for removal in removals])

    def _select(self, condition: str, parameters: Sequence[object]) -> list[Removal]:
        if self._database.schema_version < WITH_REMOVALS:
            return []
        rows = self._database.read(f"SELECT {_COLUMNS} FROM removals WHERE {condition}", parameters)
        return [Removal(*row) for row in rows]
