"""The eventsourcing application: every match's entries, and the notification log over them.

One conflict fails a whole `save`, so `save_group` leaves the conflicting matches out and saves the
others again. Those matches are then loaded afresh, and their jobs are decided again.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, cast

from eventsourcing.application import AggregateNotFoundError, Application
from eventsourcing.persistence import (
    ApplicationRecorder,
    EventStore,
    IntegrityError,
    Mapper,
    Recording,
)
from eventsourcing.utils import Environment, EnvType

from turnlog.match.aggregate import Match
from turnlog.match.gameplay.catalog import Catalog
from turnlog.match.model.entry import Entry
from turnlog.match.model.state import MatchState
from turnlog.store.archive.archive import Archive
from turnlog.store.database import Database, marks
from turnlog.store.mapping import ProtobufMapper, entry_in
from turnlog.store.recorder import EntryRecorder
from turnlog.store.rows import Accepted, Append, Logged
from turnlog.store.snapshots import Snapshot, SnapshotRecorder

SNAPSHOT_EVERY = 64
TAIL = 2000
KEPT_BY_A_READER = 64


class _Group(NamedTuple):
    """Gives `save` the pending entries of many matches at once. The library spends 20 µs on
    finding out what each of its arguments is, a tenth of the cost of a command."""

    matches: Sequence[Match]
    id: str = ""

    def collect_events(self) -> list[Entry]:
        return [entry for match in self.matches for entry in match.collect_entries()]


class Log(Application[str]):
    log_section_size = 5000
    snapshot_class: Any = Snapshot

    def __init__(self, database: Database, games: Catalog) -> None:
        self.database = database
        self.games = games
        self.archive = Archive(database)
        self._tail: list[Logged] = []
        """The latest entries, where this process is the only writer. It spares the followers a
        read, in which sqlite3 would give up the GIL for every column of every row."""
        self._snapshot_recorder = SnapshotRecorder(database, self.archive)
        super().__init__()

    def construct_env(self, name: str, env: EnvType | None = None) -> Environment:
        """The library's own environment variables do not apply."""
        return Environment(name, {"IS_SNAPSHOTTING_ENABLED": "y"})

    def construct_mapper(self) -> Mapper[str]:
        return ProtobufMapper(self.games, self.seed)

    def construct_recorder(self) -> ApplicationRecorder:
        return EntryRecorder(self.database, self.archive)

    def construct_snapshot_store(self) -> EventStore[str]:
        return EventStore(self.mapper, self._snapshot_recorder)

    def save(self, *objs: Any, **kwargs: Any) -> list[Recording[str]]:
        """Save the matches' pending entries, and a new match's seed, in one transaction."""
        matches = [m for obj in objs for m in (obj.matches if type(obj) is _Group else [obj])]
        changed = [match for match in matches if isinstance(match, Match) and match.pending_events]
        if not changed and all(match is None or isinstance(match, Match) for match in matches):
            return []
        seeds = [(m.id, m.seed) for m in changed if m.pending_events[0].originator_version == 1]
        recordings = super().save(*objs, seeds=seeds, **kwargs)
        if not self.database.shared:
            self._extend_tail(recordings)
        return recordings

    def _extend_tail(self, recordings: list[Recording[str]]) -> None:
        added = [Logged(r.notification.id, cast(Entry, r.domain_event)) for r in recordings]
        tail = self._tail
        if not tail or tail[-1].position + 1 != added[0].position:
            self._tail = added
        elif len(tail) < TAIL:
            tail += added
        else:
            self._tail = tail[-TAIL // 2 :] + added  # A reader may be holding the old list.

    def save_group(self, appends: Sequence[Append]) -> set[str]:
        """One conflict fails a whole `save`, so the matches that conflict are left out and the
        others are saved again. Returns the ids of those left out."""
        pending = {append.match.id: append.match.pending_events[:] for append in appends}
        conflicts: set[str] = set()
        while appends:
            try:
                self.save(_Group([append.match for append in appends]), appends=appends)
                break
            except IntegrityError:
                for append in appends:
                    append.match.pending_events[:] = pending[append.match.id]
                if not (found := self._conflicts(appends)):
                    raise
                conflicts |= found
                appends = [append for append in appends if append.match.id not in found]
        return conflicts

    def _conflicts(self, appends: Sequence[Append]) -> set[str]:
        heads = self.heads([append.match.id for append in appends])
        return {
            match.id
            for match, requests, _ in appends
            if heads.get(match.id, b"") != cast(Entry, match.pending_events[0]).header.previous_hash
            or self._indexed(match.id, [request.key for request in requests])
        }

    def heads(self, match_ids: Sequence[str]) -> dict[str, bytes]:
        """The hash of each match's latest entry."""
        rows = self.database.read(
            "SELECT match_id, (SELECT hash FROM entries WHERE originator_id = match_id"
            " ORDER BY originator_version DESC LIMIT 1)"
            f" FROM seeds WHERE match_id IN ({marks(match_ids)})",
            match_ids,
        )
        return {match_id: head for match_id, head in rows if head}

    def accepted(self, match_id: str, keys: Sequence[bytes]) -> dict[bytes, Accepted]:
        found = self._indexed(match_id, keys)
        if missing := set(keys) - found.keys():
            archived = self.archive.contents(match_id).requests
            found |= {request.key: request for request in archived if request.key in missing}
        return found

    def _indexed(self, match_id: str, keys: Sequence[bytes]) -> dict[bytes, Accepted]:
        if not keys:
            return {}
        rows = self.database.read(
            "SELECT request_key, seq, fingerprint, personal FROM requests"
            f" WHERE match_id = ? AND request_key IN ({marks(keys)})",
            [match_id, *keys],
        )
        return {row[0]: Accepted(*row) for row in rows}

    def load(self, match_id: str, seq: int | None = None) -> Match | None:
        """The match after entry `seq`, or as it stands. None if there is no such match."""
        try:
            return self.repository.get(match_id, version=seq, projector_func=self._fold)
        except AggregateNotFoundError:
            return None

    def _fold(self, match: Match | None, events: Iterable[Any]) -> Match | None:
        for event in events:
            is_first, match = match is None, event.mutate(match)
            if match is not None and not is_first:
                self.offer_snapshot(match.head)  # Had it been saved, the fold would start there.
        return match

    def offer_snapshot(self, match_state: MatchState) -> None:
        if match_state.seq % SNAPSHOT_EVERY == 0:
            self._snapshot_recorder.offer(match_state)

    def seed(self, match_id: str) -> bytes:
        rows = self.database.read("SELECT seed FROM seeds WHERE match_id = ?", [match_id])
        return bytes(rows[0][0])

    def seeded_matches(self, after: str, limit: int) -> list[str]:
        """The ids of the matches that were ever created, in order of id."""
        sql = "SELECT match_id FROM seeds WHERE match_id > ? ORDER BY match_id LIMIT ?"
        return [row[0] for row in self.database.read(sql, [after, limit])]

    def entries(self, match_id: str, after: int = 0, limit: int | None = None) -> list[Entry]:
        stored = self.recorder.select_events(match_id, gt=after, limit=limit)
        return [entry_in(event) for event in stored]

    def read(self, after: int, limit: int) -> list[Logged]:
        """Only entries that have positions, and are still in the database."""
        tail = self._tail
        # Deletions do not join the tail, so only the database knows what follows its last entry.
        if tail and tail[0].position <= after + 1 < tail[-1].position:
            start = after + 1 - tail[0].position
            return tail[start : start + limit]
        notifications = self.notification_log.select(after + 1, limit)
        return [Logged(notification.id, entry_in(notification)) for notification in notifications]

    def last_position(self) -> int:
        return self.recorder.max_notification_id() or 0

    def save_snapshots(self) -> None:
        """Write the snapshots on offer. One thread at a time may call this."""
        assert self.snapshots is not None
        taken: list[Any] = [Snapshot.of(each) for each in self._snapshot_recorder.take_unsaved()]
        self.snapshots.put(taken)

    def forget_unsaved_snapshots(self) -> None:
        """For a process that only reads. It keeps a few, so that it can page through a match
        whose stored snapshots are missing, and not fold from entry 1 for every page."""
        self._snapshot_recorder.take_unsaved(leaving=KEPT_BY_A_READER)
