"""The whole record of a stored match, kept small, and the verdict on it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, overload

from turnlog.audit.records.record import Inclusion, Line, Record, Seal, SightsDigest
from turnlog.audit.transparency.signing import Signer, keys_by_id
from turnlog.audit.verify import verify
from turnlog.engine.words import Language, Reader, reading
from turnlog.match.model.entry import Entry
from turnlog.match.model.erasable import Text
from turnlog.match.model.state import MatchState
from turnlog.match.sight import REFEREE, sight
from turnlog.server.history.reads import Export
from turnlog.store.store import Store
from turnlog.v1.audit_service_pb2 import VerifyMatchResponse
from turnlog.v1.verdict_pb2 import Verdict

ENTRIES_AT_ONCE = 500


class Ending(NamedTuple):
    """What a record's seal is made from."""

    header: bytes
    private_key: bytes
    time: int
    inclusion: Inclusion | None


class _PackedLines(Sequence[Line]):
    """Keeps only the bytes of each line. A parsed entry takes ten times as much."""

    def __init__(self, texts: Sequence[Text]) -> None:
        self._packed: list[tuple[bytes, bytes, bytes | None]] = []
        self._texts: dict[int, list[Text]] = {}
        for text in texts:
            self._texts.setdefault(text.seq, []).append(text)

    def add(self, entry: Entry, seen: bytes | None) -> None:
        self._packed.append((entry.header_bytes, entry.body_bytes if seen is None else b"", seen))

    def __len__(self) -> int:
        return len(self._packed)

    @overload
    def __getitem__(self, index: int) -> Line: ...
    @overload
    def __getitem__(self, index: slice) -> list[Line]: ...
    def __getitem__(self, index: int | slice) -> Line | list[Line]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        header, body, seen = self._packed[index]
        entry = Entry(header, body)
        return Line(entry, entry.seq, entry.hash, seen, self._texts.get(entry.seq, ()))


def verdict(store: Store, export: Export, ending: Ending, language: Language) -> bytes:
    """A VerifyMatchResponse."""
    with reading(Reader(language)):
        _, checked = checked_record(store, export, ending)
    return VerifyMatchResponse(verdict=checked).SerializeToString()


def checked_record(store: Store, export: Export, ending: Ending) -> tuple[Record, Verdict]:
    """The record that ExportRecord would give, and the verdict on it."""
    lines, sights, state = _PackedLines(export.texts), SightsDigest(export.viewer), None
    for entry in _entries(store, export):
        seen = None
        if export.viewer != REFEREE:
            state = state.after(entry) if state else MatchState.opening(store.games, entry)
            sights.add(seen := sight(state, export.viewer).SerializeToString(deterministic=True))
        lines.add(entry, seen)
    signer = Signer.from_private_bytes(ending.private_key)
    receipt = signer.signed(Entry(ending.header, b"").receipt, ending.time)
    of_sights = b"" if export.viewer == REFEREE else signer.sign(sights.text(receipt))
    seal = Seal(receipt, signer.public_key, of_sights, ending.inclusion)
    record = Record(export.match_id, lines[0].entry.header.created.game, export.viewer, lines, seal)
    keys = keys_by_id(key.public_key for key in store.identity.signing_keys())
    return record, verify(record, store.games, keys)


def _entries(store: Store, export: Export) -> Iterator[Entry]:
    for after in range(0, export.seq, ENTRIES_AT_ONCE):
        page = store.log.entries(export.match_id, after, ENTRIES_AT_ONCE)
        # Where rows were lost, a page runs on into the next.
        until = min(after + ENTRIES_AT_ONCE, export.seq)
        yield from (entry for entry in page if entry.seq <= until)
