"""Each seat's key and chain after an entry. It follows from the public headers alone."""

from turnlog.engine.table import copy_of
from turnlog.storage.v1.storage_pb2 import SeatKey, Signing
from turnlog.v1 import log_pb2 as log

HASH_BYTES = 32
REACH = 1000
"""How many of the latest entries a signature may name. It bounds a live match's memory."""
PROTOCOL = 3
"""The version of signed play, which is that of the general rules in which it last changed."""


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


def without_keys(created: log.Created, seats: int) -> Signing:
    has_marks = created.engine_version >= PROTOCOL
    return Signing(seats=[SeatKey()] * seats, has_marks=has_marks, is_required=created.signed_play)


def closes_marked_decision(previous: log.Header, header: log.Header) -> bool:
    """Whether the entry is a move for a seat that ends that seat's marked decision."""
    seat = header.actor.seat
    marked = next((d for d in previous.awaited if d.seat == seat and d.may_draw), None)
    if marked is None or not header.HasField("played"):
        return False
    return all((d.seat, d.decision_id) != (seat, marked.decision_id) for d in header.awaited)


def spends_link(before: Signing | None, previous: log.Header, header: log.Header) -> bool:
    if before is None or not closes_marked_decision(previous, header):
        return False
    return any(key.due_links for key in before.seats[header.actor.seat - 1 : header.actor.seat])


def signing_after(
    before: Signing, previous: log.Header, header: log.Header, entry_hash: bytes
) -> Signing:
    signing, seq = copy_of(before), header.seq
    if not header.HasField("played") or acting_key(signing, header) is not None:
        _note_change(signing, header)
    if signing.has_marks:
        _note_due_links(signing, previous, header)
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


def _note_due_links(signing: Signing, previous: log.Header, header: log.Header) -> None:
    if spends_link(signing, previous, header):
        key = signing.seats[header.actor.seat - 1]
        del key.due_links[:]
        if not header.link:
            key.links_left -= 1
            key.unshown += 1
    for decision in header.awaited:
        for key in signing.seats[decision.seat - 1 : decision.seat] if decision.may_draw else ():
            if key.links_left and not key.due_links:
                key.due_links.extend(latest_links(signing))


def _note_change(signing: Signing, header: log.Header) -> None:
    change, number = header.WhichOneof("change"), header.actor.seat
    if change in ("seats_closed", "reopened") and signing.has_marks:
        signing.lobby_time = header.time.ToMilliseconds()
    if change == "reopened":
        signing.closed_seq, signing.has_reopened = 0, True
        del signing.dropped_seats[:]
        for key in signing.seats:
            key.CopyFrom(SeatKey(is_missing=bool(key.public_key)))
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
        key.CopyFrom(SeatKey(is_missing=signing.is_required and change == "joined"))
    if (enrolment := enrolment_in(header)) is not None:
        key.public_key, key.tip = enrolment.public_key, enrolment.commitment
        key.links_left, key.is_missing = enrolment.links, False
    if change == "rekeyed":
        if signing.has_marks:
            signing.replaced_keys.append(key.public_key)
        del key.due_links[:]
        key.public_key, key.links_left = header.rekeyed.public_key, 0
    if key.public_key and (header.actor.kind == log.ACTOR_KIND_SEAT or change == "rekeyed"):
        key.signed_seq = header.seq
    if header.link:
        key.tip, key.revealed, key.unshown = header.link, True, 0
        key.links_left -= 1
        if not in_lobby:
            _note_links(signing, header.seq)


def _note_links(signing: Signing, seq: int) -> None:
    if not signing.has_marks:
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
