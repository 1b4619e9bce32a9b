"""The eventsourcing library's recorder of entries, on either database.

The library's own recorders keep connections of their own, retry for seconds where a caller is
better served by a quick UNAVAILABLE, and cannot store other rows in the same commit.
"""

from collections.abc import Sequence
from typing import Any, NoReturn
from uuid import UUID

from eventsourcing.persistence import ApplicationRecorder, Notification, StoredEvent

from turnlog.store.archive.archive import Archive
from turnlog.store.archive.errors import MatchDeleted
from turnlog.store.database import Database
from turnlog.store.rows import DELETED_TOPIC, StoredEntry, rows_to_append

COLUMNS = "originator_id, originator_version, topic, state"
LARGEST = 2**63 - 1


class EntryRecorder(ApplicationRecorder):
    def __init__(self, database: Database, archive: Archive) -> None:
        self._database = database
        self._archive = archive

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> range | None:
        last = self._database.append(rows_to_append(stored_events, **kwargs))
        return None if last is None else range(last - len(stored_events) + 1, last + 1)

    def select_events(
        self,
        originator_id: UUID | str,
        *,
        gt: int | None = None,
        lte: int | None = None,
        desc: bool = False,
        limit: int | None = None,
    ) -> list[StoredEvent]:
        match_id, after, until = str(originator_id), gt or 0, _or_largest(lte)
        rows = self._database.read_often(
            f"SELECT {COLUMNS} FROM entries"
            " WHERE originator_id = ? AND originator_version > ? AND originator_version <= ?"
            f" ORDER BY originator_version {'DESC' if desc else 'ASC'} LIMIT ?",
            [match_id, after, until, _or_largest(limit)],
        )
        found = [StoredEvent(*row) for row in (reversed(rows) if desc else rows)]
        if found and found[-1].topic == DELETED_TOPIC:
            raise MatchDeleted(match_id)
        # Rows leave the database oldest first, and a match's latest never does.
        first = found[0].originator_version if found else until + 1
        if first > after + 1 and (found or lte is not None):
            until = min(first - 1, LARGEST if desc else after + _or_largest(limit))
            archived = self._archive.contents(match_id).entries[after:until]
            found[:0] = (StoredEntry.of(entry) for _, entry in archived)
        return (found[::-1] if desc else found)[:limit]

    def select_notifications(
        self,
        start: int | None,
        limit: int,
        stop: int | None = None,
        topics: Sequence[str] = (),
        *,
        inclusive_of_start: bool = True,
    ) -> list[Notification]:
        """Only what is in the database. `WholeLog` adds what has left it."""
        after, found = (start or 0) - inclusive_of_start, list[Notification]()
        while rows := self._database.in_order(COLUMNS, after, _or_largest(stop), limit):
            found += (Notification(*row) for row in rows if not topics or row[2] in topics)
            if len(found) >= limit or len(rows) < limit:
                break
            after = rows[-1][-1]
        return found[:limit]

    def max_notification_id(self) -> int | None:
        sql = f"SELECT max(position) FROM {self._database.log_order}"
        last: int | None = self._database.read_often(sql)[0][0]
        return last

    def subscribe(self, gt: int | None = None, topics: Sequence[str] = ()) -> NoReturn:
        raise NotImplementedError("Followers of the log poll it.")


def _or_largest(bound: int | None) -> int:
    return LARGEST if bound is None else bound
