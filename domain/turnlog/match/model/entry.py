"""The entry: a match's one kind of domain event, and one step of its hash chain."""

from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, Self

from eventsourcing.domain import CanMutateAggregate

from turnlog.match.model.times import millis
from turnlog.v1 import log_pb2
from turnlog.v1.log_pb2 import Body, Header, Receipt

SALT_BYTES = 16
OVER = (log_pb2.MATCH_STATUS_ENDED, log_pb2.MATCH_STATUS_ABORTED)


class Entry(CanMutateAggregate[str]):
    """The exact bytes of a header and a body. Both are serialised once, and never again."""

    def __init__(
        self,
        header_bytes: bytes,
        body_bytes: bytes,
        header: Header | None = None,
        body: Body | None = None,
    ) -> None:
        """`header` and `body` spare the parsing, for a caller that already has them."""
        self.header_bytes = header_bytes
        self.body_bytes = body_bytes
        self.header = header = Header.FromString(header_bytes) if header is None else header
        self.hash = sha256(header_bytes).digest()
        self.originator_id = header.match_id
        self.originator_version = self.seq = header.seq
        self.time = millis(header.time)
        self._body = body

    @classmethod
    def seal(cls, header: Header, body: Body) -> Self:
        body_bytes = body.SerializeToString(deterministic=True)
        header.body_digest = sha256(body_bytes).digest()
        return cls(header.SerializeToString(deterministic=True), body_bytes, header, body)

    @classmethod
    def from_message(cls, message: log_pb2.Entry) -> Self:
        return cls(message.header, message.body)

    def to_message(self) -> log_pb2.Entry:
        return log_pb2.Entry(header=self.header_bytes, body=self.body_bytes)

    @property
    def body(self) -> Body:
        if self._body is None:
            self._body = Body.FromString(self.body_bytes)
        return self._body

    @property
    def timestamp(self) -> datetime:  # type: ignore[override]
        return datetime.fromtimestamp(self.time / 1000, UTC)

    @property
    def receipt(self) -> Receipt:
        return Receipt(match_id=self.originator_id, seq=self.seq, hash=self.hash)

    def apply(self, aggregate: Any) -> None:
        aggregate.head = aggregate.head.after(self)
