"""Bearer tokens: JWTs, signed with a key that all nodes share."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import sha256
from typing import cast

import jwt

from turnlog.engine import Refusal, enum_name
from turnlog.failures import Failure
from turnlog.match.model.callers import Sender
from turnlog.match.model.times import DAY, LONGEST, SECOND
from turnlog.server.auth.token_keys import FIRST, TokenKeys
from turnlog.store.namespaces import DEFAULT, EVERY, tag_for
from turnlog.v1.admin_service_pb2 import NAMESPACE_STATE_DISABLED, ROLE_ADMIN, ROLE_INVITATION, Role
from turnlog.v1.errors_pb2 import (
    ERROR_REASON_FORBIDDEN,
    ERROR_REASON_STORE_UNAVAILABLE,
    ERROR_REASON_TOKEN_INVALID,
)
from turnlog.v1.log_pb2 import CallerRole

AUDIENCE = "turnlog"
BOUND_AUDIENCE = "turnlog/namespace"
"""Of a token that names its namespace. A node that knows no namespaces refuses it."""
ALGORITHM = "HS256"
DEFAULT_TTL = 30 * DAY
RENEWABLE_TTL = LONGEST
RANDOM_DIGITS, MARK_DIGITS = 16, 8


def invalid_token(message: str) -> Failure:
    return Failure(ERROR_REASON_TOKEN_INVALID, message)


def usual_namespace(role: Role.ValueType) -> str:
    """That of a token which names none."""
    return EVERY if role == ROLE_ADMIN else DEFAULT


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
    namespace: str = ""
    """A name, or EVERY. Empty is replaced by the role's usual one."""
    key_id: int = FIRST
    """Of the key that signed the token."""
    is_renewable: bool = False
    """True for an invited player's, since no service would know where to send a new one."""
    restore_id: str = ""
    """Of the latest restore when a staff token was issued."""
    tag: str | None = field(init=False, compare=False)
    """That of the matches which it may know of, or None for all."""
    name: str = field(init=False, compare=False)
    """Who the caller is, for request ids, limits and logs."""
    sender: Sender = field(init=False, compare=False)
    """Who the caller is, for the entries that it causes."""

    def __post_init__(self) -> None:
        role = cast("CallerRole.ValueType", self.role)
        object.__setattr__(self, "namespace", self.namespace or usual_namespace(self.role))
        object.__setattr__(self, "tag", tag_for(self.namespace))
        place = f"{self.namespace}/" if self.tag else ""
        object.__setattr__(self, "name", f"{place}{enum_name(Role, self.role)}:{self.subject}")
        object.__setattr__(self, "sender", Sender(role, self.subject))

    @property
    def account(self) -> tuple[int, str, int]:
        """Whom its work is charged to. A seat has one account, however many tokens it has."""
        return self.role, self.match_id if self.seat else self.name, self.player_seq or self.seat


def expiry(now: int, ttl: int) -> int:
    """Rounded up, since a token holds whole seconds."""
    return -(-(now + ttl) // SECOND) * SECOND


def new_token_id() -> str:
    return secrets.token_hex(12)


def token_id_from(issuer: Caller, namespace: str) -> str:
    """The server keeps no tokens, so an id itself says who may revoke it."""
    return secrets.token_hex(RANDOM_DIGITS // 2) + _mark(namespace) + _mark(issuer.name)


def may_revoke(caller: Caller, token_id: str) -> bool:
    marks, namespace = token_id[RANDOM_DIGITS:], _mark(caller.namespace)
    if caller.role == ROLE_ADMIN:
        return caller.namespace == EVERY or marks[:-MARK_DIGITS] == namespace
    return marks == namespace + _mark(caller.name)


def _mark(name: str) -> str:
    return sha256(name.encode()).hexdigest()[:MARK_DIGITS]


class Tokens:
    def __init__(self, key: bytes, now: Callable[[], int]) -> None:
        self.keys = TokenKeys(key)
        self._now = now
        self.revoked: set[str] = set()
        self.closed: dict[str, int] = {}
        """By tag, the state of each namespace whose tokens are refused."""
        self.restore_id = ""
        """Of the latest restore. Nobody knows which staff tokens from before it were revoked."""
        # Checking a signature costs more than judging a command, so it is done once a token.
        self._decoded = lru_cache(maxsize=50_000)(self._decode)

    def issue(self, caller: Caller) -> str:
        is_bound = caller.namespace != usual_namespace(caller.role)
        claims = {
            "aud": BOUND_AUDIENCE if is_bound else AUDIENCE,
            "namespace": is_bound and caller.namespace,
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
            "renewable": caller.is_renewable,
            "restore": not caller.match_id and self.restore_id,
        }
        key_id = self.keys.signing_at(self._now())
        header = None if key_id == FIRST else {"kid": str(key_id)}
        given = {name: value for name, value in claims.items() if value}
        return jwt.encode(given, self.keys.by_id[key_id], ALGORITHM, header)

    def end_of(self, caller: Caller) -> int:
        return min(caller.expires, self.keys.ends.get(caller.key_id, caller.expires))

    def caller(self, authorization: str) -> Caller:
        """Who sent this value of the `authorization` header."""
        caller = self._decoded(authorization)
        self.require_live(caller)
        return caller

    def caller_if_valid(self, authorization: str) -> Caller | None:
        try:
            return self.caller(authorization)
        except (Failure, Refusal):
            return None

    def require_live(self, caller: Caller) -> None:
        if caller.expires <= self._now():
            if caller.role == ROLE_INVITATION:
                raise Refusal("GEN-24", "The invitation has expired.")
            raise invalid_token("The token has expired.")
        if caller.token_id in self.revoked:
            raise invalid_token("The token has been revoked.")
        if self.closed:
            self.require_open(caller)
        if caller.restore_id != self.restore_id and not caller.match_id:
            raise invalid_token(
                "The server has been restored from a backup since this token was issued. "
                "Get a new one. The first is admin.token, in the server's data folder."
            )
        if (end := self.keys.ends.get(caller.key_id)) and end <= self._now():
            raise invalid_token("The key that signed the token has been replaced. Get a new token.")

    def require_open(self, caller: Caller) -> None:
        """The reason is not TOKEN_INVALID, for which a player's device would give up its seat."""
        if caller.tag is not None and (state := self.closed.get(caller.tag)):
            fate = "disabled" if state == NAMESPACE_STATE_DISABLED else "deleted"
            message = f"The namespace {caller.namespace} has been {fate}."
            raise Failure(ERROR_REASON_FORBIDDEN, message)

    def _key(self, key_id: int) -> bytes:
        if key_id not in self.keys.by_id and self.keys.known_until < key_id <= self._now():
            message = "This node has yet to learn of the token's key. Send the same request again."
            raise Failure(ERROR_REASON_STORE_UNAVAILABLE, message)
        return self.keys.by_id[key_id]

    def _decode(self, authorization: str) -> Caller:
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() != "bearer" or not token.strip():
            raise invalid_token(
                "Send a token in the metadata, as `authorization: Bearer TOKEN`. "
                "The first one is admin.token, in the server's data folder."
            )
        try:
            key_id = int(jwt.get_unverified_header(token.strip()).get("kid", FIRST))
            claims = jwt.decode(
                token.strip(),
                self._key(key_id),
                [ALGORITHM],
                {"verify_exp": False},
                audience=(AUDIENCE, BOUND_AUDIENCE),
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
                claims.get("namespace", ""),
                key_id,
                claims.get("renewable", False),
                claims.get("restore", ""),
            )
        except (jwt.InvalidTokenError, KeyError, ValueError):
            raise invalid_token("The token is damaged, or was not issued by this server.") from None
