"""Bearer tokens: JWTs, signed with a key that all nodes share."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import cast

import jwt

from turnlog.engine import Refusal, enum_name
from turnlog.match.model.callers import Sender
from turnlog.match.model.times import DAY, SECOND
from turnlog.referee.failure import Failure
from turnlog.v1.admin_service_pb2 import ROLE_INVITATION, Role
from turnlog.v1.errors_pb2 import ERROR_REASON_TOKEN_INVALID
from turnlog.v1.log_pb2 import CallerRole

AUDIENCE = "turnlog"
ALGORITHM = "HS256"
DEFAULT_TTL = 30 * DAY


def invalid_token(message: str) -> Failure:
    return Failure(ERROR_REASON_TOKEN_INVALID, message)


@dataclass(frozen=True, slots=True)
class Caller:
    role: Role.ValueType
    subject: str
    token_id: str
    expires: int
    match_id: str = ""
    seat: int = 0
    """Its number when the token was issued. `access.own_seat` gives the present one."""
    player_seq: int = 0
    """The entry that seated the token's player. When another takes its place, the token is dead."""
    delay: int = 0
    return_seq: int = 0
    """The seat's, when the token was issued. A player who left needs a new token to return."""
    invited_seat: int = 0
    invited_player: str = ""
    name: str = field(init=False, compare=False)
    """Who the caller is, for request ids, limits and logs."""
    sender: Sender = field(init=False, compare=False)
    """Who the caller is, for the entries that it causes."""

    def __post_init__(self) -> None:
        role = cast("CallerRole.ValueType", self.role)
        object.__setattr__(self, "name", f"{enum_name(Role, self.role)}:{self.subject}")
        object.__setattr__(self, "sender", Sender(role, self.subject))

    @property
    def account(self) -> tuple[int, str, int]:
        """Whom its work is charged to. A seat has one account, however many tokens it has."""
        return self.role, self.match_id if self.seat else self.subject, self.player_seq or self.seat


def expiry(now: int, ttl: int) -> int:
    """Rounded up, since a token holds whole seconds."""
    return -(-(now + ttl) // SECOND) * SECOND


def new_token_id() -> str:
    return secrets.token_hex(12)


class Tokens:
    def __init__(self, key: bytes, now: Callable[[], int]) -> None:
        self._key = key
        self._now = now
        self.revoked: set[str] = set()
        # Checking a signature costs more than judging a command, so it is done once a token.
        self._decoded = lru_cache(maxsize=50_000)(self._decode)

    def issue(self, caller: Caller) -> str:
        claims = {
            "aud": AUDIENCE,
            "sub": caller.subject,
            "jti": caller.token_id,
            "exp": caller.expires // SECOND,
            "role": enum_name(Role, caller.role),
            "match": caller.match_id,
            "seat": caller.seat,
            "player_seq": caller.player_seq,
            "delay_ms": caller.delay,
            "return_seq": caller.return_seq,
            "invited_seat": caller.invited_seat,
            "invited_player": caller.invited_player,
        }
        return jwt.encode({k: v for k, v in claims.items() if v}, self._key, ALGORITHM)

    def caller(self, authorization: str) -> Caller:
        """Who sent this value of the `authorization` header."""
        caller = self._decoded(authorization)
        self.require_live(caller)
        return caller

    def require_live(self, caller: Caller) -> None:
        if caller.expires <= self._now():
            if caller.role == ROLE_INVITATION:
                raise Refusal("GEN-24", "The invitation has expired.")
            raise invalid_token("The token has expired.")
        if caller.token_id in self.revoked:
            raise invalid_token("The token has been revoked.")

    def _decode(self, authorization: str) -> Caller:
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() != "bearer" or not token.strip():
            raise invalid_token(
                "Send a token in the metadata, as `authorization: Bearer TOKEN`. "
                "The first one is admin.token, in the server's data folder."
            )
        try:
            claims = jwt.decode(
                token.strip(), self._key, [ALGORITHM], {"verify_exp": False}, audience=AUDIENCE
            )
            return Caller(
                Role.Value(f"ROLE_{claims['role'].upper()}"),
                claims["sub"],
                claims["jti"],
                claims["exp"] * SECOND,
                claims.get("match", ""),
                claims.get("seat", 0),
                claims.get("player_seq", 0),
                claims.get("delay_ms", 0),
                claims.get("return_seq", 0),
                claims.get("invited_seat", 0),
                claims.get("invited_player", ""),
            )
        except (jwt.InvalidTokenError, KeyError, ValueError):
            raise invalid_token("The token is damaged, or was not issued by this server.") from None
