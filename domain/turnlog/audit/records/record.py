"""The record: one match as a JSON Lines file, defined in docs/reference/formats.md."""

import json
from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, NamedTuple

from turnlog.audit.transparency.signing import Signer
from turnlog.audit.transparency.succession import Succession
from turnlog.match.model.entry import Entry
from turnlog.match.model.erasable import Text, TextKind
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import millis
from turnlog.match.sight import REFEREE, sight
from turnlog.match.signed.signing import enrolment_in
from turnlog.v1.log_pb2 import Created, Receipt
from turnlog.v1.verdict_pb2 import Fault

FORMAT = "turnlog-record"
VERSION = 3
"""The latest. A record has the lowest version whose readers can judge its match."""


class Inclusion(NamedTuple):
    """Proves that an entry is a leaf of the tree under a signed checkpoint."""

    leaf_index: int
    hashes: Sequence[bytes]
    checkpoint: str

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"hashes": [step.hex() for step in self.hashes]}


@dataclass(frozen=True)
class Line:
    """An entry, with what the file says about it."""

    entry: Entry
    seq: int
    hash: bytes
    sight: bytes | None = None
    texts: Sequence[Text] = ()


@dataclass(frozen=True)
class Seal:
    """The last line."""

    receipt: Receipt
    public_key: bytes
    sights_signature: bytes = b""
    inclusion: Inclusion | None = None
    witnessed: Sequence[Inclusion] = ()
    successions: Sequence[Succession] = ()


@dataclass
class Record:
    match_id: str
    game: str
    viewer: int
    """REFEREE if it has the bodies. Otherwise the seat, or SPECTATOR, whose sights it has."""
    lines: Sequence[Line] = ()
    seal: Seal | None = None
    damage: Fault | None = None
    """Why the file could not be read to its end."""

    @property
    def texts(self) -> list[Text]:
        """The player ids, labels and notes."""
        return [t for line in self.lines for t in line.texts if t.kind is not TextKind.CALLER]

    def subjects(self) -> dict[bytes, str]:
        """The subject behind each `caller_digest`, unless it was erased or left out."""
        texts = (text for line in self.lines for text in line.texts)
        return {text.digest: text.value for text in texts if text.kind is TextKind.CALLER}


class SightsDigest:
    """Sights are outside the chain, so the server signs their digest."""

    def __init__(self, viewer: int) -> None:
        self._viewer = viewer
        self.hashes = bytearray()
        """Of each sight so far. A record that is written in parts joins those of its parts."""

    def add(self, seen: bytes) -> None:
        self.hashes += sha256(seen).digest()

    def text(self, receipt: Receipt) -> bytes:
        lines = (
            "turnlog sights v1",
            receipt.hash.hex(),
            self._viewer,
            sha256(self.hashes).hexdigest(),
        )
        return "".join(f"{line}\n" for line in lines).encode()


class RecordWriter:
    """Writes a record a line at a time: `first_line`, a line for each entry, `last_line`."""

    def __init__(self, first: Entry, viewer: int, texts: Iterable[Text] = ()) -> None:
        self._first = first
        self._viewer = viewer
        self.sights = SightsDigest(viewer)
        self._texts: dict[int, list[Text]] = {}
        for text in texts:
            self._texts.setdefault(text.seq, []).append(text)

    def first_line(self, version: int = VERSION) -> bytes:
        line = {
            "format": FORMAT,
            "version": version,
            "match_id": self._first.originator_id,
            "game": self._first.header.created.game,
        }
        return _json(line if self._viewer == REFEREE else line | {"viewer": self._viewer})

    def open_line(self, entry: Entry) -> bytes:
        return self._line(entry, "body", entry.body_bytes)

    def sealed_line(self, match_state: MatchState) -> bytes:
        seen = sight(match_state, self._viewer).SerializeToString(deterministic=True)
        self.sights.add(seen)
        return self._line(match_state.entry, "sight", seen)

    def last_line(
        self,
        last: Entry,
        signer: Signer,
        time: int,
        inclusion: Inclusion | None = None,
        witnessed: Sequence[Inclusion] = (),
        successions: Sequence[Succession] = (),
    ) -> bytes:
        receipt = signer.signed(last.receipt, time)
        line: dict[str, Any] = {
            "receipt": receipt_to_json(receipt),
            "public_key": _base64(signer.public_key),
        }
        if self._viewer != REFEREE:
            line["sights_signature"] = _base64(signer.sign(self.sights.text(receipt)))
        if inclusion is not None:
            line["inclusion"] = inclusion.to_json()
        if witnessed:
            line["witnessed"] = [each.to_json() for each in witnessed]
        if successions:
            line["successions"] = [each.encoded for each in successions]
        return _json(line)

    def _line(self, entry: Entry, name: str, content: bytes) -> bytes:
        line: dict[str, Any] = {
            "seq": entry.seq,
            "hash": entry.hash.hex(),
            "header": _base64(entry.header_bytes),
            name: _base64(content),
        }
        for text in self._texts.get(entry.seq, ()):
            salted = {"text": text.value, "salt": _base64(text.salt)}
            if text.kind is TextKind.CALLER:
                line["caller"] = salted  # Readers of version 1 know only three kinds of `texts`.
            else:
                line.setdefault("texts", []).append({"kind": text.kind} | salted)
        return _json(line)


def whole_record(
    entries: Sequence[Entry], signer: Signer, time: int, texts: Iterable[Text] = ()
) -> bytes:
    writer = RecordWriter(entries[0], REFEREE, texts)
    lines = map(writer.open_line, entries)
    has_had_keys = any(enrolment_in(entry.header) is not None for entry in entries)
    first = writer.first_line(record_version(entries[0].header.created, has_had_keys))
    return b"".join([first, *lines, writer.last_line(entries[-1], signer, time)])


def record_version(created: Created, has_had_keys: bool) -> int:
    return VERSION if created.engine_version >= VERSION else 1 + has_had_keys


def receipt_to_json(receipt: Receipt) -> dict[str, Any]:
    return {
        "match_id": receipt.match_id,
        "seq": receipt.seq,
        "hash": receipt.hash.hex(),
        "time": millis(receipt.signature.time),
        "key_id": receipt.signature.key_id,
        "signature": _base64(receipt.signature.value),
    }


def _base64(data: bytes) -> str:
    return b64encode(data).decode()


def _json(line: dict[str, Any]) -> bytes:
    """ASCII only, so that no change of character set on the way can alter it."""
    return json.dumps(line, separators=(",", ":")).encode() + b"\n"
