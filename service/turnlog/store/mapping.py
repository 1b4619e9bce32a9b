"""Entries and snapshots as protobuf bytes, under topics that never change."""

from dataclasses import dataclass
from typing import Any

from eventsourcing.persistence import Mapper, StoredEvent

from turnlog.engine import copy_of
from turnlog.engine.catalog import Catalog
from turnlog.engine.entry import Entry
from turnlog.engine.moment import Moment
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
    def of(cls, moment: Moment) -> "Snapshot":
        message = storage_pb2.Snapshot(
            first=moment.first.to_message(),
            last=moment.entry.to_message(),
            state=moment.state.SerializeToString() if moment.state is not None else None,
            seats=moment.seats,
            resigned_seats=moment.resigned,
        )
        return cls(moment.match_id, moment.seq, message.SerializeToString())

    def moment(self, games: Catalog) -> Moment:
        message = storage_pb2.Snapshot.FromString(self.serialised)
        opening = Moment.opening(games, Entry.from_message(message.first))
        state = None
        if message.HasField("state"):
            state = opening.terms.game.messages.State.FromString(message.state)
        return Moment(
            opening.terms,
            opening.origin,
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
            entry.originator_id, entry.seq, ENTRY_TOPIC, state, entry.hash, previous_hash
        )

    def to_domain_event(self, stored_event: StoredEvent) -> Any:
        if stored_event.topic == SNAPSHOT_TOPIC:
            match_id = str(stored_event.originator_id)
            return Snapshot(match_id, stored_event.originator_version, stored_event.state)
        return entry_in(stored_event)
