"""One header, with all that the headers before it have settled."""

from dataclasses import dataclass

from google.protobuf.message import Message

from turnlog.audit.verify.chain import Failed
from turnlog.engine.words import Verbatim, say
from turnlog.match.model.seating import Seats
from turnlog.match.model.times import millis
from turnlog.v1 import log_pb2 as log
from turnlog.v1.verdict_pb2 import FAULT_KIND_RULES


@dataclass(frozen=True)
class Step:
    terms: log.Created
    last: log.Header
    header: log.Header
    before: Seats
    after: Seats

    @property
    def change(self) -> str:
        return self.header.WhichOneof("change") or ""

    @property
    def now(self) -> int:
        return millis(self.header.time)

    @property
    def plays(self) -> bool:
        """Whether the game's own code has a say in the entry."""
        return self.change in ("played", "started", "resigned") or self.header.left.resigned

    @property
    def given_back(self) -> int:
        """How much later every deadline falls, for a pause or an outage."""
        if self.last.status == log.MATCH_STATUS_PAUSED:
            return self.now - millis(self.last.time)
        return millis(self.header.credited.downtime)

    @property
    def bots_wait_until(self) -> int:
        deadline = millis(self.last.awaited_return.deadline)
        return deadline if deadline > millis(self.last.time) else 0

    @property
    def uncharged(self) -> int:
        return self.now - millis(self.last.time) if self.bots_wait_until else self.given_back

    def earlier(self, seat: int) -> log.Decision | None:
        return next((decision for decision in self.last.awaited if decision.seat == seat), None)

    def require(self, holds: object, field: str) -> None:
        if not holds:
            raise wrong_field(self.header.seq, field)


def time_in(message: Message, field: str) -> int | None:
    return millis(getattr(message, field)) if message.HasField(field) else None


def wrong_field(seq: int, field: str) -> Failed:
    message = say(
        "Entry {seq} does not record the {field} that the rules give.",
        seq=Verbatim(seq),
        field=Verbatim(field.replace("_", " ")),
    )
    return Failed(seq, FAULT_KIND_RULES, message)
