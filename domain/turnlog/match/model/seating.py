"""Who holds each seat. It follows from the public headers alone."""

from turnlog.engine.table import copy_of
from turnlog.v1.log_pb2 import MATCH_STATUS_LOBBY, Header
from turnlog.v1.match_pb2 import (
    SEAT_STATUS_BOT,
    SEAT_STATUS_OPEN,
    SEAT_STATUS_PLAYER,
    SEAT_STATUS_RESERVED,
    SEAT_STATUS_VACATED,
    Seat,
)

Seats = tuple[Seat, ...]

_SEAT_CHANGES = frozenset({"joined", "reserved", "left", "bot_seated", "resigned"})


def seats_after(seats: Seats, header: Header) -> Seats:
    change = header.WhichOneof("change")
    if change == "created":
        created = header.created
        return tuple(
            Seat(seat=number, status=SEAT_STATUS_OPEN, resigned=number in created.resigned_seats)
            for number in range(1, created.seats + 1)
        )
    if change not in _SEAT_CHANGES:
        return seats
    if header.resigned.with_seats:
        return tuple(_after_joint_forfeit(seat, header) for seat in seats)
    number = getattr(header, change).seat
    seat = copy_of(seats[number - 1])
    in_lobby = header.status == MATCH_STATUS_LOBBY
    if in_lobby:
        seat = Seat(seat=number, status=SEAT_STATUS_OPEN, resigned=seat.resigned)
    if change in ("joined", "reserved"):
        seat.status = SEAT_STATUS_PLAYER if change == "joined" else SEAT_STATUS_RESERVED
        seat.player_seq = header.seq
        seat.entropy = header.joined.entropy
    elif bot := header.bot_seated.bot or header.left.bot:
        seat.status, seat.bot = SEAT_STATUS_BOT, bot
    elif change == "left" and not in_lobby:
        seat.status = SEAT_STATUS_VACATED
    seat.resigned |= bool(resigner(header))
    return (*seats[: number - 1], seat, *seats[number:])


def _after_joint_forfeit(seat: Seat, header: Header) -> Seat:
    if seat.seat in (header.resigned.seat, *header.resigned.with_seats):
        seat = copy_of(seat)
        seat.resigned, seat.joint_forfeit_seq = True, header.seq
    return seat


def resigner(header: Header) -> int:
    """The seat that gave up in this entry, or 0. `resigned.with_seats` may have gone with it."""
    return header.resigned.seat or (header.left.seat if header.left.resigned else 0)
