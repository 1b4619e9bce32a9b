"""Entries and snapshots as protobuf bytes, under topics that never change."""

from collections.abc import Callable
from typing import Any

from eventsourcing.persistence import Mapper, StoredEvent

from turnlog.match.aggregate import Match
from turnlog.match.gameplay.catalog import Catalog
from turnlog.match.model.entry import Entry
from turnlog.match.model.state import MatchState
from turnlog.store.rows import StoredEntry
from turnlog.store.snapshots import SNAPSHOT_TOPIC, Snapshot
from turnlog.v1 import log_pb2


def entry_in(stored: StoredEvent) -> Entry:
    return Entry.from_message(log_pb2.Entry.FromString(stored.state))


class ProtobufMapper(Mapper[str]):
    """A first entry and a snapshot each build a match from nothing. For that they need its game
    and its seed, which are not in the log, so the mapper hands them over."""

    def __init__(self, games: Catalog, seed_of: Callable[[str], bytes]) -> None:
        class LoadedFirstEntry(Entry):
            def mutate(self, aggregate: Any) -> Any:
                return Match.at(MatchState.opening(games, self), seed_of(self.originator_id))

        class LoadedSnapshot(Snapshot):
            def mutate(self, aggregate: None) -> Match:
                return Match.at(self.restore(games), seed_of(self.originator_id))

        self._first_entry, self._snapshot = LoadedFirstEntry, LoadedSnapshot

    def to_stored_event(self, domain_event: Any) -> StoredEvent:
        match_id, seq = domain_event.originator_id, domain_event.originator_version
        if isinstance(domain_event, Snapshot):
            return StoredEvent(match_id, seq, SNAPSHOT_TOPIC, domain_event.state)
        return StoredEntry.of(domain_event)

    def to_domain_event(self, stored_event: StoredEvent) -> Any:
        seq = stored_event.originator_version
        if stored_event.topic == SNAPSHOT_TOPIC:
            return self._snapshot(str(stored_event.originator_id), seq, stored_event.state)
        kind = self._first_entry if seq == 1 else Entry
        return kind.from_message(log_pb2.Entry.FromString(stored_event.state))
