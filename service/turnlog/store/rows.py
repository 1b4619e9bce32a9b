"""The rows that one commit adds: entries, and what is stored beside them outside the chain."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from eventsourcing.persistence import StoredEvent, Tracking

from turnlog.match.aggregate import Match
from turnlog.match.model.entry import Entry
from turnlog.match.model.erasable import Text
from turnlog.store.database import Rows

ENTRY_TOPIC, DELETED_TOPIC = "entry.v1", "deleted.v1"


class Logged(NamedTuple):
    position: int
    """The entry's notification id. Positions may have gaps, and a match's rise with its seq."""
    entry: Entry


@dataclass(frozen=True)
class StoredEntry(StoredEvent):
    """The hashes have columns of their own, so that the database can guard the chain."""

    hash: bytes
    previous_hash: bytes

    @classmethod
    def of(cls, entry: Entry, topic: str = ENTRY_TOPIC) -> "StoredEntry":
        state, previous_hash = entry.to_message().SerializeToString(), entry.header.previous_hash
        return cls(entry.originator_id, entry.seq, topic, state, entry.hash, previous_hash)


class Accepted(NamedTuple):
    """A row of the request index."""

    key: bytes
    seq: int
    fingerprint: bytes | None
    """None once ForgetPlayer has erased it."""
    personal: bool
    """Whether the fingerprint was taken over words that may name a person."""


class Append(NamedTuple):
    """A match with pending entries, and the requests and texts that go with them."""

    match: Match
    requests: Sequence[Accepted] = ()
    texts: Sequence[Text] = ()


def rows_to_append(
    stored: Sequence[StoredEvent],
    appends: Sequence[Append] = (),
    seeds: Sequence[tuple[str, bytes]] = (),
    tracking: Tracking | None = None,
) -> list[Rows]:
    """Takes the keyword arguments that `Log.save` passes on to the recorder."""
    assert tracking is None, "the log follows no other application"
    entries = [
        (s.originator_id, s.originator_version, s.topic, s.state, s.hash, s.previous_hash)
        for s in stored
        if isinstance(s, StoredEntry)
    ]
    requests = [
        (a.match.id, r.key, r.seq, r.fingerprint, int(r.personal))
        for a in appends
        for r in a.requests
    ]
    texts = [
        (a.match.id, t.seq, t.salt, t.kind.value, t.value, a.match.head.first_entry.time)
        for a in appends
        for t in a.texts
    ]
    return [
        Rows(
            "entries",
            "originator_id, originator_version, topic, state, hash, previous_hash",
            entries,
        ),
        Rows("requests", "match_id, request_key, seq, fingerprint, personal", requests),
        Rows("texts", "match_id, seq, salt, kind, value, create_time", texts),
        Rows("seeds", "match_id, seed", seeds),
    ]
