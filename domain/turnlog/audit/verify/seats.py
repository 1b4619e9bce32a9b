"""Checks each seat's signatures and links."""

from google.protobuf.message import DecodeError

from turnlog.audit.findings.ledger import INTERVENTIONS
from turnlog.audit.verify.chain import Failed
from turnlog.engine import Invalid, Refusal, require
from turnlog.engine.words import Verbatim, say
from turnlog.match.model.entry import Entry
from turnlog.match.signed import checks
from turnlog.match.signed.signing import enrolment_in, signing_after, without_keys
from turnlog.storage.v1.storage_pb2 import Signing
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import verdict_pb2 as pb

_OF_A_SEAT = frozenset(
    {change for change, _ in INTERVENTIONS}
    | {"joined", "enrolled", "revealed", "proposed", "answered", "vacation", "forced_moves_set"}
)
_NEED_KEYS = ("seats_closed", "revealed", "rekeyed", "reopened")


class SeatAudit:
    """Feed it a match's entries in order: `check` before an entry is judged, and `note` after."""

    def __init__(self, *, with_bodies: bool) -> None:
        self._with_bodies = with_bodies
        self._last, self._created = log.Header(), log.Created()
        self._signing: Signing | None = None
        self._seats = 0

    @property
    def due(self) -> list[int]:
        """The seats whose next link is due."""
        keys = self._signing.seats if self._signing is not None else ()
        return [seat for seat, key in enumerate(keys, start=1) if key.due_links]

    def check(self, entry: Entry) -> None:
        header, seq = entry.header, entry.seq
        if seq == 1:
            self._created, self._seats = header.created, header.created.seats
        elif self._signing is None and (
            self._created.signed_play or enrolment_in(header) is not None
        ):
            self._signing = without_keys(self._created, self._seats)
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
            message = say(
                "Entry {seq} breaks rule {rule}: {why}",
                seq=Verbatim(seq),
                rule=Verbatim(refusal.rule),
                why=refusal.message,
            )
            raise Failed(seq, pb.FAULT_KIND_SEAT, message) from None
        except Invalid as fault:
            raise Failed(
                seq,
                pb.FAULT_KIND_SEAT,
                say("Entry {seq} is not valid: {why}.", seq=Verbatim(seq), why=Verbatim(fault)),
            ) from None
        except DecodeError:
            raise Failed(
                seq, pb.FAULT_KIND_DAMAGED, say("Entry {seq} cannot be read.", seq=Verbatim(seq))
            ) from None

    def note(self, entry: Entry) -> None:
        header = entry.header
        self._seats -= len(header.started.dropped_seats)
        if self._signing is not None:
            self._signing = signing_after(self._signing, self._last, header, entry.hash)
        self._last = header

    def _check_place(self, header: log.Header) -> None:
        """What the rules would refuse, for a sealed record, which they cannot judge."""
        change, has_keys = header.WhichOneof("change") or "", self._signing is not None
        number = header.actor.seat if has_keys and change in _OF_A_SEAT else None
        if change in ("joined", "left", "reserved", "bot_seated"):
            number = getattr(header, change).seat
        if number is not None and not 1 <= number <= self._seats:
            why = say("the match has no seat {number}", number=number)
        elif enrolment_in(header) is not None and header.status != log.MATCH_STATUS_LOBBY:
            why = say("a match takes no new chain outside its lobby")
        elif not has_keys and (header.link or change in _NEED_KEYS):
            why = say("no seat has a key")
        else:
            return
        raise Failed(
            header.seq,
            pb.FAULT_KIND_SEAT,
            say("Entry {seq} is not valid: {why}.", seq=Verbatim(header.seq), why=why),
        )


def _check_stage(last: log.Header, header: log.Header) -> None:
    """A second lobby could remove a key, and a second start could move one to another seat."""
    was_in_lobby, in_lobby = (h.status == log.MATCH_STATUS_LOBBY for h in (last, header))
    is_start = header.HasField("started")
    if (is_start and in_lobby) or (not was_in_lobby and (is_start or in_lobby)):
        message = say(
            "Entry {seq} is misplaced: a match leaves its lobby once, for good.",
            seq=Verbatim(header.seq),
        )
        raise Failed(header.seq, pb.FAULT_KIND_SEAT, message)


def _check_actor(header: log.Header) -> None:
    """So that nothing happens to a seat that is neither its own doing nor listed."""
    change, actor = header.WhichOneof("change") or "", header.actor
    if change in _OF_A_SEAT:
        is_own = actor.kind == log.ACTOR_KIND_SEAT and change not in ("rekeyed", "bot_seated")
        require(is_own or (change, actor.kind) in INTERVENTIONS, "actor", "cannot cause it")
        named = getattr(getattr(header, change), "seat", actor.seat)
        require(named == actor.seat, "actor", "names the wrong seat")
        is_alone = actor.kind == log.ACTOR_KIND_CLOCK or not header.resigned.with_seats
        require(is_alone, "actor", "cannot resign for other seats")
