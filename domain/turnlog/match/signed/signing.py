"""Each seat's key and chain after an entry. It follows from the public headers alone."""

from turnlog.engine.table import copy_of
from turnlog.storage.v1.storage_pb2 import SeatKey, Signing
from turnlog.v1 import log_pb2 as log

HASH_BYTES = 32
REACH = 1000
"""How many of the latest entries a signature may name. It bounds a live match's memory."""


def enrolment_in(header: log.Header) -> log.Enrolment | None:
    if header.HasField("enrolled"):
        return header.enrolled.enrolment
    return header.joined.enrolment if header.joined.HasField("enrolment") else None


def without_keys(seats: int) -> Signing:
    return Signing(seats=[SeatKey()] * seats)


def signing_after(
    before: Signing, previous: log.Header, header: log.Header, entry_hash: bytes
) -> Signing:
    signing = copy_of(before)
    if not header.HasField("played") or header.actor.kind == log.ACTOR_KIND_SEAT:
        _note_change(signing, header)
    opened = {(decision.seat, decision.decision_id) for decision in header.awaited}
    if opened != {(decision.seat, decision.decision_id) for decision in previous.awaited}:
        signing.awaited_seq = header.seq
    oldest = min([seq for _, seq in opened], default=signing.awaited_seq)
    kept = max(1, min(header.seq - oldest + 1, REACH))
    signing.hashes = (signing.hashes + entry_hash)[-kept * HASH_BYTES :]
    while len(signing.links) > 1 and signing.links[1].seq <= oldest:
        del signing.links[0]
    return signing


def _note_change(signing: Signing, header: log.Header) -> None:
    change, number = header.WhichOneof("change"), header.actor.seat
    if change == "seats_closed":
        signing.closed_seq = header.seq
        signing.dropped_seats[:] = header.seats_closed.dropped_seats
    if change == "started":
        for dropped in sorted(header.started.dropped_seats, reverse=True):
            del signing.seats[dropped - 1 : dropped]
        _note_links(signing, header.seq)
    if not 1 <= number <= len(signing.seats):
        return
    key, in_lobby = signing.seats[number - 1], header.status == log.MATCH_STATUS_LOBBY
    if in_lobby and change in ("joined", "left", "reserved", "bot_seated"):
        key.Clear()
    if (enrolment := enrolment_in(header)) is not None:
        key.public_key, key.tip = enrolment.public_key, enrolment.commitment
        key.links_left = enrolment.links
    if change == "rekeyed":
        key.public_key, key.links_left = header.rekeyed.public_key, 0
    if key.public_key and (header.actor.kind == log.ACTOR_KIND_SEAT or change == "rekeyed"):
        key.signed_seq = header.seq
    if header.link:
        key.tip, key.revealed = header.link, True
        key.links_left -= 1
        if not in_lobby:
            _note_links(signing, header.seq)


def _note_links(signing: Signing, seq: int) -> None:
    signing.links.add(seq=seq, links=latest_links(signing))


def latest_links(signing: Signing) -> list[bytes]:
    """Commitments never enter a draw."""
    return [key.tip if key.revealed else b"" for key in signing.seats]


def links_after(signing: Signing, seq: int) -> list[bytes]:
    """As they stood after an entry that a signature may name, or that opened a decision."""
    return next(list(then.links) for then in reversed(signing.links) if then.seq <= seq)


def owing_seats(signing: Signing) -> list[int]:
    """Those whose first link the start is waiting for."""
    keys = enumerate(signing.seats, start=1) if signing.closed_seq else ()
    return [seat for seat, key in keys if key.public_key and not key.revealed]


def has_keys(signing: Signing | None) -> bool:
    return signing is not None and any(key.public_key for key in signing.seats)
