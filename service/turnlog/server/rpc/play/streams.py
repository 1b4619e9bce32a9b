"""The two-way streams: Play, WatchMany, and the socket, which carries both."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable
from contextlib import closing
from contextvars import copy_context
from functools import partial

from turnlog.failures import Overrun
from turnlog.match.wire import field_of
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller
from turnlog.server.node import Node
from turnlog.server.rpc.play.moves import MoveServicer
from turnlog.server.rpc.play.session import Request, Session
from turnlog.server.rpc.play.watch import WatchServicer
from turnlog.server.rpc.servicer import Outlet, Servicer, Stalled, rpc
from turnlog.v1 import match_service_pb2 as pb

_PLAY, _WATCH = pb.SocketResponse.PLAY_FIELD_NUMBER, pb.SocketResponse.WATCH_FIELD_NUMBER

Opener = Callable[[Callable[[], None]], Session]


class StreamServicer(Servicer):
    def __init__(self, node: Node) -> None:
        super().__init__(node)
        self._session = partial(Session, MoveServicer(node), WatchServicer(node))

    @rpc("Play", access.PLAYERS)
    def play(self, caller: Caller, requests: AsyncIterator[pb.PlayRequest]) -> AsyncIterator[bytes]:
        both = ((message, None) async for message in requests)
        return _messages(partial(self._session, caller, both), heartbeats=False)

    @rpc("WatchMany", access.STAFF)
    def watch_many(
        self, caller: Caller, requests: AsyncIterator[pb.WatchManyRequest]
    ) -> AsyncIterator[bytes]:
        both = ((None, message) async for message in requests)
        return _messages(partial(self._session, caller, both), heartbeats=True)

    async def socket(
        self, caller: Caller, requests: AsyncIterator[pb.SocketRequest], outlet: Outlet
    ) -> None:
        both = (_parts(message) async for message in requests)
        writer = _Writer(self.node, caller, outlet, partial(self._session, caller, both))
        with closing(writer):
            await writer.run()


async def _messages(open_session: Opener, *, heartbeats: bool) -> AsyncIterator[bytes]:
    news = asyncio.Event()
    with closing(open_session(news.set)) as session:
        if heartbeats:
            session.beat()
        while not session.has_ended():
            await news.wait()
            news.clear()
            if parts := session.take():
                yield b"".join(parts)


def _parts(message: pb.SocketRequest) -> Request:
    play = message.play if message.HasField("play") else None
    return play, message.watch if message.HasField("watch") else None


class _Writer:
    """Writes a session's news straight to its connection. Its task wakes only for trouble."""

    def __init__(self, node: Node, caller: Caller, outlet: Outlet, open_session: Opener) -> None:
        self._node, self._caller, self._outlet = node, caller, outlet
        heartbeat_ms = math.ceil(node.settings.heartbeat_seconds * 1000)
        self._greeting = pb.SocketResponse(heartbeat_ms=heartbeat_ms).SerializeToString()
        self._schedule = partial(
            asyncio.get_running_loop().call_soon,
            node.turns.step,
            node.shares.of(caller),
            self._write,
            context=copy_context(),
        )
        self._is_due = False
        """Whether a write is on its way, or must wait for `run`."""
        self._trouble = asyncio.Future[None]()
        self._session = open_session(self._note_news)

    async def run(self) -> None:
        self._session.beat()
        while True:
            await self._trouble
            if self._session.has_ended():
                return
            try:
                async with asyncio.timeout(self._node.settings.stall_seconds):
                    await self._outlet.room()
            except TimeoutError:
                raise Stalled from None
            self._trouble = asyncio.Future()
            self._schedule()

    def close(self) -> None:
        self._is_due = True
        if not self._trouble.cancel() and not self._trouble.cancelled():
            self._trouble.exception()
        self._session.close()

    def _note_news(self) -> None:
        if not self._is_due:
            self._is_due = True
            self._schedule()

    def _write(self) -> None:
        if self._trouble.done():
            return
        try:
            self._node.tokens.require_live(self._caller)
            self._is_due = False
            if self._outlet.has_room and (parts := self._session.take()):
                answers, updates = parts
                message, self._greeting = self._greeting, b""
                if updates:
                    message += field_of(_WATCH, updates)
                if answers:
                    message += field_of(_PLAY, answers)
                self._outlet.write(message)
            if self._session.has_ended() or not self._outlet.has_room:
                self._is_due = True
                self._trouble.set_result(None)
        except (Exception, Overrun) as error:
            self._trouble.set_exception(error.failure() if isinstance(error, Overrun) else error)
