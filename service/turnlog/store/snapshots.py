"""Snapshots: a match's state after one entry, stored so that loading need not start at entry 1.

One is used only if its digest holds and its entry is the one in the log. Otherwise the match is
folded from an earlier one, and a new snapshot replaces it.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import islice
from typing import Any
from uuid import UUID

import structlog
from eventsourcing.persistence import AggregateRecorder, StoredEvent

from turnlog.engine import copy_of
from turnlog.match.aggregate import Match
from turnlog.match.gameplay.catalog import Catalog
from turnlog.match.model.entry import Entry
from turnlog.match.model.state import MatchState, pause_in
from turnlog.match.model.undoable import UndoableMove
from turnlog.storage.v1 import storage_pb2
from turnlog.store.archive.archive import Archive
from turnlog.store.database import Database
from turnlog.v1.log_pb2 import MATCH_STATUS_PAUSED, Header, Paused

SNAPSHOT_TOPIC = "snapshot.v1"
DIGEST_FIELD_BYTES = 34
WITHOUT_DIGEST = b"\x0a"
"""How the snapshots of format 1 begin: with the tag of the field `first`."""
BACKLOG = 5000
EVERY_ARCHIVED = 1024
"""An archived match keeps only one snapshot in so many entries."""

logger = structlog.get_logger()


def _digest_field(rest: bytes) -> bytes:
    return storage_pb2.Snapshot(digest=sha256(rest).digest()).SerializeToString()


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
            state=head.state.SerializeToString(deterministic=True)
            if head.state is not None
            else None,
            seats=head.seats,
            resigned_seats=head.resigned,
            dropped_seats=head.config.dropped_seats,
            signing=head.signing,
            last_move_seqs=head.last_move_seqs,
            pause=head.pause,
            undoable_moves=[
                storage_pb2.UndoableMove(
                    seat=seat,
                    time=time,
                    header=header,
                    state=state.SerializeToString(deterministic=True),
                    events=events,
                )
                for seat, time, header, state, events in head.undoable
            ],
        )
        rest = message.SerializeToString()
        return cls(head.match_id, head.seq, _digest_field(rest) + rest)

    def is_sound(self, entry_hash: bytes | None) -> bool:
        """Whether it is as it was written, and was taken after the entry with this hash."""
        if self.state[:DIGEST_FIELD_BYTES] != _digest_field(self.state[DIGEST_FIELD_BYTES:]):
            return False
        last = storage_pb2.Snapshot.FromString(self.state).last
        return sha256(last.header).digest() == entry_hash

    def restore(self, games: Catalog) -> MatchState:
        message = storage_pb2.Snapshot.FromString(self.state)
        opening = MatchState.opening(games, Entry.from_message(message.first))
        parse = opening.config.game.messages.State.FromString
        state = parse(message.state) if message.HasField("state") else None
        last = Entry.from_message(message.last)
        # Format 2 kept neither of these. It marked no commands, so none lapses too soon.
        moves = message.last_move_seqs or [last.seq] * len(message.seats) * (state is not None)
        pause = copy_of(message.pause) if message.HasField("pause") else _pause_at(last.header)
        return MatchState(
            opening.config.without_seats(message.dropped_seats),
            opening.first_entry,
            last,
            state,
            tuple(copy_of(seat) for seat in message.seats),
            tuple(message.resigned_seats),
            undoable=tuple(
                UndoableMove(
                    move.seat,
                    move.time,
                    copy_of(move.header),
                    parse(move.state),
                    [*map(copy_of, move.events)],
                )
                for move in message.undoable_moves
            ),
            signing=copy_of(message.signing) if message.HasField("signing") else None,
            last_move_seqs=tuple(moves),
            pause=pause,
        )


def _pause_at(header: Header) -> Paused | None:
    """Where the entry does not show who paused, only staff may resume."""
    if header.status != MATCH_STATUS_PAUSED:
        return None
    return pause_in(header) if header.HasField("paused") else Paused(by_staff=True)


class SnapshotRecorder(AggregateRecorder):
    """Unlike the library's own, it lets several nodes take the same snapshot, and it gives out
    only sound ones. A fold that passes the place of any other offers its replacement."""

    def __init__(self, database: Database, archive: Archive) -> None:
        self._database = database
        self._archive = archive
        self._unsaved: deque[MatchState] = deque(maxlen=BACKLOG)

    def offer(self, match_state: MatchState) -> None:
        self._unsaved.append(match_state)

    def take_unsaved(self, leaving: int = 0) -> list[MatchState]:
        """The oldest on offer. One thread at a time may call this."""
        return [self._unsaved.popleft() for _ in range(len(self._unsaved) - leaving)]

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> None:
        found = {(str(s.originator_id), s.originator_version): s for s in stored_events}
        removals = self._archive.removals.of_many(list({match_id for match_id, _ in found}))
        for match_id, seq in list(found):
            if match_id in removals and (removals[match_id].is_deleted or seq % EVERY_ARCHIVED):
                del found[match_id, seq]
        # In order, so that nodes which save the same snapshots cannot deadlock.
        rows = [(*key, found[key].topic, found[key].state) for key in sorted(found)]
        if rows:
            with self._database.write() as transaction:
                key = "originator_id, originator_version"
                transaction.upsert("snapshots", key, "topic, state", rows)

    def select_events(
        self,
        originator_id: UUID | str,
        *,
        gt: int | None = None,
        lte: int | None = None,
        desc: bool = False,
        limit: int | None = None,
    ) -> list[StoredEvent]:
        newest_first = self._sound(str(originator_id), gt or 0, 2**62 if lte is None else lte)
        return [
            StoredEvent(originator_id, found.originator_version, SNAPSHOT_TOPIC, found.state)
            for found in islice(newest_first if desc else reversed(list(newest_first)), limit)
        ]

    def _sound(self, match_id: str, after: int, until: int) -> Iterator[Snapshot]:
        while snapshot := self._newest(match_id, after, until):
            seq = snapshot.originator_version
            if snapshot.is_sound(self._hash_of(match_id, seq)):
                yield snapshot
            else:
                logger.error("snapshot_damaged", match_id=match_id, seq=seq)
            until = seq - 1

    def _hash_of(self, match_id: str, seq: int) -> bytes | None:
        sql = "SELECT hash FROM entries WHERE originator_id = ? AND originator_version = ?"
        for [stored] in self._database.read(sql, [match_id, seq]):
            return bytes(stored)
        archived = self._archive.contents(match_id).entries[seq - 1 : seq]
        return archived[0].entry.hash if archived else None

    def _newest(self, match_id: str, after: int, until: int) -> Snapshot | None:
        rows = self._database.read(
            "SELECT originator_version, state FROM snapshots WHERE originator_id = ?"
            " AND originator_version > ? AND originator_version <= ? AND substr(state, 1, 1) != ?"
            " ORDER BY originator_version DESC LIMIT 1",
            [match_id, after, until, WITHOUT_DIGEST],
        )
        lowest = rows[0][0] if rows else after + 1
        unsaved = [
            each
            for each in self._unsaved.copy()
            if each.match_id == match_id and lowest <= each.seq <= until
        ]
        if unsaved:
            return Snapshot.of(max(unsaved, key=lambda each: each.seq))
        return Snapshot(match_id, *rows[0]) if rows else None
