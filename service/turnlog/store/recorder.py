"""The eventsourcing library's recorder of entries, on either database.

The library's own recorders keep connections of their own, retry for seconds where a caller is
better served by a quick UNAVAILABLE, and cannot store other rows in the same commit.
"""

from collections.abc import Sequence
from typing import Any, NoReturn
from uuid import UUID

from eventsourcing.persistence import ApplicationRecorder, Notification, StoredEvent

from turnlog.store.database import Database, marks
from turnlog.store.rows import rows_to_append

COLUMNS = "originator_id, originator_version, topic, state"
LARGEST = 2**63 - 1


class EntryRecorder(ApplicationRecorder):
    def __init__(self, database: Database) -> None:
        self._database = database

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> range:
        last = self._database.append(rows_to_append(stored_events, **kwargs))
        return range(last - len(stored_events) + 1, last + 1)

    def select_events(
        self,
        originator_id: UUID | str,
        *,
        gt: int | None = None,
        lte: int | None = None,
        desc: bool = False,
        limit: int | None = None,
    ) -> list[StoredEvent]:
        rows = self._database.read_often(
            f"SELECT {COLUMNS} FROM entries"
            " WHERE originator_id = ? AND originator_version > ? AND originator_version <= ?"
            f" ORDER BY originator_version {'DESC' if desc else 'ASC'} LIMIT ?",
            [str(originator_id), gt or 0, _or_largest(lte), _or_largest(limit)],
        )
        return [StoredEvent(*row) for row in rows]

    def select_notifications(
        self,
        start: int | None,
        limit: int,
        stop: int | None = None,
        topics: Sequence[str] = (),
        *,
        inclusive_of_start: bool = True,
    ) -> list[Notification]:
        position = self._database.position_column
        of_topics = f"AND topic IN ({marks(topics)})" if topics else ""
        rows = self._database.read_often(
            f"SELECT {COLUMNS}, {position} FROM entries"
            f" WHERE {position} {'>=' if inclusive_of_start else '>'} ? AND {position} <= ?"
            f" {of_topics} ORDER BY {position} LIMIT ?",
            [start or 0, _or_largest(stop), *topics, limit],
        )
        return [Notification(*row) for row in rows]

    def max_notification_id(self) -> int | None:
        sql = f"SELECT max({self._database.position_column}) FROM entries"
        last: int | None = self._database.read_often(sql)[0][0]
        return last

    def subscribe(self, gt: int | None = None, topics: Sequence[str] = ()) -> NoReturn:
        raise NotImplementedError("Followers of the log use Database.listen.")


def _or_largest(bound: int | None) -> int:
    return LARGEST if bound is None else bound
