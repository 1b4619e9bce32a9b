"""The eventsourcing application: every match's entries, and the notification log over them."""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from eventsourcing.application import AggregateNotFoundError, Application
from eventsourcing.persistence import ApplicationRecorder, EventStore, IntegrityError, Mapper
from eventsourcing.utils import Environment, EnvType

from turnlog.match.aggregate import Match
from turnlog.match.gameplay.catalog import Catalog
from turnlog.match.model.entry import Entry
from turnlog.match.model.state import MatchState
from turnlog.store.database import Accepted, Append, Database, marks
from turnlog.store.mapping import SNAPSHOT_TOPIC, ProtobufMapper, Snapshot, entry_in

SNAPSHOT_EVERY = 64
TAIL = 1000
SNAPSHOT_BACKLOG = 5000
NEWS_LIMIT = 100_000


class Logged(NamedTuple):
    position: int
    """The entry's notification id. Positions rise in commit order, and may have gaps."""
    entry: Entry


class Log(Application[str]):
    log_section_size = 5000

    def __init__(self, database: Database, games: Catalog) -> None:
        self.database = database
        self.games = games
        self._tail: list[Logged] = []
        """The latest entries, where this process is the only writer. It spares the followers a
        read, in which sqlite3 would give up the GIL for every column of every row."""
        self._unsaved: deque[MatchState] = deque(maxlen=SNAPSHOT_BACKLOG)
        super().__init__()

    def construct_env(self, name: str, env: EnvType | None = None) -> Environment:
        """The library's own environment variables do not apply."""
        return Environment(name, {"IS_SNAPSHOTTING_ENABLED": "y"})

    def construct_mapper(self) -> Mapper[str]:
        return ProtobufMapper()

    def construct_recorder(self) -> ApplicationRecorder:
        return self.database.entries

    def construct_snapshot_store(self) -> EventStore[str]:
        return EventStore(self.mapper, self.database.snapshots)

    def append(self, appends: Sequence[Append]) -> set[str]:
        """Commit in one transaction. Returns the matches that conflicted, and were left out."""
        conflicts: set[str] = set()
        while appends:
            try:
                self._insert(appends)
                break
            except IntegrityError:
                found = self._conflicts(appends)
                if not found:
                    raise
                conflicts |= found
                appends = [append for append in appends if append.match_id not in found]
        return conflicts

    def _insert(self, appends: Sequence[Append]) -> None:
        entries = [entry for append in appends for entry in append.entries]
        stored = [self.mapper.to_stored_event(entry) for entry in entries]
        if positions := self.recorder.insert_events(stored, appends=appends):
            follows = self._tail and self._tail[-1].position + 1 == positions[0]
            earlier = self._tail if follows else []
            self._tail = [*earlier, *map(Logged, positions, entries)][-TAIL:]

    def _conflicts(self, appends: Sequence[Append]) -> set[str]:
        heads = self.heads([append.match_id for append in appends])
        return {
            append.match_id
            for append in appends
            if heads.get(append.match_id, b"") != append.entries[0].header.previous_hash
            or self.accepted(append.match_id, [request.key for request in append.requests])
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
        if not keys:
            return {}
        rows = self.database.read(
            "SELECT request_key, seq, fingerprint, personal FROM requests"
            f" WHERE match_id = ? AND request_key IN ({marks(keys)})",
            [match_id, *keys],
        )
        return {row[0]: Accepted(*row) for row in rows}

    def match_state(self, match_id: str, seq: int | None = None) -> MatchState | None:
        """The match after entry `seq`, or as it stands. None if there is no such match."""
        try:
            match: Match = self.repository.get(match_id, version=seq, projector_func=self._fold)
        except AggregateNotFoundError:
            return None
        return match.head

    def _fold(self, match: Match | None, events: Iterable[Any]) -> Match | None:
        for event in events:
            if isinstance(event, Snapshot):
                match = Match.at(event.match_state(self.games))
            elif match is None:
                match = Match.at(MatchState.opening(self.games, event))
            else:
                event.mutate(match)
                self.offer_snapshot(match.head)  # Had it been saved, the fold would start there.
        return match

    def offer_snapshot(self, match_state: MatchState) -> None:
        if match_state.seq % SNAPSHOT_EVERY == 0:
            self._unsaved.append(match_state)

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
        tail = self._tail
        if tail and tail[0].position <= after + 1 and after < tail[-1].position:
            start = after + 1 - tail[0].position
            return tail[start : start + limit]
        notifications = self.notification_log.select(after + 1, limit)
        return [Logged(notification.id, entry_in(notification)) for notification in notifications]

    def last_position(self) -> int:
        return self.recorder.max_notification_id() or 0

    def moved_since(self, position: int) -> tuple[int, dict[str, int]]:
        """Read on from `position`. Returns how far, and the latest seq of each match on the way."""
        column = self.database.position_column
        rows = self.database.read(
            f"SELECT originator_id, max(originator_version), max({column}) FROM"
            f" (SELECT originator_id, originator_version, {column} FROM entries"
            f" WHERE {column} > ? ORDER BY {column} LIMIT ?) AS moved GROUP BY originator_id",
            [position, NEWS_LIMIT],
        )
        return max((row[2] for row in rows), default=position), {row[0]: row[1] for row in rows}

    def position_of(self, match_id: str, seq: int) -> int:
        rows = self.database.read(
            f"SELECT {self.database.position_column} FROM entries"
            " WHERE originator_id = ? AND originator_version = ?",
            [match_id, seq],
        )
        return int(rows[0][0])

    def save_snapshots(self) -> None:
        """Write the snapshots on offer. One thread at a time may call this."""
        snapshots = [Snapshot.of(self._unsaved.popleft()) for _ in range(len(self._unsaved))]
        rows = [
            (s.originator_id, s.originator_version, SNAPSHOT_TOPIC, s.serialised) for s in snapshots
        ]
        rows.sort()  # Nodes that save the same snapshots then cannot deadlock.
        if rows:
            with self.database.write() as transaction:
                columns = "originator_id, originator_version, topic, state"
                transaction.insert("snapshots", columns, rows, "ON CONFLICT DO NOTHING")

    def drop_snapshots(self) -> None:
        with self.database.write() as transaction:
            transaction.execute("DELETE FROM snapshots")
