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


def acting_key(signing: Signing, header: log.Header) -> SeatKey | None:
    """The key that must have signed the entry, if any."""
    actor, keys = header.actor, signing.seats
    if actor.kind != log.ACTOR_KIND_SEAT or not 1 <= actor.seat <= len(keys):
        return None
    key = keys[actor.seat - 1]
    return key if key.public_key else None


def without_keys(seats: int) -> Signing:
    return Signing(seats=[SeatKey()] * seats)


def signing_after(
    before: Signing, previous: log.Header, header: log.Header, entry_hash: bytes
) -> Signing:
    signing, seq = copy_of(before), header.seq
    if not header.HasField("played") or acting_key(signing, header) is not None:
        _note_change(signing, header)
    # A decision's id is the entry that opened it, so with no new one they can only be fewer.
    opened = [decision.decision_id for decision in header.awaited[:]]
    if seq in opened or len(opened) != len(previous.awaited):
        signing.awaited_seq = seq
    oldest = min(opened) if opened else signing.awaited_seq
    if oldest >= seq:
        signing.hashes = entry_hash
    else:
        signing.hashes = (signing.hashes + entry_hash)[-min(seq - oldest + 1, REACH) * HASH_BYTES :]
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
    return [key.tip if key.revealed else b"" for key in signing.seats[:]]


def links_after(signing: Signing, seq: int) -> list[bytes]:
    """As they stood after an entry that a signature may name, or that opened a decision."""
    return next(list(then.links) for then in reversed(signing.links) if then.seq <= seq)


def owing_seats(signing: Signing) -> list[int]:
    """Those whose first link the start is waiting for."""
    keys = enumerate(signing.seats, start=1) if signing.closed_seq else ()
    return [seat for seat, key in keys if key.public_key and not key.revealed]


def has_keys(signing: Signing | None) -> bool:
    return signing is not None and any(key.public_key for key in signing.seats)
