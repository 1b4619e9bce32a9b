"""The checks on an entry that need no game: its place, its hashes and its time."""

from hashlib import sha256

from turnlog.match.model.entry import Entry
from turnlog.v1.verdict_pb2 import FAULT_KIND_CHAIN, Fault, FaultKind


class Failed(Exception):
    """A check failed at `seq`."""

    def __init__(self, seq: int, kind: FaultKind.ValueType, message: str, advice: str = "") -> None:
        super().__init__(message)
        self.fault = Fault(seq=seq, kind=kind, message=message, advice=advice)


def check_link(match_id: str, previous: Entry | None, entry: Entry, *, with_body: bool) -> None:
    seq, header = previous.seq + 1 if previous else 1, entry.header

    def broken(message: str) -> Failed:
        return Failed(seq, FAULT_KIND_CHAIN, message)

    if header.seq != seq:
        why = "is missing or out of order" if header.seq > seq else "has an extra entry before it"
        raise broken(f"Entry {seq} {why}: entry {header.seq} stands in its place.")
    if header.match_id != match_id:
        raise broken(f"Entry {seq} belongs to another match.")
    if header.previous_hash != (previous.hash if previous else b""):
        raise broken(
            f"Entry {seq} does not carry the hash of entry {seq - 1}, so one of them has changed."
        )
    if with_body and sha256(entry.body_bytes).digest() != header.body_digest:
        raise broken(f"The body of entry {seq} does not match its header, so it has changed.")
    if previous and entry.time < previous.time:
        raise broken(f"Entry {seq} is dated before entry {seq - 1}.")
    if header.HasField("created") != (seq == 1):
        raise broken(f"Entry {seq} is misplaced: the first entry, and no other, creates a match.")
