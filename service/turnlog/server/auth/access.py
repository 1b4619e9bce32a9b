"""The groups of roles, what a caller may touch, and whose view it gets."""

from turnlog.engine import SPECTATOR, enum_name, require
from turnlog.match.model.state import MatchState
from turnlog.match.views import REFEREE
from turnlog.referee.failure import Failure
from turnlog.server.auth.tokens import Caller, invalid_token
from turnlog.server.checks import require_match_id
from turnlog.v1.admin_service_pb2 import (
    ROLE_ADMIN,
    ROLE_AUDITOR,
    ROLE_SEAT,
    ROLE_SERVICE,
    ROLE_SPECTATOR,
    Role,
)
from turnlog.v1.errors_pb2 import ERROR_REASON_FORBIDDEN
from turnlog.v1.match_pb2 import SEAT_STATUS_PLAYER

Roles = frozenset[Role.ValueType]

ADMINS = frozenset({ROLE_ADMIN})
SERVICES = ADMINS | {ROLE_SERVICE}
AUDITORS = ADMINS | {ROLE_AUDITOR}
STAFF = SERVICES | AUDITORS
PLAYERS = SERVICES | {ROLE_SEAT}
ANYONE = STAFF | {ROLE_SEAT, ROLE_SPECTATOR}


def forbidden(message: str) -> Failure:
    return Failure(ERROR_REASON_FORBIDDEN, message)


def require_role(caller: Caller, roles: Roles, rpc: str) -> None:
    if caller.role not in roles:
        raise forbidden(f"A token with the role {enum_name(Role, caller.role)} cannot call {rpc}.")


def require_match(caller: Caller, match_id: str) -> None:
    if caller.match_id and match_id and caller.match_id != match_id:
        raise forbidden("The token is for another match.")
    require_match_id(match_id)


def require_seated(caller: Caller, head: MatchState) -> None:
    if caller.role == ROLE_SEAT:
        seat = head.seats[caller.seat - 1]
        if seat.status != SEAT_STATUS_PLAYER or seat.player_seq != caller.player_seq:
            raise invalid_token(f"The token's player has left seat {caller.seat}.")


def require_undelayed(caller: Caller) -> None:
    if caller.delay:
        raise forbidden("The tree grows with every move, so a token with a delay cannot read it.")


def named_seat(caller: Caller, seat: int) -> int:
    """The seat that a request is for, or 0 if it names none."""
    if caller.role in STAFF:
        return seat
    if seat and seat != caller.seat:
        own = f"seat {caller.seat}" if caller.seat else "a spectator"
        raise forbidden(f"The token is for {own}, not for seat {seat}.")
    return caller.seat


def acting_seat(caller: Caller, seat: int) -> int:
    seat = named_seat(caller, seat)
    require(seat, "seat", "is required. Seats are numbered from 1.")
    return seat


def viewer_for(caller: Caller, head: MatchState, seat: int, referee: bool) -> int:
    require(not (seat and referee), "referee", "cannot be set together with a seat")
    if referee:
        if caller.role not in AUDITORS and not head.is_over:
            raise forbidden("Until the match is over, only auditors may see everything.")
        return REFEREE
    if seat := named_seat(caller, seat):
        head.require_seat(seat)
    return seat or SPECTATOR
