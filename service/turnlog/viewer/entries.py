"""What is public about an entry, and so the same in every view: who, when and what next."""

from collections.abc import Mapping
from typing import Any

from turnlog.audit.records.record import Record
from turnlog.audit.records.replay import Frame
from turnlog.engine.rulebook import Rulebook
from turnlog.engine.words import say, tell, template
from turnlog.match.model.callers import tell_token
from turnlog.match.model.erasable import TextKind
from turnlog.match.model.times import millis
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import match_pb2
from turnlog.viewer.terms import missed_deadline
from turnlog.viewer.tracks import Pool, Track

ACTORS = {
    log.ACTOR_KIND_SEAT: "player",
    log.ACTOR_KIND_CLOCK: "clock",
    log.ACTOR_KIND_BOT: "bot",
    log.ACTOR_KIND_FORCED: "forced",
}
HOLDERS = {
    match_pb2.SEAT_STATUS_OPEN: template("open"),
    match_pb2.SEAT_STATUS_RESERVED: template("reserved"),
    match_pb2.SEAT_STATUS_BOT: template("bot"),
    match_pb2.SEAT_STATUS_VACATED: template("left"),
}


class Entries:
    def __init__(self, record: Record, rulebook: Rulebook, pool: Pool) -> None:
        self._decisions = rulebook.decisions
        self._pool = pool
        self._players = _texts(record, TextKind.PLAYER_ID)
        self._notes = _texts(record, TextKind.NOTE)
        self._subjects = record.subjects()
        self._rows: list[tuple[int, str, int]] = []
        self._callers = Track()
        self._remarks: dict[int, dict[str, Any]] = {}
        self._holders, self._awaited = Track(), Track()
        self._deadlines: dict[int, int] = {}
        self._before = log.Header()

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, frame: Frame) -> None:
        entry, header = frame.entry, frame.entry.header
        actor = ACTORS.get(header.actor.kind, "operator")
        self._rows.append((entry.time, actor, header.actor.seat))
        caller = tell_token(header), self._subjects.get(header.caller_digest, ""), _signing(frame)
        self._callers.add(self._pool.numbers([caller]))
        self._holders.add(self._pool.numbers(map(self._holder, frame.seats)))
        self._awaited.add(self._pool.numbers(map(self._question, header.awaited)))
        if deadline := missed_deadline(self._before, header):
            self._deadlines[entry.seq] = deadline
        self._before = header
        is_ruling = header.HasField("ruled")
        if is_ruling or entry.seq in self._notes:
            self._remarks[entry.seq] = {"ruling": is_ruling, "text": self._notes.get(entry.seq, "")}

    def as_data(self) -> dict[str, Any]:
        return {
            "entries": self._rows,
            "remarks": self._remarks,
            "deadlines": self._deadlines,
            "callers": self._callers.rows,
            "holders": self._holders.rows,
            "awaited": self._awaited.rows,
        }

    def _holder(self, seat: match_pb2.Seat) -> tuple[str, str]:
        """The player's id, if the record has it, and anything else to say about the seat."""
        status = say("resigned") if seat.resigned else tell(HOLDERS.get(seat.status, ""))
        return self._players.get(seat.player_seq, ""), status

    def _question(self, decision: log.Decision) -> tuple[int, str, int]:
        kind = self._decisions.get(decision.kind)
        return decision.seat, tell(kind.asks) if kind else decision.kind, millis(decision.deadline)


def _signing(frame: Frame) -> str:
    """A sealed record holds no signatures, so it says nothing of a seat with a key."""
    header, is_in_play = frame.entry.header, frame.position is not None
    if frame.entry.body.HasField("signed"):
        return say("Signed with the seat's key.")
    if header.actor.kind != log.ACTOR_KIND_SEAT or not is_in_play:
        return ""
    has_key = frame.seats[header.actor.seat - 1].public_key
    return "" if has_key else say("Not signed: the seat has no key.")


def _texts(record: Record, kind: TextKind) -> Mapping[int, str]:
    """By the line that they stand beside, since a damaged line may claim an earlier `seq`."""
    return {
        seq: text.value
        for seq, line in enumerate(record.lines, start=1)
        for text in line.texts
        if text.kind is kind
    }
