"""Snapshots: a match's state after one entry, stored so that loading need not start at entry 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from eventsourcing.persistence import AggregateRecorder, StoredEvent

from turnlog.engine import copy_of
from turnlog.match.aggregate import Match
from turnlog.match.gameplay.catalog import Catalog
from turnlog.match.model.entry import Entry
from turnlog.match.model.state import MatchState
from turnlog.storage.v1 import storage_pb2
from turnlog.store.database import Database

SNAPSHOT_TOPIC = "snapshot.v1"


@dataclass(frozen=True)
class Snapshot:
    originator_id: str
    originator_version: int
    state: bytes

    @classmethod
    def take(cls, aggregate: Match) -> "Snapshot":
        return cls.of(aggregate.head)

    @classmethod
    def of(cls, head: MatchState) -> "Snapshot":
        message = storage_pb2.Snapshot(
            first=head.first.to_message(),
            last=head.entry.to_message(),
            state=head.state.SerializeToString() if head.state is not None else None,
            seats=head.seats,
            resigned_seats=head.resigned,
        )
        return cls(head.match_id, head.seq, message.SerializeToString())

    def restore(self, games: Catalog) -> MatchState:
        message = storage_pb2.Snapshot.FromString(self.state)
        opening = MatchState.opening(games, Entry.from_message(message.first))
        state = None
        if message.HasField("state"):
            state = opening.config.game.messages.State.FromString(message.state)
        return MatchState(
            opening.config,
            opening.first_entry,
            Entry.from_message(message.last),
            state,
            tuple(copy_of(seat) for seat in message.seats),
            tuple(message.resigned_seats),
        )


class SnapshotRecorder(AggregateRecorder):
    """Unlike the library's own, it lets several nodes take the same snapshot."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> None:
        rows = [(s.originator_id, s.originator_version, s.topic, s.state) for s in stored_events]
        rows.sort()  # Nodes that save the same snapshots then cannot deadlock.
        if rows:
            with self._database.write() as transaction:
                columns = "originator_id, originator_version, topic, state"
                transaction.insert("snapshots", columns, rows, "ON CONFLICT DO NOTHING")

    def select_events(
        self,
        originator_id: UUID | str,
        *,
        gt: int | None = None,
        lte: int | None = None,
        desc: bool = False,
        limit: int | None = None,
    ) -> list[StoredEvent]:
        rows = self._database.read(
            "SELECT originator_version, state FROM snapshots WHERE originator_id = ?"
            " AND originator_version > ? AND originator_version <= ?"
            f" ORDER BY originator_version {'DESC' if desc else 'ASC'} LIMIT ?",
            [originator_id, gt or 0, _or_any(lte), _or_any(limit)],
        )
        return [StoredEvent(originator_id, seq, SNAPSHOT_TOPIC, state) for seq, state in rows]


def _or_any(bound: int | None) -> int:
    return 2**62 if bound is None else bound
