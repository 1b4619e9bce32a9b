"""WatchMany: each of its watches is an ordinary one, and their messages share a stream."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress

from turnlog.engine import require
from turnlog.failures import Overrun, shutting_down
from turnlog.referee.watchers.wire import field_of
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller
from turnlog.server.rpc.play.watch import WatchServicer
from turnlog.server.rpc.servicer import failure_of, rpc
from turnlog.server.rpc.statuses import status_of
from turnlog.v1 import match_service_pb2 as pb

MESSAGE_BYTES = 256 * 1024
"""Once this much waits to be sent, the watches wait too."""
OPENING_AT_ONCE = 16
"""Opening may load a match, so a backend that reconnects must not ask for thousands at once."""


class Outbox:
    """The results that will make up the stream's next message."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []
        self._size = 0
        self._filled, self._emptied = asyncio.Event(), asyncio.Event()
        self._error: Exception | None = None
        self._has_ended = False

    async def add(self, result: bytes) -> None:
        while self._size >= MESSAGE_BYTES:
            self._emptied.clear()
            await self._emptied.wait()
        self._parts.append(field_of(pb.WatchManyResponse.RESULTS_FIELD_NUMBER, result))
        self._size += len(result)
        self._filled.set()

    def end(self, error: Exception | None = None) -> None:
        self._has_ended, self._error = True, self._error or error
        self._filled.set()

    def wake(self) -> None:
        self._filled.set()

    async def take(self) -> bytes | None:
        """A WatchManyResponse, which is empty after a `wake`. None after the last."""
        if not self._has_ended:
            await self._filled.wait()
        if self._error:
            raise self._error
        if self._has_ended and not self._parts:
            return None
        message, self._parts, self._size = b"".join(self._parts), [], 0
        self._filled.clear()
        self._emptied.set()
        return message


class WatchManyServicer(WatchServicer):
    @rpc("WatchMany", access.STAFF)
    async def watch_many(
        self, caller: Caller, requests: AsyncIterator[pb.WatchManyRequest]
    ) -> AsyncIterator[bytes]:
        outbox, opening = Outbox(), asyncio.Semaphore(OPENING_AT_ONCE)
        watches: dict[int, asyncio.Task[None]] = {}
        share, turns = self.node.shares.of(caller), self.node.turns

        async def start(watch_id: int, request: pb.WatchRequest) -> None:
            require(watch_id not in watches, "watch_id", f"{watch_id} is already in use")
            await opening.acquire()
            opened = asyncio.Future[None]()
            opened.add_done_callback(lambda _: opening.release())
            task = turns.spawn(share, self._relay(caller, watch_id, request, outbox, opened))
            watches[watch_id] = task

            def forget(_: object) -> None:
                opened.cancel()
                if watches.get(watch_id) is task:
                    del watches[watch_id]

            task.add_done_callback(forget)

        async def read() -> None:
            try:
                async for message in requests:
                    for watch_id in message.stop:
                        with suppress(KeyError):
                            watches.pop(watch_id).cancel()
                    for each in message.start:
                        await start(each.watch_id, each.request)
                if watches:
                    await asyncio.wait(watches.values())
                outbox.end()
            except Exception as error:
                outbox.end(error)

        async def send_heartbeats() -> None:
            while not self.referee.closed.is_set():
                outbox.wake()
                with suppress(TimeoutError):
                    async with asyncio.timeout(self.node.settings.heartbeat_seconds):
                        await self.referee.closed.wait()
            outbox.end(shutting_down())

        tasks = [turns.spawn(share, work()) for work in (read, send_heartbeats)]
        try:
            while (message := await outbox.take()) is not None:
                yield message
        finally:
            for task in (*tasks, *watches.values()):
                task.cancel()

    async def _relay(
        self,
        caller: Caller,
        watch_id: int,
        request: pb.WatchRequest,
        outbox: Outbox,
        opened: asyncio.Future[None],
    ) -> None:
        named = pb.WatchResult(watch_id=watch_id).SerializeToString()
        try:
            with self.node.quotas.stream(caller):
                async with aclosing(self._watch(caller, request, heartbeats=False)) as messages:
                    async for message in messages:
                        data = (
                            message if isinstance(message, bytes) else message.SerializeToString()
                        )
                        await outbox.add(
                            named + field_of(pb.WatchResult.RESPONSE_FIELD_NUMBER, data)
                        )
                        if not opened.done():
                            opened.set_result(None)
        except (Exception, Overrun) as error:
            failure = error.failure() if isinstance(error, Overrun) else error
            failed = pb.WatchResult(
                watch_id=watch_id, error=status_of(failure_of(failure, "WatchMany"))
            )
            await outbox.add(failed.SerializeToString())
