"""Each read takes a store and plain values and returns plain values, so any process can run it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from turnlog.audit.records.record import RecordWriter
from turnlog.failures import no_match
from turnlog.match.display.front_end import Screen
from turnlog.match.model.entry import Entry
from turnlog.match.model.erasable import Text
from turnlog.match.model.state import MatchState
from turnlog.match.sight import REFEREE, visible_events
from turnlog.referee.watchers.updates import Style, encode_update
from turnlog.store.snapshots import Snapshot
from turnlog.store.store import Store
from turnlog.v1.audit_service_pb2 import ListEntriesResponse
from turnlog.v1.log_pb2 import Entry as EntryBytes

STREAM_ENTRIES, STREAM_BYTES = 200, 32 * 1024
"""A stream holds one page at a time, and one token may have a thousand streams."""


class Export(NamedTuple):
    """What a record is to hold."""

    match_id: str
    seq: int
    viewer: int
    texts: Sequence[Text]


class RecordPage(NamedTuple):
    lines: bytes
    last_seq: int
    sight_hashes: bytes


def snapshot_at(store: Store, match_id: str, seq: int) -> Snapshot:
    return Snapshot.of(_state_at(store, match_id, seq))


def snapshot_as_of(store: Store, match_id: str, head_seq: int, time: int) -> Snapshot:
    """The state at `time`, which is after the first entry and before entry `head_seq`."""
    low, high = 1, head_seq
    while high - low > 1:
        middle = (low + high) // 2
        [entry] = store.log.entries(match_id, middle - 1, 1)
        low, high = (middle, high) if entry.time <= time else (low, middle)
    return snapshot_at(store, match_id, low)


def updates(
    store: Store, match_id: str, after: int, until: int, style: Style, has_scene: bool
) -> list[tuple[bytes, bytes]]:
    """A page of a watch: each entry's header, and the message that tells of it."""
    page, size = [], 0
    screen = Screen()
    if has_scene:
        encode_update(_state_at(store, match_id, after), style, screen)
    for state in _states(store, match_id, after, _page(store, match_id, after, until)):
        page.append((state.entry.header_bytes, encode_update(state, style, screen)))
        if (size := size + len(page[-1][1])) > STREAM_BYTES:
            break
    return page


def listed_entries(
    store: Store, match_id: str, after: int, count: int, viewer: int, most_bytes: int
) -> bytes:
    """A ListEntriesResponse without its page token."""
    response, size = ListEntriesResponse(), 0
    [first] = store.log.entries(match_id, 0, 1)
    game = MatchState.opening(store.games, first).config.game
    for entry in store.log.entries(match_id, after, count):
        listed = response.entries.add(
            entry=entry.to_message()
            if viewer == REFEREE
            else EntryBytes(header=entry.header_bytes),
            hash=entry.hash,
            header=entry.header,
            events=visible_events(game, entry.body.events, viewer),
        )
        if (size := size + listed.ByteSize()) > most_bytes:
            break
    return response.SerializeToString()


def record_page(store: Store, export: Export, after: int) -> RecordPage:
    """The lines of the next entries. There are none if the log has lost them."""
    lines, size = [], 0
    entries = _page(store, export.match_id, after, export.seq)
    if not entries:
        return RecordPage(b"", after, b"")
    writer = RecordWriter(entries[0], export.viewer, export.texts)
    for line in _lines(store, writer, export, after, entries):
        lines.append(line)
        if (size := size + len(line)) > 2 * STREAM_BYTES:
            break
    return RecordPage(b"".join(lines), entries[len(lines) - 1].seq, bytes(writer.sights.hashes))


def _page(store: Store, match_id: str, after: int, until: int) -> list[Entry]:
    return store.log.entries(match_id, after, min(STREAM_ENTRIES, until - after))


def _lines(
    store: Store, writer: RecordWriter, export: Export, after: int, entries: list[Entry]
) -> Iterable[bytes]:
    if export.viewer == REFEREE:
        return map(writer.open_line, entries)
    return map(writer.sealed_line, _states(store, export.match_id, after, entries))


def _states(store: Store, match_id: str, after: int, entries: list[Entry]) -> Iterator[MatchState]:
    state = _state_at(store, match_id, after) if after and entries else None
    for entry in entries:
        state = state.after(entry) if state else MatchState.opening(store.games, entry)
        yield state


def _state_at(store: Store, match_id: str, seq: int) -> MatchState:
    match = store.log.load(match_id, seq)
    if match is None:
        raise no_match(match_id)
    return match.head
