"""Entries and snapshots as protobuf bytes, under topics that never change."""

from dataclasses import dataclass
from typing import Any

from eventsourcing.persistence import Mapper, StoredEvent

from turnlog.engine import copy_of
from turnlog.match.gameplay.catalog import Catalog
from turnlog.match.model.entry import Entry
from turnlog.match.model.state import MatchState
from turnlog.storage.v1 import storage_pb2
from turnlog.store.database import StoredEntry
from turnlog.v1 import log_pb2

ENTRY_TOPIC = "entry.v1"
SNAPSHOT_TOPIC = "snapshot.v1"


@dataclass(frozen=True)
class Snapshot:
    originator_id: str
    originator_version: int
    serialised: bytes

    @classmethod
    def of(cls, match_state: MatchState) -> "Snapshot":
        message = storage_pb2.Snapshot(
            first=match_state.first.to_message(),
            last=match_state.entry.to_message(),
            state=match_state.state.SerializeToString() if match_state.state is not None else None,
            seats=match_state.seats,
            resigned_seats=match_state.resigned,
        )
        return cls(match_state.match_id, match_state.seq, message.SerializeToString())

    def match_state(self, games: Catalog) -> MatchState:
        message = storage_pb2.Snapshot.FromString(self.serialised)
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


def entry_in(stored: StoredEvent) -> Entry:
    return Entry.from_message(log_pb2.Entry.FromString(stored.state))


class ProtobufMapper(Mapper[str]):
    def __init__(self) -> None:
        pass

    def to_stored_event(self, domain_event: Any) -> StoredEvent:
        entry: Entry = domain_event
        state = entry.to_message().SerializeToString()
        previous_hash = entry.header.previous_hash
        return StoredEntry(
            entry.first_entryator_id, entry.seq, ENTRY_TOPIC, state, entry.hash, previous_hash
        )

    def to_domain_event(self, stored_event: StoredEvent) -> Any:
        if stored_event.topic == SNAPSHOT_TOPIC:
            match_id = str(stored_event.first_entryator_id)
            return Snapshot(match_id, stored_event.first_entryator_version, stored_event.state)
        return entry_in(stored_event)
