"""A match's entries as the bytes of an object, and what stands for entries that were deleted."""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from itertools import accumulate, pairwise
from typing import NamedTuple

from turnlog.match.model.entry import Entry
from turnlog.storage.v1.storage_pb2 import ArchivedMatch, DeletedEntries
from turnlog.store.rows import Accepted, Logged
from turnlog.v1.log_pb2 import Header


class Contents(NamedTuple):
    entries: Sequence[Logged]
    """From entry 1."""
    requests: Sequence[Accepted] = ()


def pack(contents: Contents) -> bytes:
    """The two digests in a header are a third of an entry's entropy, and follow from the rest.
    They are cut out as bytes, since a header that is parsed and serialised again may differ."""
    packed, previous_hash = ArchivedMatch(), b""
    for _, entry in contents.entries:
        header, previous_at = _cut(entry.header_bytes, previous_hash)
        header, digest_at = _cut(header, sha256(entry.body_bytes).digest())
        packed.headers.append(header)
        packed.cuts.extend((digest_at, previous_at))
        packed.bodies.append(entry.body_bytes)
        previous_hash = entry.hash
    requests = sorted(contents.requests, key=lambda request: (request.seq, request.key))
    packed.position_steps.extend(_steps(position for position, _ in contents.entries))
    packed.request_keys.extend(request.key for request in requests)
    packed.request_seq_steps.extend(_steps(request.seq for request in requests))
    packed.request_fingerprints.extend(request.fingerprint or b"" for request in requests)
    return packed.SerializeToString(deterministic=True)


def unpack(data: bytes) -> Contents:
    packed, entries, previous_hash = ArchivedMatch.FromString(data), [], b""
    positions, cuts = accumulate(packed.position_steps), iter(packed.cuts)
    for position, header, body in zip(positions, packed.headers, packed.bodies, strict=True):
        header = _put_back(header, sha256(body).digest(), next(cuts))
        entry = Entry(_put_back(header, previous_hash, next(cuts)), body)
        entries.append(Logged(position, entry))
        previous_hash = entry.hash
    seqs = accumulate(packed.request_seq_steps)
    requests = zip(packed.request_keys, seqs, packed.request_fingerprints, strict=True)
    return Contents(
        entries, [Accepted(key, seq, mark or None, False) for key, seq, mark in requests]
    )


def remains_of(entries: Sequence[Logged], object_digest: bytes) -> DeletedEntries:
    return DeletedEntries(
        hashes=[entry.hash for _, entry in entries],
        position_steps=_steps(position for position, _ in entries),
        object_digest=object_digest,
    )


def stand_ins(match_id: str, remains: DeletedEntries) -> list[Logged]:
    links = pairwise([b"", *remains.hashes])
    return [
        Logged(position, stand_in(Header(match_id=match_id, seq=seq, previous_hash=before), own))
        for seq, (position, (before, own)) in enumerate(
            zip(accumulate(remains.position_steps), links, strict=True), start=1
        )
    ]


def stand_in(header: Header, entry_hash: bytes) -> Entry:
    """For an entry that was deleted. It has its place in the chain and its hash, and no bytes.

    No hash covers its header, so that keeps nothing else, which might pass for a deletion's record.
    """
    place = Header(match_id=header.match_id, seq=header.seq, previous_hash=header.previous_hash)
    entry = Entry(b"", b"", place)
    entry.hash = entry_hash
    return entry


def is_stand_in(entry: Entry) -> bool:
    return not entry.header_bytes


def _steps(numbers: Iterable[int]) -> list[int]:
    return [later - earlier for earlier, later in pairwise([0, *numbers])]


def _cut(data: bytes, part: bytes) -> tuple[bytes, int]:
    at = data.find(part) if part else -1
    return (data if at < 0 else data[:at] + data[at + len(part) :]), at


def _put_back(data: bytes, part: bytes, at: int) -> bytes:
    return data if at < 0 else data[:at] + part + data[at:]
