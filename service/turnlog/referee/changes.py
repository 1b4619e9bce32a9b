"""The changes that calls other than Submit ask of a match."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import urandom

from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import Message

from turnlog.engine import Refusal
from turnlog.engine.chance import SEED_BYTES
from turnlog.engine.game import AnyGame
from turnlog.engine.table import copy_of
from turnlog.match.aggregate import Match
from turnlog.match.model.actions import CLOCK, OPERATOR, SEAT, Action
from turnlog.match.model.callers import STAFF_ROLES, Sender
from turnlog.match.model.entry import SALT_BYTES
from turnlog.match.model.erasable import TextKind
from turnlog.match.model.seating import empty_seats, renumbered
from turnlog.match.rules.clocks import may_reopen
from turnlog.match.rules.lobby import host_gone_at, is_host
from turnlog.match.rules.preconditions import require_may_end_pause
from turnlog.match.rules.restoring import is_paused_by_restore
from turnlog.match.signed.signing import has_keys
from turnlog.referee.unit_of_work import Change, Repeated, UnitOfWork
from turnlog.v1 import log_pb2 as log
from turnlog.v1.match_pb2 import SEAT_STATUS_OPEN, SEAT_STATUS_PLAYER, SEAT_STATUS_RESERVED


@dataclass(frozen=True)
class NewMatch:
    game: AnyGame
    config: log.Created
    opening: log.Opening
    player_ids: Sequence[str]
    bots: Mapping[int, log.Bot.ValueType]
    labels: Sequence[str]
    start: bool
    reserve_only: bool = False

    def __call__(self, work: UnitOfWork) -> None:
        if work.exists:
            raise Repeated
        config = copy_of(self.config)
        config.label_digests.extend(work.digest_of(TextKind.LABEL, text) for text in self.labels)
        match = Match.create(
            self.game,
            work.match_id,
            config,
            seed=urandom(SEED_BYTES),
            time=work.time,
            salt=urandom(SALT_BYTES),
            opening=self.opening,
            caller_role=work.sender.role,
        )
        work.begin(match)
        for seat, player_id in enumerate(self.player_ids, start=1):
            if player_id:
                (reserve(seat, player_id) if self.reserve_only else join(player_id, seat))(work)
        for seat, bot in sorted(self.bots.items()):
            by_operator(log.BotSeated(seat=seat, bot=bot))(work)
        if self.start:
            by_operator(log.Started())(work)


def by_operator(change: Message, note: str = "") -> Change:
    def run(work: UnitOfWork) -> None:
        digest = work.digest_of(TextKind.NOTE, note) if note else b""
        work.append(Action(OPERATOR, change, getattr(change, "seat", 0), note_digest=digest))

    return run


def join(
    player_id: str, wanted: int = 0, entropy: bytes = b"", enrolment: log.Enrolment | None = None
) -> Change:
    def run(work: UnitOfWork) -> None:
        seat = _seat_for(work, player_id, wanted)
        digest = work.digest_of(TextKind.PLAYER_ID, player_id)
        joined = log.Joined(seat=seat, player_digest=digest, entropy=entropy, enrolment=enrolment)
        work.append(Action(SEAT, joined, seat))

    return run


def _seat_for(work: UnitOfWork, player_id: str, wanted: int) -> int:
    """The part of GEN-8 that depends on who the player is, which the log does not know."""
    head = work.head
    if wanted:
        head.require_seat(wanted)
    if head.header.status != log.MATCH_STATUS_LOBBY:
        return wanted or 1  # The engine refuses it, with the right rule.
    own = work.seat_of(player_id)
    if own and head.seats[own - 1].status == SEAT_STATUS_PLAYER:
        raise Refusal("GEN-8", "That player is already in seat {own}.", own=own)
    if own and wanted not in (0, own):
        raise Refusal("GEN-8", "That player is invited to seat {own}.", own=own)
    if wanted and not own and head.seats[wanted - 1].status == SEAT_STATUS_RESERVED:
        raise Refusal("GEN-8", "Seat {wanted} is reserved for another player.", wanted=wanted)
    first_open = next((seat.seat for seat in head.seats if seat.status == SEAT_STATUS_OPEN), 0)
    if not (seat := own or wanted or first_open):
        raise Refusal("GEN-8", "Every seat is taken or reserved.")
    return seat


def reserve(seat: int, player_id: str) -> Change:
    def run(work: UnitOfWork) -> None:
        if (own := work.seat_of(player_id)) not in (0, seat):
            raise Refusal("GEN-8", "That player already has seat {own}.", own=own)
        digest = work.digest_of(TextKind.PLAYER_ID, player_id)
        work.append(Action(OPERATOR, log.Reserved(seat=seat, player_digest=digest), seat))

    return run


SeatOf = Callable[[UnitOfWork], int]
"""Finds the caller's seat, or raises. It is no guard, since a retry must be answered even after
the request that it repeats has ended the caller's token."""


def by_seat(
    seat_of: SeatOf,
    change: log.Left
    | log.Proposed
    | log.Answered
    | log.Enrolled
    | log.Vacation
    | log.ForcedMovesSet,
    signed: log.Signed | None = None,
) -> Change:
    def run(work: UnitOfWork) -> None:
        own = copy_of(change)
        own.seat = seat_of(work)
        work.append(Action(SEAT, own, own.seat, signed=signed))

    return run


def give_time(seat_of: SeatOf, time: Duration, note: str) -> Change:
    def run(work: UnitOfWork) -> None:
        by_operator(log.TimeGiven(seat=seat_of(work), time=time), note)(work)

    return run


def leave(seat_of: SeatOf, signed: log.Signed | None, *, during_play: bool) -> Change:
    def run(work: UnitOfWork) -> None:
        if work.head.state is not None and not (during_play or work.head.is_over):
            message = "The match has started, so you are still in it. To leave, set during_play."
            raise Refusal("GEN-10", message)
        by_seat(seat_of, log.Left(), signed)(work)

    return run


def seat_bot(seat: int, bot: log.Bot.ValueType) -> Change:
    def run(work: UnitOfWork) -> None:
        work.head.require_seat(seat)
        in_lobby = work.head.header.status == log.MATCH_STATUS_LOBBY
        if in_lobby and work.head.seats[seat - 1].status == SEAT_STATUS_PLAYER:
            raise Refusal("GEN-8", "Seat {seat} is taken. Remove its player first.", seat=seat)
        by_operator(log.BotSeated(seat=seat, bot=bot))(work)

    return run


def remove(seat: int) -> Change:
    """Removing a player for whom the start is waiting reopens the lobby (GEN-44)."""

    def run(work: UnitOfWork) -> None:
        work.head.require_seat(seat)
        if work.head.seats[seat - 1].owes_link and may_reopen(work.head):
            by_operator(log.Reopened())(work)
        by_operator(log.Left(seat=seat))(work)

    return run


def pause(note: str) -> Change:
    def run(work: UnitOfWork) -> None:
        by_operator(log.Paused(by_staff=work.sender.role in STAFF_ROLES), note)(work)

    return run


def ending_a_pause(change: log.Resumed | log.Aborted, note: str = "") -> Change:
    """Checked here for every match, since the rules before version 3 do not check it."""

    def run(work: UnitOfWork) -> None:
        require_may_end_pause(work.head, work.sender.role)
        is_restored = isinstance(change, log.Resumed) and is_paused_by_restore(work.head)
        by_operator(log.Resumed(after_restore=True) if is_restored else change, note)(work)

    return run


def start(seat_of: SeatOf, signed: log.Signed | None, *, drop_open_seats: bool) -> Change:
    """If a player starts in place of a host who is gone, the entry names the operator."""

    def run(work: UnitOfWork) -> None:
        seat = asker = seat_of(work)
        gone_at = host_gone_at(work.head)
        if seat and not is_host(work.head, seat) and gone_at is not None and gone_at <= work.time:
            seat, work.sender = 0, Sender(work.sender.role)
        for absent in work.head.seats if drop_open_seats else ():
            if absent.missed_start and absent.seat != asker:
                by_operator(log.Left(seat=absent.seat))(work)
        dropped = empty_seats(work.head.seats) if drop_open_seats else []
        if has_keys(work.head.signing):
            if work.head.state is not None and not work.head.is_over:
                raise Refusal("GEN-9", "The match has already started.")
            change: Message = log.SeatsClosed(seat=seat, dropped_seats=dropped)
        else:
            seat = renumbered(seat, dropped)
            change = log.Started(seat=seat, dropped_seats=dropped)
        work.append(
            Action(SEAT if seat else OPERATOR, change, seat, signed=signed if seat else None)
        )

    return run


def reveal(seat_of: SeatOf, signed: log.Signed | None, link: bytes) -> Change:
    """The last first link starts the match, in the same commit (GEN-34)."""

    def run(work: UnitOfWork) -> None:
        seat = seat_of(work)
        work.append(Action(SEAT, log.Revealed(seat=seat), seat, signed=signed, link=link))
        if not any(other.owes_link for other in work.head.seats):
            work.append(Action(CLOCK, log.Started(dropped_seats=empty_seats(work.head.seats))))

    return run


def reclaim(seat_of: SeatOf, signed: log.Signed | None, *, by_service: bool) -> Change:
    """The entry names the operator only if the player could not have come back alone."""

    def run(work: UnitOfWork) -> None:
        seat = seat_of(work)
        try:
            work.append(Action(SEAT, log.Reclaimed(seat=seat), seat, signed=signed))
        except Refusal as refusal:
            if not by_service or (signed is not None and refusal.rule != "GEN-26"):
                raise
            by_operator(log.Reclaimed(seat=seat))(work)

    return run
