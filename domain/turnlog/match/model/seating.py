"""Who holds each seat. It follows from the public headers alone."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from turnlog.engine.table import copy_of
from turnlog.v1 import log_pb2 as log
from turnlog.v1.match_pb2 import (
    SEAT_STATUS_BOT,
    SEAT_STATUS_OPEN,
    SEAT_STATUS_PLAYER,
    SEAT_STATUS_RESERVED,
    SEAT_STATUS_VACATED,
    Seat,
)

T = TypeVar("T")

Seats = tuple[Seat, ...]

_OF_ONE_SEAT = frozenset(
    {"joined", "reserved", "left", "bot_seated", "resigned", "reclaimed", "proposed"}
    | {"enrolled", "revealed", "rekeyed", "vacation", "forced_moves_set"}
)


def seats_after(seats: Seats, header: log.Header) -> Seats:
    change = header.WhichOneof("change")
    if change == "created":
        return _first_seats(header.created)
    if change == "started" and header.started.dropped_seats:
        return taken_seats(seats)
    if change == "reopened":
        return tuple(map(_without_key, seats))
    if change not in _OF_ONE_SEAT:
        if change == "seats_closed" or (change == "aborted" and header.aborted.withheld_seats):
            return tuple(_owing_link(seat, owes=change == "seats_closed") for seat in seats)
        return seats
    if header.resigned.with_seats:
        return tuple(_after_joint_forfeit(seat, header) for seat in seats)
    number = getattr(header, change).seat
    seat = copy_of(seats[number - 1])
    if change == "proposed":
        seat.proposals += 1
    elif change == "vacation":
        seat.requests += header.vacation.away
    elif change == "forced_moves_set":
        seat.forced_moves = header.forced_moves_set.enabled
        seat.requests += seat.forced_moves
    elif change == "revealed":
        seat.owes_link = False
    elif change in ("enrolled", "rekeyed"):
        seat.public_key = header.enrolled.enrolment.public_key or header.rekeyed.public_key
        seat.needs_key = seat.missed_start = seat.forced_moves = False
    elif change == "reclaimed":
        seat.return_seq = seat.return_seq if seat.timed_out else header.seq
        seat.status, seat.bot, seat.timed_out = SEAT_STATUS_PLAYER, log.BOT_UNSPECIFIED, False
        seat.reclaims += 1
    else:
        _change_holder(seat, change, header)
    return (*seats[: number - 1], seat, *seats[number:])


def _owing_link(seat: Seat, *, owes: bool) -> Seat:
    seat = copy_of(seat)
    seat.owes_link = owes and bool(seat.public_key)
    return seat


def _without_key(seat: Seat) -> Seat:
    seat = copy_of(seat)
    seat.needs_key, seat.missed_start = bool(seat.public_key), seat.owes_link
    seat.public_key, seat.owes_link = b"", False
    return seat


def _first_seats(created: log.Created) -> Seats:
    together = {
        seat: -index
        for index, group in enumerate(created.joint_forfeits, start=1)
        for seat in (group.seat, *group.with_seats)
    }
    return tuple(
        Seat(
            seat=number,
            status=SEAT_STATUS_OPEN,
            resigned=number in created.resigned_seats,
            joint_forfeit_seq=together.get(number, 0),
        )
        for number in range(1, created.seats + 1)
    )


def _change_holder(seat: Seat, change: str, header: log.Header) -> None:
    in_lobby = header.status == log.MATCH_STATUS_LOBBY
    if in_lobby:
        seat.status, seat.bot = SEAT_STATUS_OPEN, log.BOT_UNSPECIFIED
        seat.player_seq, seat.entropy = 0, header.joined.entropy
        seat.public_key = header.joined.enrolment.public_key
        seat.needs_key = seat.missed_start = seat.forced_moves = False
        seat.requests = 0
    if change in ("joined", "reserved"):
        seat.status = SEAT_STATUS_PLAYER if change == "joined" else SEAT_STATUS_RESERVED
        seat.player_seq = header.seq
    elif bot := header.bot_seated.bot or header.left.bot:
        seat.status, seat.bot = SEAT_STATUS_BOT, bot
    elif change == "left" and not in_lobby:
        seat.status = SEAT_STATUS_VACATED
    seat.timed_out = change == "bot_seated" and header.actor.kind == log.ACTOR_KIND_CLOCK
    seat.resigned |= bool(resigner(header))


def _after_joint_forfeit(seat: Seat, header: log.Header) -> Seat:
    if seat.seat in (header.resigned.seat, *header.resigned.with_seats):
        seat = copy_of(seat)
        seat.resigned, seat.joint_forfeit_seq = True, header.seq
    return seat


def resigner(header: log.Header) -> int:
    """The seat that gave up in this entry, or 0. `resigned.with_seats` may have gone with it."""
    return header.resigned.seat or (header.left.seat if header.left.resigned else 0)


def joint_forfeits(seats: Seats) -> list[list[int]]:
    """The groups of seats that forfeited together."""
    groups: dict[int, list[int]] = {}
    for seat in seats:
        if seat.joint_forfeit_seq:
            groups.setdefault(seat.joint_forfeit_seq, []).append(seat.seat)
    return list(groups.values())


def has_player(seat: Seat) -> bool:
    """Whether its player is at the table, or has only run out of time."""
    return seat.status == SEAT_STATUS_PLAYER or seat.timed_out


def seat_results(seats: Iterable[Seat]) -> list[log.SeatResult]:
    """For the seats of a match in which play began."""
    return [
        log.SeatResult(
            seat=seat.seat,
            began=log.HOLDER_PLAYER if seat.player_seq else log.HOLDER_BOT,
            finished=log.HOLDER_BOT if seat.bot else log.HOLDER_PLAYER,
            bot_played=bool(seat.bot or seat.reclaims),
        )
        for seat in seats
    ]


def empty_seats(seats: Seats) -> list[int]:
    return [seat.seat for seat in seats if seat.status in (SEAT_STATUS_OPEN, SEAT_STATUS_RESERVED)]


def taken_seats(seats: Seats) -> Seats:
    """The seats that are not empty, numbered from 1."""
    empty = empty_seats(seats)
    taken = tuple(copy_of(seat) for seat in seats if seat.seat not in empty)
    for number, seat in enumerate(taken, start=1):
        seat.seat = number
    return taken


def renumbered(seat: int, dropped: Sequence[int]) -> int:
    """What a lobby's seat is called once some are dropped. 0 if it is one of them."""
    return 0 if seat in dropped else seat - sum(other < seat for other in dropped)


def as_in_lobby(items: Iterable[T], dropped: Sequence[int], blank: T) -> list[T]:
    """An item for each seat that stayed, with `blank` put back for each that was dropped."""
    spread = list(items)
    for seat in dropped:
        spread.insert(seat - 1, blank)
    return spread
