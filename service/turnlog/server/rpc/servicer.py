"""What an RPC's handler is written with."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol, TypeVar

import structlog

from turnlog.failures import Failure, as_failure, without_frames
from turnlog.match.model.erasable import seat_of_player
from turnlog.match.model.state import MatchState
from turnlog.server.auth import access
from turnlog.server.auth.access import Roles
from turnlog.server.auth.tokens import Caller
from turnlog.server.node import Node
from turnlog.store.namespaces import EVERY, tag_in
from turnlog.v1 import errors_pb2 as reasons

Handler = TypeVar("Handler", bound=Callable[..., Any])

logger = structlog.get_logger()


class Rpc(NamedTuple):
    name: str
    roles: Roles


_DECLARED: dict[Callable[..., Any], Rpc] = {}


def rpc(name: str, roles: Roles) -> Callable[[Handler], Handler]:
    """Declare a servicer's method as the handler of an RPC, and say which roles may call it.

    The method takes the caller and the request. For a stream it is an asynchronous generator.
    """

    def declare(handler: Handler) -> Handler:
        _DECLARED[handler] = Rpc(name, roles)
        return handler

    return declare


def rpcs_for(caller: Caller) -> list[str]:
    return sorted(name for name, roles in _DECLARED.values() if caller.role in roles)


class Servicer:
    def __init__(self, node: Node) -> None:
        self.node = node
        self.store = node.store
        self.threads = node.threads
        self.referee = node.referee
        self.history = node.history

    async def visible_head(self, caller: Caller, match_id: str) -> MatchState:
        """The latest state that the caller may know of. Every read of a match starts here."""
        access.require_match(caller, match_id)
        head = await self.referee.head(match_id)
        access.require_seated(caller, head)
        return await self.history.delayed(caller, head, self.referee.uptime.now())

    async def seat_named_in(self, request: Any, match_state: MatchState) -> int:
        """The request's `seat`, or else the seat of its `player_id`."""
        seat: int = request.seat
        if not (player_id := request.player_id):
            return seat
        access.require_one_name(seat, player_id)
        texts = await self.threads.quick(self.store.texts.of, match_state.match_id)
        return access.require_player_found(
            seat_of_player(match_state.seats, texts, player_id), player_id
        )

    async def namespace_of(self, caller: Caller, match_id: str) -> str:
        """For a match that the caller may see."""
        if caller.namespace != EVERY:
            return caller.namespace
        return await self.threads.quick(self.store.namespaces.name, tag_in(match_id))

    def handlers(self) -> Iterator[tuple[Rpc, Callable[..., Any]]]:
        for name, member in vars(type(self)).items():
            if callable(member) and member in _DECLARED:
                yield _DECLARED[member], getattr(self, name)


class Outlet(Protocol):
    """A connection that can be written to without waiting."""

    has_room: bool

    def write(self, message: bytes) -> None: ...

    async def room(self) -> None: ...


class Stalled(Exception):
    """Thrown into a stream whose last message could not be sent, so it can say where to resume."""


def too_slow(**resume_from: object) -> Failure:
    message = "The stream went unread for too long, and was dropped. Resume it."
    return Failure(reasons.ERROR_REASON_READER_TOO_SLOW, message, **resume_from)


def failure_of(error: Exception, rpc: str) -> Failure:
    """Also logs the errors that need an operator."""
    failure = as_failure(without_frames(error))
    if failure.reason == reasons.ERROR_REASON_SERVER_FAULT:
        logger.error("server_fault", rpc=rpc, exc_info=error)
    elif failure.reason == reasons.ERROR_REASON_GAME_FAULT:
        logger.error("game_fault", rpc=rpc, error=failure.message)
    return failure
