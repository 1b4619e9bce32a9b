"""What an entry means that each player should be told. It follows from public headers alone."""

from collections.abc import Iterator, Sequence
from hashlib import sha256

from turnlog.match.model.actions import CLOCK, SEAT
from turnlog.match.model.entry import Entry
from turnlog.v1 import audit_service_pb2 as pb
from turnlog.v1 import log_pb2 as log
from turnlog.v1.match_pb2 import Seat


def notices_of(
    entry: Entry, before: log.Header, player_ids: Sequence[str], seats: Sequence[Seat]
) -> Iterator[pb.Notice]:
    """`before` is the header of the entry before. `seats` are as they are now."""
    header = entry.header
    for seat, player_id in enumerate(player_ids, start=1):
        decision = _players_decision(header, seat, seats)
        for kind in _kinds(header, before, seat, seats) if player_id else ():
            notice = pb.Notice(kind=kind, match_id=header.match_id, seat=seat, player_id=player_id)
            notice.notice_id = sha256(entry.hash + f"{seat} {kind}".encode()).hexdigest()[:32]
            if kind == pb.NOTICE_KIND_YOUR_TURN and decision is not None:
                deadline = max(decision.deadline, decision.idle_deadline, key=lambda at: at.seconds)
                if deadline.seconds:
                    notice.deadline.CopyFrom(deadline)
            yield notice


def _kinds(
    header: log.Header, before: log.Header, seat: int, seats: Sequence[Seat]
) -> Iterator[pb.NoticeKind.ValueType]:
    was_asked = _players_decision(before, seat, seats)
    is_named = header.actor.seat == seat or seat in header.resigned.with_seats
    ran_out = is_named and header.actor.kind == CLOCK and not header.HasField("started")
    if ran_out and (was_asked is not None or not header.HasField("played")):
        yield pb.NOTICE_KIND_TIMED_OUT
    if header.HasField("result"):
        yield pb.NOTICE_KIND_MATCH_OVER
    if header.status != log.MATCH_STATUS_RUNNING:
        return
    is_at_the_table = is_named and header.actor.kind == SEAT
    is_news = was_asked is None or ran_out
    if _players_decision(header, seat, seats) is not None and is_news and not is_at_the_table:
        yield pb.NOTICE_KIND_YOUR_TURN
    if seat in header.offered_seats and seat not in before.offered_seats:
        yield pb.NOTICE_KIND_OFFER
    if header.HasField("proposed") and seat in header.proposal.awaited_seats:
        yield pb.NOTICE_KIND_PROPOSAL


def _players_decision(header: log.Header, seat: int, seats: Sequence[Seat]) -> log.Decision | None:
    """The seat's open decision, unless a pause, a bot, the clock or the referee has it."""
    decision = next((each for each in header.awaited if each.seat == seat), None)
    if decision is None or header.status != log.MATCH_STATUS_RUNNING:
        return None
    has_deadline = decision.HasField("deadline") or decision.HasField("idle_deadline")
    is_bots = not has_deadline and (bool(header.clocks) or bool(seats[seat - 1].bot))
    return None if is_bots or decision.forced or decision.timed_out else decision
