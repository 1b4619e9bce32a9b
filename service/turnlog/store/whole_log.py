"""The log in order, with the entries that are archived and stand-ins for those that are deleted."""

import sqlite3
from collections.abc import Iterable
from time import monotonic

from turnlog.match.model.entry import Entry
from turnlog.store.archive.packing import is_stand_in, stand_in
from turnlog.store.archive.removals import Removal
from turnlog.store.log import Log
from turnlog.store.namespaces import tag_in
from turnlog.store.rows import Logged
from turnlog.v1.log_pb2 import Header

REMOVALS_AT_ONCE = 2000
STEP_SECONDS = 0.2
SCRATCH = """
    CREATE TABLE wanted (match_id, last_seq, first_position, PRIMARY KEY (match_id, last_seq));
    CREATE INDEX unfetched ON wanted (first_position) WHERE first_position NOT NULL;
    CREATE TABLE entries (position INTEGER PRIMARY KEY, header, body, hash);
"""


class WholeLog:
    """One reader's way through the log, for one thread at a time. Past the horizon it only reads
    the database. Before it, each match is fetched as the reader reaches its first entry, and waits
    in a temporary file, since thousands may overlap."""

    def __init__(self, log: Log, tag: str | None = None) -> None:
        """With a tag, other namespaces' entries may be left out."""
        self._log = log
        self._removals = log.archive.removals
        self._tag = tag
        self._scratch: sqlite3.Connection | None = None
        self._after = self._batch = 0
        self._listed_to: int | None = None

    def read(self, after: int, limit: int) -> list[Logged]:
        while (page := self.step(after, limit)) is None:
            pass
        return page

    def step(self, after: int, limit: int) -> list[Logged] | None:
        """As `read`, but None after a moment if there is more to fetch first."""
        # In this order, a row that goes meanwhile is found one way or the other.
        page = self._log.read(after, limit)
        if not page or after >= self._removals.horizon():
            self.close()
            return page
        scratch = self._opened(after)
        with scratch:
            scratch.execute("DELETE FROM entries WHERE position <= ?", [after])
            if not (self._list(scratch) and self._fetch(scratch, page[-1].position, limit)):
                return None
        rows = scratch.execute(
            "SELECT * FROM entries WHERE position <= ? ORDER BY position LIMIT ?",
            [page[-1].position, limit],
        )
        merged = {position: _entry(*row) for position, *row in rows} | dict(page)
        return [Logged(position, merged[position]) for position in sorted(merged)[:limit]]

    def __del__(self) -> None:
        self.close()  # A thread may be in a step when its stream is cancelled.

    def close(self) -> None:
        if self._scratch is not None:
            self._scratch.close()
            self._scratch = None

    def _opened(self, after: int) -> sqlite3.Connection:
        if after < self._after:
            self.close()
        if self._scratch is None:
            self._batch, self._listed_to = self._removals.latest_batch(), after
            self._scratch = sqlite3.connect("", check_same_thread=False)
            self._scratch.executescript(SCRATCH)
        self._after = after
        return self._scratch

    def _list(self, scratch: sqlite3.Connection) -> bool:
        """Note the removals that are ahead of the reader. Returns whether that is all of them."""
        if self._listed_to is not None:
            found = self._removals.ending_after(self._listed_to, REMOVALS_AT_ONCE)
            self._want(scratch, found)
            if len(found) == REMOVALS_AT_ONCE:
                self._listed_to = found[-1].last_position
                return False
            self._listed_to = None
        latest = self._removals.latest_batch()
        self._want(scratch, self._removals.from_batch(self._batch))
        self._batch = latest
        return True

    def _want(self, scratch: sqlite3.Connection, removals: Iterable[Removal]) -> None:
        scratch.executemany(
            "INSERT OR IGNORE INTO wanted VALUES (?, ?, ?)",
            (
                (each.match_id, each.last_seq, each.first_position)
                for each in removals
                if each.last_position > self._after and self._tag in (None, tag_in(each.match_id))
            ),
        )
        scratch.commit()

    def _fetch(self, scratch: sqlite3.Connection, end: int, limit: int) -> bool:
        """Returns whether the first `limit` entries up to the position `end` are all at hand."""
        began = monotonic()
        while found := scratch.execute(
            "SELECT rowid, match_id, first_position FROM wanted WHERE first_position NOT NULL"
            " AND first_position <= ? ORDER BY first_position LIMIT 1",
            [end],
        ).fetchone():
            row, match_id, first_position = found
            sql = "SELECT 1 FROM entries WHERE position < ? LIMIT 1 OFFSET ?"
            if scratch.execute(sql, [first_position, limit - 1]).fetchone():
                break
            if monotonic() - began > STEP_SECONDS:
                return False
            removal = self._removals.of(match_id)
            entries = self._log.archive.entries_or_stand_ins(removal) if removal else []
            scratch.executemany(
                "INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?)",
                ((position, *_row(entry)) for position, entry in entries if position > self._after),
            )
            scratch.execute("UPDATE wanted SET first_position = NULL WHERE rowid = ?", [row])
        return True


def _row(entry: Entry) -> tuple[bytes, bytes, bytes | None]:
    if is_stand_in(entry):
        return entry.header.SerializeToString(), b"", entry.hash
    return entry.header_bytes, entry.body_bytes, None


def _entry(header: bytes, body: bytes, lost_hash: bytes | None) -> Entry:
    return stand_in(Header.FromString(header), lost_hash) if lost_hash else Entry(header, body)
