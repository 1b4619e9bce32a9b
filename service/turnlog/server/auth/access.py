"""The groups of roles, what a caller may touch, and whose view it gets."""

import re

from turnlog.engine import SPECTATOR, Refusal, enum_name, quoted, require
from turnlog.failures import Failure, no_match
from turnlog.match.model.seating import has_player
from turnlog.match.model.state import MatchState
from turnlog.match.sight import REFEREE
from turnlog.server.auth.tokens import Caller, invalid_token
from turnlog.store.namespaces import EVERY, tag_in
from turnlog.v1.admin_service_pb2 import (
    ROLE_ADMIN,
    ROLE_AUDITOR,
    ROLE_INVITATION,
    ROLE_SEAT,
    ROLE_SERVICE,
    ROLE_SPECTATOR,
    ROLE_SUPPORT,
    Role,
)
from turnlog.v1.errors_pb2 import ERROR_REASON_FORBIDDEN
from turnlog.v1.log_pb2 import MATCH_STATUS_LOBBY

Roles = frozenset[Role.ValueType]

ADMINS = frozenset({ROLE_ADMIN})
SERVICES = ADMINS | {ROLE_SERVICE}
AUDITORS = ADMINS | {ROLE_AUDITOR, ROLE_SUPPORT}
STEWARDS = SERVICES | {ROLE_SUPPORT}
STAFF = SERVICES | AUDITORS
PLAYERS = SERVICES | {ROLE_SEAT}
ANYONE = STAFF | {ROLE_SEAT, ROLE_SPECTATOR}
ANYONE_OR_INVITED = ANYONE | {ROLE_INVITATION}
JOINERS = SERVICES | {ROLE_INVITATION}

_MATCH_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_NAMESPACE = re.compile(r"[a-z0-9_.-]{1,63}")


def forbidden(message: str) -> Failure:
    return Failure(ERROR_REASON_FORBIDDEN, message)


def require_role(caller: Caller, roles: Roles, rpc: str) -> None:
    if caller.role not in roles:
        raise forbidden(f"A token with the role {enum_name(Role, caller.role)} cannot call {rpc}.")


def require_match_id(match_id: str) -> None:
    if not _MATCH_ID.fullmatch(match_id):
        require(match_id, "match_id", "is required")
        raise no_match(match_id)


def require_namespace(name: str) -> None:
    rule = 'is not 1 to 63 lower-case letters, digits, "_", "." or "-"'
    require(_NAMESPACE.fullmatch(name), "namespace", f"{quoted(name)} {rule}")


def require_match(caller: Caller, match_id: str) -> None:
    if caller.match_id and match_id and caller.match_id != match_id:
        raise forbidden("The token is for another match.")
    require_match_id(match_id)
    if caller.tag is not None and caller.tag != tag_in(match_id):
        raise no_match(match_id)  # Before any read, so not even the time taken tells of it.


def namespace_for(caller: Caller, named: str, usual: str = EVERY) -> str:
    """The namespace that a request is for. `usual` is for a caller of all that names none."""
    if named not in ("", EVERY):
        require_namespace(named)
    if caller.namespace == EVERY:
        return named or usual
    if named not in ("", caller.namespace):
        raise forbidden(f"The token is only for the namespace {caller.namespace}.")
    return caller.namespace


def own_seat(caller: Caller, head: MatchState) -> int:
    """The seat that the token's player has now, or 0 for a token that is not a seat's."""
    if caller.role != ROLE_SEAT:
        return 0
    for seat in head.seats:
        is_theirs = seat.player_seq == caller.player_seq and seat.return_seq == caller.return_seq
        if is_theirs and has_player(seat):
            return seat.seat
    raise invalid_token(f"The token's player has left seat {caller.seat}, or was removed from it.")


def require_seated(caller: Caller, head: MatchState) -> None:
    """Refuse a token whose hold on the match has ended."""
    own_seat(caller, head)
    if caller.role == ROLE_INVITATION and head.header.status != MATCH_STATUS_LOBBY:
        raise Refusal("GEN-24", "The lobby that this invitation is for has closed.")


def require_undelayed(caller: Caller) -> None:
    if caller.delay:
        raise forbidden("The tree grows with every move, so a token with a delay cannot read it.")


def named_seat(caller: Caller, head: MatchState, seat: int) -> int:
    """The seat that a request is for, or 0 if it names none."""
    if caller.role in STAFF:
        return seat
    own = own_seat(caller, head)
    if seat and seat != own:
        whom = f"seat {own}" if own else "a spectator"
        raise forbidden(f"The token is for {whom}, not for seat {seat}.")
    return own


def require_named(caller: Caller, seat: int, player_id: str = "") -> None:
    require(seat or caller.seat or player_id, "seat", "is required. Seats are numbered from 1.")
    require_one_name(seat, player_id)


def require_one_name(seat: int, player_id: str) -> None:
    require(not (seat and player_id), "player_id", "cannot be set together with a seat")


def require_player_found(seat: int, player_id: str) -> int:
    require(seat, "player_id", f"{quoted(player_id)} has no seat in this match")
    return seat


def viewer_for(caller: Caller, head: MatchState, seat: int, referee: bool) -> int:
    require(not (seat and referee), "referee", "cannot be set together with a seat")
    if referee:
        if caller.role not in AUDITORS and not head.is_over:
            raise forbidden("Until the match is over, only auditors may see everything.")
        return REFEREE
    if seat := named_seat(caller, head, seat):
        head.require_seat(seat)
    return seat or SPECTATOR
