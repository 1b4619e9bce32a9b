"""Checks each seat's signatures and links, and notes what the record proves about the seat."""

from google.protobuf.message import DecodeError

from turnlog.audit.verify.chain import Failed
from turnlog.engine import Invalid, Refusal, require
from turnlog.match.model.entry import Entry
from turnlog.match.signed import checks
from turnlog.match.signed.signing import enrolment_in, signing_after, without_keys
from turnlog.storage.v1.storage_pb2 import Signing
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import verdict_pb2 as pb

MAX_SEATS = 1000

_INTERVENTIONS = {
    ("played", log.ACTOR_KIND_CLOCK): pb.INTERVENTION_KIND_TIMEOUT,
    ("played", log.ACTOR_KIND_BOT): pb.INTERVENTION_KIND_BOT_MOVE,
    ("resigned", log.ACTOR_KIND_CLOCK): pb.INTERVENTION_KIND_FORFEIT,
    ("bot_seated", log.ACTOR_KIND_CLOCK): pb.INTERVENTION_KIND_FORFEIT,
    ("bot_seated", log.ACTOR_KIND_OPERATOR): pb.INTERVENTION_KIND_REMOVAL,
    ("left", log.ACTOR_KIND_OPERATOR): pb.INTERVENTION_KIND_REMOVAL,
    ("reclaimed", log.ACTOR_KIND_OPERATOR): pb.INTERVENTION_KIND_RETURN,
    ("rekeyed", log.ACTOR_KIND_OPERATOR): pb.INTERVENTION_KIND_NEW_KEY,
}
_OF_A_SEAT = frozenset(
    {change for change, _ in _INTERVENTIONS}
    | {"joined", "enrolled", "revealed", "proposed", "answered"}
)


class SeatAudit:
    """Feed it a match's entries in order: `check` before an entry is judged, and `note` after."""

    def __init__(self, *, with_bodies: bool) -> None:
        self._with_bodies = with_bodies
        self._last, self._created = log.Header(), log.Created()
        self._signing: Signing | None = None
        self._is_chained = False
        self.seats: list[pb.SeatVerdict] = []

    @property
    def is_chained(self) -> bool:
        return self._is_chained

    def check(self, entry: Entry) -> None:
        header, seq = entry.header, entry.seq
        if seq == 1:
            self._created = header.created
        elif self._signing is None and (
            self._created.signed_play or enrolment_in(header) is not None
        ):
            self._signing = without_keys(self._created, len(self.seats))
        signing = self._signing
        if seq > 1 and (signing is not None or not self._with_bodies):
            _check_stage(self._last, header)  # Otherwise the rules see to it.
        if not self._with_bodies:
            self._check_place(header)
        if signing is None:
            return
        try:
            _check_actor(header)
            checks.check_header(signing, self._last, header)
            checks.check_link_use(signing, self._last, header)
            if self._with_bodies:
                signed = entry.body.signed if entry.body.HasField("signed") else None
                checks.check_signature(signing, self._last, header, signed)
                checks.check_outcome(signing, self._last, header, entry.body)
        except Refusal as refusal:
            message = f"Entry {seq} breaks rule {refusal.rule}: {refusal.message}"
            raise Failed(seq, pb.FAULT_KIND_SEAT, message) from None
        except Invalid as fault:
            raise Failed(seq, pb.FAULT_KIND_SEAT, f"Entry {seq} is not valid: {fault}.") from None
        except DecodeError:
            raise Failed(seq, pb.FAULT_KIND_DAMAGED, f"Entry {seq} cannot be read.") from None

    def note(self, entry: Entry) -> None:
        header = entry.header
        if header.status == log.MATCH_STATUS_LOBBY:
            self._note_lobby(header)
        else:
            self._note_play(header)
        if self._with_bodies:
            self._note_body(header, entry.body)
        if self._signing is not None:
            self._is_chained |= header.HasField("started") and self._signing.closed_seq > 0
            self._signing = signing_after(self._signing, self._last, header, entry.hash)
        self._last = header

    def _check_place(self, header: log.Header) -> None:
        """What the rules would refuse, for a sealed record, which they cannot judge."""
        change, has_keys = header.WhichOneof("change") or "", self._signing is not None
        number = header.actor.seat if has_keys and change in _OF_A_SEAT else None
        if change in ("joined", "left", "reserved", "bot_seated"):
            number = getattr(header, change).seat
        if number is not None and not 1 <= number <= len(self.seats):
            why = f"the match has no seat {number}"
        elif enrolment_in(header) is not None and header.status != log.MATCH_STATUS_LOBBY:
            why = "a match takes no new chain outside its lobby"
        elif change in ("seats_closed", "revealed", "rekeyed", "reopened") and not has_keys:
            why = "no seat has a key"
        else:
            return
        raise Failed(header.seq, pb.FAULT_KIND_SEAT, f"Entry {header.seq} is not valid: {why}.")

    def _seat(self, number: int) -> pb.SeatVerdict:
        """No rules have judged a sealed record's entries, so they may name any number."""
        return self.seats[number - 1] if 1 <= number <= len(self.seats) else pb.SeatVerdict()

    def _note_lobby(self, header: log.Header) -> None:
        change, seat = header.WhichOneof("change"), self._seat(header.actor.seat)
        if change == "created":
            numbers = range(1, min(header.created.seats, MAX_SEATS) + 1)
            self.seats = [pb.SeatVerdict(seat=number) for number in numbers]
        elif change in ("joined", "left", "reserved", "bot_seated"):
            seat.CopyFrom(pb.SeatVerdict(seat=seat.seat, bot=change == "bot_seated"))
        elif change == "reopened":
            for each in self.seats:
                each.CopyFrom(pb.SeatVerdict(seat=each.seat, bot=each.bot))
        if (enrolment := enrolment_in(header)) is not None:
            seat.public_key, seat.enrolled_seq = enrolment.public_key, header.seq

    def _note_play(self, header: log.Header) -> None:
        if dropped := header.started.dropped_seats:
            self.seats = [seat for seat in self.seats if seat.seat not in dropped]
            for number, seat in enumerate(self.seats, start=1):
                seat.seat = number
        if kind := _INTERVENTIONS.get((header.WhichOneof("change") or "", header.actor.kind)):
            for number in (header.actor.seat, *header.resigned.with_seats):
                self._intervene(number, kind, header.seq)
        for number in header.aborted.withheld_seats:
            self._intervene(number, pb.INTERVENTION_KIND_WITHHELD, header.seq)

    def _intervene(self, number: int, kind: pb.InterventionKind.ValueType, seq: int) -> None:
        seat = self._seat(number)
        if not seat.bot:
            same = next((each for each in seat.interventions if each.kind == kind), None)
            (same or seat.interventions.add(kind=kind)).seqs.append(seq)

    def _note_body(self, header: log.Header, body: log.Body) -> None:
        if body.HasField("signed") and not (
            header.HasField("left") and header.status == log.MATCH_STATUS_LOBBY
        ):
            seat = self._seat(header.actor.seat)
            if any(each.kind == pb.INTERVENTION_KIND_NEW_KEY for each in seat.interventions):
                seat.entries_by_later_keys += 1
            else:
                seat.signed_entries += 1
                seat.vouched_seq = body.signed.seq
        for draw in body.draws:
            if draw.scripted or not draw.seat:
                continue
            seat = self._seat(draw.seat)
            if header.link and draw.seat == header.actor.seat:
                seat.dice_by_own_link += 1
            elif header.link:
                seat.dice_by_other_link += 1
            elif header.HasField("started") and self._signing and self._signing.closed_seq:
                seat.dice_at_start += 1
            else:
                seat.dice_without_link += 1


def _check_stage(last: log.Header, header: log.Header) -> None:
    """A second lobby could remove a key, and a second start could move one to another seat."""
    was_in_lobby, in_lobby = (h.status == log.MATCH_STATUS_LOBBY for h in (last, header))
    is_start = header.HasField("started")
    if (is_start and in_lobby) or (not was_in_lobby and (is_start or in_lobby)):
        message = f"Entry {header.seq} is misplaced: a match leaves its lobby once, for good."
        raise Failed(header.seq, pb.FAULT_KIND_SEAT, message)


def _check_actor(header: log.Header) -> None:
    """So that nothing happens to a seat that is neither its own doing nor listed."""
    change, actor = header.WhichOneof("change") or "", header.actor
    if change in _OF_A_SEAT:
        is_own = actor.kind == log.ACTOR_KIND_SEAT and change not in ("rekeyed", "bot_seated")
        require(is_own or (change, actor.kind) in _INTERVENTIONS, "actor", "cannot cause it")
        named = getattr(getattr(header, change), "seat", actor.seat)
        require(named == actor.seat, "actor", "names the wrong seat")
        is_alone = actor.kind == log.ACTOR_KIND_CLOCK or not header.resigned.with_seats
        require(is_alone, "actor", "cannot resign for other seats")
