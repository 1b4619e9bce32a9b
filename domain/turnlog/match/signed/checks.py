"""GEN-31 to GEN-37, GEN-43 and GEN-44, as checks of one entry against the keys before it.

The referee makes them on a draft, and the verifier on what was recorded.
"""

from turnlog.engine.errors import Refusal, require, require_range
from turnlog.engine.words import listing
from turnlog.match.signed.keys import is_sound_point, is_strictly_signed
from turnlog.match.signed.links import MAX_LINKS, link_before
from turnlog.match.signed.signing import (
    HASH_BYTES,
    PROTOCOL,
    REACH,
    acting_key,
    closes_marked_decision,
    enrolment_in,
    has_keys,
    owing_seats,
    spends_link,
)
from turnlog.match.signed.statement import statement
from turnlog.storage.v1.storage_pb2 import Signing
from turnlog.v1 import log_pb2 as log

LINK_NEEDED = "GEN-35"


def check_header(signing: Signing, last: log.Header, header: log.Header) -> None:
    """With `check_link_use`, all that can be checked while the bodies are sealed."""
    if not header.HasField("played") or last.status == log.MATCH_STATUS_LOBBY:
        _check_opening(signing, last, header)
        _check_new_key(signing, last, header)
    if header.link or header.HasField("revealed"):
        _check_link(signing, last, header)


def _check_opening(signing: Signing, last: log.Header, header: log.Header) -> None:
    change, owing = header.WhichOneof("change"), owing_seats(signing)
    in_lobby = last.status == log.MATCH_STATUS_LOBBY
    if change == "aborted" and list(header.aborted.withheld_seats) != owing:
        raise Refusal("GEN-34", "Calling off must name exactly the seats that withheld a link.")
    if change == "reopened":
        _check_reopening(signing, header, owing)
    if change == "revealed" and not (in_lobby and header.actor.seat in owing):
        raise Refusal("GEN-34", "Seat {seat} owes no first link now.", seat=header.actor.seat)
    if change == "seats_closed" and not (in_lobby and has_keys(signing)):
        raise Refusal("GEN-34", "Only a lobby in which a seat has a key waits for first links.")
    if not in_lobby:
        return
    missing = [seat for seat, key in enumerate(signing.seats, start=1) if key.is_missing]
    leaves = change == "started" or header.status not in (last.status, log.MATCH_STATUS_ABORTED)
    if missing and (leaves or change == "seats_closed"):
        message = "The match cannot start until seat {missing} has enrolled a key."
        raise Refusal(
            "GEN-44" if signing.has_reopened else "GEN-43", message, missing=listing(missing)
        )
    # A draft still has the lobby's status, whatever its kind will make of it.
    waits = header.status == log.MATCH_STATUS_LOBBY and change != "started"
    calls_off = (change, header.status) == ("aborted", log.MATCH_STATUS_ABORTED)
    if not signing.closed_seq:
        if has_keys(signing) and not (waits or calls_off):
            raise Refusal("GEN-34", "The match cannot start before its seats' first links.")
    elif owing:
        if not (calls_off or (waits and change in ("revealed", "credited", "aborted", "reopened"))):
            message = "The seats are final. The start awaits a link from seat {owing}."
            raise Refusal("GEN-34", message, owing=listing(owing))
    elif change != "started" or header.started.dropped_seats != signing.dropped_seats:
        message = "Every first link is out, so the match can only start, with these seats."
        raise Refusal("GEN-34", message)


def _check_reopening(signing: Signing, header: log.Header, owing: list[int]) -> None:
    if not (owing and signing.has_marks) or signing.has_reopened:
        raise Refusal("GEN-44", "A lobby reopens only once, while its start waits for first links.")
    if list(header.reopened.withheld_seats) != owing:
        raise Refusal("GEN-44", "Reopening must name exactly the seats that withheld a link.")


def _check_new_key(signing: Signing, last: log.Header, header: log.Header) -> None:
    seat, in_lobby = header.actor.seat, last.status == log.MATCH_STATUS_LOBBY
    if (enrolment := enrolment_in(header)) is not None:
        require(len(enrolment.commitment) == HASH_BYTES, "enrolment.commitment", "must be 32 bytes")
        require_range(enrolment.links, 1, MAX_LINKS, "enrolment.links")
        _require_protocol(signing, enrolment)
        _require_fresh(signing, seat, enrolment.public_key, "enrolment.public_key")
        if not in_lobby:
            raise Refusal("GEN-31", "The match has started, so it takes no new chain.")
        if signing.seats[seat - 1].public_key:
            raise Refusal("GEN-31", "Seat {seat} already has a key.", seat=seat)
    elif header.HasField("rekeyed"):
        _require_fresh(signing, seat, header.rekeyed.public_key, "public_key")
        if in_lobby:
            raise Refusal("GEN-37", "Before the start, remove the player, who can join again.")
        if not signing.seats[seat - 1].public_key:
            raise Refusal("GEN-37", "Seat {seat} has no key to replace.", seat=seat)


def _require_protocol(signing: Signing, enrolment: log.Enrolment) -> None:
    if signing.has_marks and enrolment.protocol != PROTOCOL:
        message = "This match needs a client for version {protocol} of signed play. Upgrade yours."
        raise Refusal("GEN-31", message, protocol=PROTOCOL)
    if enrolment.protocol and not signing.has_marks:
        message = (
            "This match has an older version of signed play. Create a new one, or play unsigned."
        )
        raise Refusal("GEN-31", message)


def _require_fresh(signing: Signing, seat: int, public_key: bytes, place: str) -> None:
    require_range(seat, 1, len(signing.seats), "seat")
    reason = "must be an Ed25519 key of 32 bytes, canonical and not of small order"
    require(is_sound_point(public_key), place, reason)
    if any(key.public_key == public_key for key in signing.seats):
        raise Refusal("GEN-31", "A seat of this match already has that key.")
    if public_key in signing.replaced_keys:
        raise Refusal("GEN-37", "That key was replaced, and cannot return.")


def _check_link(signing: Signing, last: log.Header, header: log.Header) -> None:
    key, seat = acting_key(signing, header), header.actor.seat
    if key is None or header.WhichOneof("change") not in ("played", "revealed"):
        raise Refusal("GEN-36", "Only a seat's own signed move brings a link.")
    if not key.links_left:
        raise Refusal("GEN-36", "The chain of seat {seat} has ended.", seat=seat)
    is_marked = any(decision.seat == seat and decision.may_draw for decision in last.awaited)
    if signing.has_marks and header.HasField("played") and not is_marked:
        raise Refusal("GEN-36", "Seat {seat} has no open decision that takes a link.", seat=seat)
    earlier = header.link
    for _ in range(key.unshown + 1 if len(earlier) == HASH_BYTES else 0):
        earlier = link_before(header.match_id, key.public_key, earlier)
    if earlier != key.tip or len(header.link) != HASH_BYTES:
        raise Refusal("GEN-36", "That is not the next link of seat {seat}.", seat=seat)


def check_link_use(signing: Signing, last: log.Header, header: log.Header) -> None:
    """It needs the finished header, which says what is awaited next."""
    is_answer = signing.has_marks and header.link and header.HasField("played")
    if is_answer and not closes_marked_decision(last, header):
        message = "It brings a link of seat {seat}, but leaves its decision open."
        raise Refusal("GEN-36", message, seat=header.actor.seat)


def check_signature(
    signing: Signing, last: log.Header, header: log.Header, signed: log.Signed | None
) -> None:
    key, seat = acting_key(signing, header), header.actor.seat
    if key is None:
        if signed is not None:
            raise Refusal("GEN-32", "Seat {seat} has no key, so it cannot sign.", seat=seat)
        return
    if signed is None:
        raise Refusal(
            "GEN-32", "Seat {seat} has a key, and this does not bear its signature.", seat=seat
        )
    text = statement(header, signed, has_marks=signing.has_marks)
    if text is None or not is_strictly_signed(key.public_key, signed.signature, text):
        raise Refusal("GEN-32", "The key of seat {seat} did not sign this.", seat=seat)
    if header.HasField("revealed"):
        if signed.seq != signing.closed_seq:
            raise Refusal("GEN-34", "A first link must be signed over the final seats.")
    elif signed.seq < key.signed_seq:
        message = "Seat {seat} signed this before its entry {signed_seq}, so it is spent."
        raise Refusal("GEN-33", message, seat=seat, signed_seq=key.signed_seq)
    elif signed.seq < signing.awaited_seq:
        opened = _open_decision(last, seat)
        if not (header.HasField("played") and 0 < opened <= signed.seq):
            raise _lapsed(seat, signed)
    back = last.seq - signed.seq
    if back >= REACH:
        raise _lapsed(seat, signed)
    end = len(signing.hashes) - back * HASH_BYTES
    if back < 0 or end <= 0 or signing.hashes[end - HASH_BYTES : end] != signed.hash:
        message = "Seat {seat} signed this after an entry {seq} of another history."
        raise Refusal("GEN-32", message, seat=seat, seq=signed.seq)


def check_outcome(signing: Signing, last: log.Header, header: log.Header, body: log.Body) -> None:
    """What can be told only once a signed move has been played."""
    key, seat = acting_key(signing, header), header.actor.seat
    if key is None or not header.HasField("played"):
        return
    is_late = body.signed.seq < signing.awaited_seq
    if is_late and _open_decision(header, seat) == _open_decision(last, seat):
        raise _lapsed(seat, body.signed)
    is_due = spends_link(signing, last, header) if signing.has_marks else key.links_left
    if not takes_draws(body):
        if header.link and not signing.has_marks:
            raise Refusal(
                "GEN-36", "It uses up a link of seat {seat}, but draws nothing.", seat=seat
            )
    elif is_due and not header.link:
        raise Refusal(
            LINK_NEEDED, "This move draws, so it needs the next link of seat {seat}.", seat=seat
        )


def takes_draws(body: log.Body) -> bool:
    return any(not draw.scripted for draw in body.draws)


def _open_decision(header: log.Header, seat: int) -> int:
    return next((decision.decision_id for decision in header.awaited if decision.seat == seat), 0)


def _lapsed(seat: int, signed: log.Signed) -> Refusal:
    message = "Too late: seat {seat} signed this after entry {seq}, and play has moved on."
    return Refusal("GEN-33", message, seat=seat, seq=signed.seq)
