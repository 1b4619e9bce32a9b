"""The checks on an entry that need no game: its place, its hashes and its time."""

from hashlib import sha256

from turnlog.engine.words import Verbatim, say, tell
from turnlog.match.model.entry import Entry
from turnlog.v1.verdict_pb2 import FAULT_KIND_CHAIN, Fault, FaultKind


class Failed(Exception):
    """A check failed at `seq`."""

    def __init__(self, seq: int, kind: FaultKind.ValueType, message: str, advice: str = "") -> None:
        super().__init__(message)
        self._seq, self._kind, self.message, self._advice = seq, kind, message, advice

    @property
    def fault(self) -> Fault:
        """In the present reader's language."""
        message, advice = tell(self.message), tell(self._advice)
        return Fault(seq=self._seq, kind=self._kind, message=message, advice=advice)


def check_link(match_id: str, previous: Entry | None, entry: Entry, *, with_body: bool) -> None:
    seq, header = previous.seq + 1 if previous else 1, entry.header

    def broken(message: str) -> Failed:
        return Failed(seq, FAULT_KIND_CHAIN, message)

    if header.seq != seq:
        if header.seq > seq:
            raise broken(
                say(
                    "Entry {seq} is missing or out of order: entry {other} stands in its place.",
                    seq=Verbatim(seq),
                    other=Verbatim(header.seq),
                )
            )
        raise broken(
            say(
                "Entry {seq} has an extra entry before it: entry {other} stands in its place.",
                seq=Verbatim(seq),
                other=Verbatim(header.seq),
            )
        )
    if header.match_id != match_id:
        raise broken(say("Entry {seq} belongs to another match.", seq=Verbatim(seq)))
    if header.previous_hash != (previous.hash if previous else b""):
        raise broken(
            say(
                "Entry {seq} does not carry the hash of entry {before}, so one of them has "
                "changed.",
                seq=Verbatim(seq),
                before=Verbatim(seq - 1),
            )
        )
    if with_body and sha256(entry.body_bytes).digest() != header.body_digest:
        raise broken(
            say(
                "The body of entry {seq} does not match its header, so it has changed.",
                seq=Verbatim(seq),
            )
        )
    if previous and entry.time < previous.time:
        raise broken(
            say(
                "Entry {seq} is dated before entry {before}.",
                seq=Verbatim(seq),
                before=Verbatim(seq - 1),
            )
        )
    if header.HasField("created") != (seq == 1):
        raise broken(
            say(
                "Entry {seq} is misplaced: the first entry, and no other, creates a match.",
                seq=Verbatim(seq),
            )
        )
