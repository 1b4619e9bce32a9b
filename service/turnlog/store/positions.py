"""Where each entry stands in the order of the whole log."""

from typing import NamedTuple

from turnlog.store.archive.archive import Archive
from turnlog.store.database import Database


class News(NamedTuple):
    position: int
    """How far the log was read."""
    seqs: dict[str, int]
    """The latest entry of each match that has moved, whether it has its position yet or not."""
    has_queue: bool


class Positions:
    def __init__(self, database: Database, archive: Archive) -> None:
        self._database = database
        self._archive = archive

    def of(self, match_id: str, seq: int) -> int | None:
        """None if the entry has yet to get one."""
        if found := self.of_match(match_id, seq, seq):
            return found[seq]
        archived = self._archive.contents(match_id).entries
        return archived[seq - 1].position if seq <= len(archived) else None

    def of_match(self, match_id: str, first: int, last: int) -> dict[int, int]:
        """By seq, for the entries that are in the database."""
        rows = self._database.read(
            f"SELECT originator_version, position FROM {self._database.log_order}"
            " WHERE originator_id = ? AND originator_version BETWEEN ? AND ?",
            [match_id, first, last],
        )
        return {seq: position for seq, position in rows if position is not None}

    def hash_at(self, position: int) -> bytes | None:
        """None if no entry in the database has that position."""
        for key in self._database.read_often(
            f"SELECT originator_id, originator_version FROM {self._database.log_order}"
            " WHERE position = ?",
            [position],
        ):
            sql = "SELECT hash FROM entries WHERE originator_id = ? AND originator_version = ?"
            return next((row[0] for row in self._database.read_often(sql, key)), None)
        return None

    def may_be_removed(self, position: int) -> bool:
        return position <= self._archive.removals.horizon()

    def are_at_least(self, entries: int) -> bool:
        """Whether the log has had so many entries, wherever they are now."""
        wanted = max(entries - self._archive.removals.entries(), 0)
        sql = "SELECT count(*) FROM (SELECT 1 FROM entries LIMIT ?) AS counted"
        return bool(self._database.read(sql, [wanted])[0][0] == wanted)

    def queued(self) -> list[tuple[str, int]]:
        """The match and seq of each entry that has yet to get its position."""
        return [(match_id, seq) for _, match_id, seq in self._database.news(2**62)]

    def news(self, after: int) -> News:
        seqs, has_queue = dict[str, int](), False
        for position, match_id, seq in self._database.news(after):
            seqs[match_id] = max(seq, seqs.get(match_id, 0))
            has_queue |= position is None
            after = max(after, position or 0)
        return News(after, seqs, has_queue)
