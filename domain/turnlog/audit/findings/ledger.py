"""Notes what each entry did to each seat, and to the match. It judges nothing."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from turnlog.match.model.actions import BOT, CLOCK, FORCED, OPERATOR, SEAT
from turnlog.match.model.entry import OVER, Entry
from turnlog.match.model.times import millis
from turnlog.match.model.undoable import taken_back_to
from turnlog.match.signed.signing import closes_marked_decision, enrolment_in
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import verdict_pb2 as pb

INTERVENTIONS = {
    ("played", CLOCK): pb.INTERVENTION_KIND_TIMEOUT,
    ("played", BOT): pb.INTERVENTION_KIND_BOT_MOVE,
    ("played", FORCED): pb.INTERVENTION_KIND_FORCED_MOVE,
    ("time_given", OPERATOR): pb.INTERVENTION_KIND_TIME_GIVEN,
    ("resigned", CLOCK): pb.INTERVENTION_KIND_FORFEIT,
    ("bot_seated", CLOCK): pb.INTERVENTION_KIND_FORFEIT,
    ("bot_seated", OPERATOR): pb.INTERVENTION_KIND_REMOVAL,
    ("left", OPERATOR): pb.INTERVENTION_KIND_REMOVAL,
    ("reclaimed", OPERATOR): pb.INTERVENTION_KIND_RETURN,
    ("rekeyed", OPERATOR): pb.INTERVENTION_KIND_NEW_KEY,
}
_GUEST = re.compile(r"guest:(.+)#[0-9a-f]{8}", re.DOTALL)

Notes = defaultdict[str, list[int]]
"""Entries, by the kind of finding that will list them."""


@dataclass
class Account:
    """Of one seat, since it was last taken."""

    verdict: pb.SeatVerdict
    notes: Notes = field(default_factory=lambda: defaultdict(list))
    key: bytes = b""
    """The present one."""
    signed_by: dict[bytes, list[int]] = field(default_factory=dict)
    is_taken: bool = False
    last_move: int = 0
    joining_receipt: int = 0
    acting_receipt: int = 0


class Ledger:
    """Feed it the entries that have passed. `kept` are those for which the reader has a receipt."""

    def __init__(self, kept: Collection[int], *, with_bodies: bool) -> None:
        self.kept, self._with_bodies = kept, with_bodies
        self.terms, self._last = log.Created(), log.Header()
        self.seats: list[Account] = []
        self.notes: Notes = defaultdict(list)
        self.endings: list[log.Header] = []
        """The entry that ended the match, and then each ruling."""
        self.start = log.Header()
        self.downtime = 0
        self._is_closed = False

    @property
    def is_chained(self) -> bool:
        return self._is_closed and self.start.seq > 0

    def note(self, entry: Entry, player_id: str, due: Collection[int]) -> None:
        """`due` are the seats whose link was due before the entry."""
        header = entry.header
        if header.status == log.MATCH_STATUS_LOBBY:
            self._note_lobby(header, player_id)
        else:
            self._note_play(header)
            self._note_discards(header, due)
        self._note_match(header)
        if self._with_bodies:
            self._note_signature(header, entry.body)
            self._note_draws(header, entry.body)
        if header.actor.kind == SEAT and header.seq in self.kept and header.status not in OVER:
            seat = self.seats[header.actor.seat - 1]
            if header.WhichOneof("change") in ("joined", "enrolled"):
                seat.joining_receipt = header.seq
            elif seat.is_taken:
                seat.acting_receipt = header.seq
        self._last = header

    def _note_lobby(self, header: log.Header, player_id: str) -> None:
        change, number = header.WhichOneof("change"), header.actor.seat
        if change == "created":
            self.terms = header.created
            self.seats = [Account(pb.SeatVerdict(seat=n + 1)) for n in range(self.terms.seats)]
        elif change in ("joined", "left", "reserved", "bot_seated"):
            old, is_own = self.seats[number - 1], header.actor.kind == SEAT
            if old.is_taken and not is_own:
                self.notes["lobby_removal"].append(header.seq)
            if old.joining_receipt and not (is_own and old.key):
                self.notes["evicted"].append(header.seq)
            fresh = pb.SeatVerdict(seat=number, bot=change == "bot_seated")
            if change == "joined":
                fresh.name = guest[1] if (guest := _GUEST.fullmatch(player_id)) else player_id
            self.seats[number - 1] = Account(fresh, is_taken=change == "joined")
        elif change == "seats_closed":
            self._is_closed = True
        elif change == "reopened":
            self._is_closed = False
            for seat in self.seats:
                old_one = seat.verdict
                seat.verdict = pb.SeatVerdict(seat=old_one.seat, bot=old_one.bot, name=old_one.name)
                seat.key, seat.signed_by = b"", {}
        if (enrolment := enrolment_in(header)) is not None:
            seat = self.seats[number - 1]
            seat.key = seat.verdict.public_key = enrolment.public_key
            seat.verdict.enrolled_seq = header.seq

    def _note_play(self, header: log.Header) -> None:
        change, number = header.WhichOneof("change") or "", header.actor.seat
        if change == "started":
            self.start, dropped = header, header.started.dropped_seats
            self.seats = [seat for seat in self.seats if seat.verdict.seat not in dropped]
            for new_number, seat in enumerate(self.seats, start=1):
                seat.verdict.seat = new_number
        elif change == "played":
            self.seats[number - 1].last_move = header.seq
            if header.actor.kind == SEAT:
                return  # Most entries are such, and nothing below is about them.
        elif header.vacation.away:
            self.seats[number - 1].notes["vacation"].append(header.seq)
        elif change == "rekeyed":
            self.seats[number - 1].key = header.rekeyed.public_key
        if kind := INTERVENTIONS.get((change, header.actor.kind)):
            for each in (number, *header.resigned.with_seats):
                self._intervene(each, kind, header.seq)
        elif change == "resigned" or header.left.resigned or header.left.bot:
            self.seats[number - 1].notes["gave_up"].append(header.seq)
        for each in header.aborted.withheld_seats:
            self._intervene(each, pb.INTERVENTION_KIND_WITHHELD, header.seq)

    def _intervene(self, number: int, kind: pb.InterventionKind.ValueType, seq: int) -> None:
        seat = self.seats[number - 1].verdict
        if not seat.bot:
            same = next((each for each in seat.interventions if each.kind == kind), None)
            (same or seat.interventions.add(kind=kind)).seqs.append(seq)

    def _note_discards(self, header: log.Header, due: Collection[int]) -> None:
        change = header.WhichOneof("change")
        if header.actor.kind not in (CLOCK, OPERATOR):
            return
        steps_in = change in ("resigned", "left", "bot_seated", "rekeyed")
        for number in due:
            is_its = number in (header.actor.seat, *header.resigned.with_seats)
            if change == "aborted" or (
                is_its and (steps_in or closes_marked_decision(self._last, header))
            ):
                self.seats[number - 1].notes["discardable"].append(header.seq)

    def _note_match(self, header: log.Header) -> None:
        if header.status in OVER:
            self.endings.append(header)
        elif header.HasField("paused"):
            self.notes["restored" if header.paused.after_restore else "paused"].append(header.seq)
        elif header.HasField("credited"):
            self.notes["outage"].append(header.seq)
            self.downtime += millis(header.credited.downtime)
        elif header.HasField("reopened"):
            self.notes["reopened"].append(header.seq)
        elif taken_back_to(header):
            self.notes["take_back"].append(header.seq)

    def _note_signature(self, header: log.Header, body: log.Body) -> None:
        # A seat that leaves the lobby takes its key along.
        if not (body.HasField("signed") and (seat := self.seats[header.actor.seat - 1]).key):
            return
        seat.signed_by.setdefault(seat.key, []).append(header.seq)
        if seat.key == seat.verdict.public_key:
            seat.verdict.signed_entries += 1
            seat.verdict.vouched_seq = body.signed.seq
        else:
            seat.verdict.entries_by_later_keys += 1
        if header.link and any(s is not seat and s.last_move > body.signed.seq for s in self.seats):
            seat.notes["held"].append(header.seq)

    def _note_draws(self, header: log.Header, body: log.Body) -> None:
        numbers = [draw.seat for draw in body.draws if not draw.scripted]
        is_start = header.HasField("started") and self._is_closed
        for number in filter(None, numbers):
            seat = self.seats[number - 1].verdict
            if header.link and number == header.actor.seat:
                seat.dice_by_own_link += 1
            elif header.link:
                seat.dice_by_other_link += 1
            elif is_start:
                seat.dice_at_start += 1
            else:
                seat.dice_without_link += 1
        if 0 in numbers and is_start:
            self.notes["shuffle_start"].append(header.seq)
        elif 0 in numbers and self._is_closed and header.actor.seat:
            kind = "shuffle_own" if header.link else "shuffle_open"
            self.seats[header.actor.seat - 1].notes[kind].append(header.seq)
