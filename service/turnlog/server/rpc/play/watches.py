"""The watches of one two-way stream. Each is an ordinary one, and they share its messages.

A watch's task opens it, catches up, and deals with whatever is unusual. In between it sleeps, and
`take` encodes each new entry without waking it.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import ExitStack, aclosing
from functools import partial

from turnlog.admission import limits
from turnlog.admission.turns import Slicer
from turnlog.engine import Invalid, require
from turnlog.failures import Overrun
from turnlog.match.wire import field_of, serialised
from turnlog.referee.watchers.watcher import Watcher
from turnlog.server.auth.tokens import Caller
from turnlog.server.rpc.checks import require_size
from turnlog.server.rpc.play.watch import WatchServicer
from turnlog.server.rpc.servicer import failure_of
from turnlog.server.rpc.statuses import status_of
from turnlog.v1 import match_service_pb2 as pb

MESSAGE_BYTES, PLAYER_MESSAGE_BYTES = 256 * 1024, 32 * 1024
"""Once this much waits to be sent, the watches wait too."""
OPENING_AT_ONCE = 16
"""Opening may load a match, so a backend that reconnects must not ask for thousands at once."""

_RESULTS, _RESPONSE = (
    pb.WatchManyResponse.RESULTS_FIELD_NUMBER,
    pb.WatchResult.RESPONSE_FIELD_NUMBER,
)


class Watches:
    """`on_news` is told when there may be something to take, and when a watch ends."""

    def __init__(
        self, servicer: WatchServicer, caller: Caller, on_news: Callable[[], None]
    ) -> None:
        self._servicer, self._caller, self._on_news = servicer, caller, on_news
        self._share = share = servicer.node.shares.of(caller)
        self._most = PLAYER_MESSAGE_BYTES if share.is_player else MESSAGE_BYTES
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._opening = asyncio.Semaphore(OPENING_AT_ONCE)
        self._due: dict[Watcher, bytes] = {}
        """Those whose match has a new entry, each with the bytes that name it."""
        self._results = bytearray()
        self._emptied = asyncio.Event()

    def __bool__(self) -> bool:
        return bool(self._tasks or self._results)

    async def change(self, message: pb.WatchManyRequest) -> None:
        for watch_id in message.stop:
            if task := self._tasks.pop(watch_id, None):
                task.cancel()
        slicer = Slicer(self._share)
        for each in message.start:
            require(
                each.watch_id not in self._tasks, "watch_id", f"{each.watch_id} is already in use"
            )
            await self._room()
            # A part of a message would keep the whole of it in memory.
            self._start(each.watch_id, each.request.SerializeToString())
            await slicer.pause_if_due()

    def take(self, until: float) -> bytes:
        """A WatchManyResponse with the results that are ready, or as many as there is time for."""
        due, results = self._due, self._results
        while due and len(results) < self._most:
            watcher = next(iter(due))
            named = due.pop(watcher)
            if update := watcher.step_in_sleep():
                results += field_of(_RESULTS, named + field_of(_RESPONSE, update))
            if due and time.monotonic() > until:
                break
        if due:
            self._on_news()
        message = bytes(results)
        results.clear()
        self._emptied.set()
        return message

    def close(self) -> None:
        while self._tasks:
            self._tasks.popitem()[1].cancel()
        self._due.clear()

    def _start(self, watch_id: int, request: bytes) -> None:
        def forget(_: object) -> None:
            if self._tasks.get(watch_id) is task:
                del self._tasks[watch_id]
            self._on_news()

        try:
            if self._share.is_player:
                require_size(len(request), limits.MAX_PLAYER_MESSAGE_BYTES, "request")
        except Invalid as error:
            self._add_failure(watch_id, error)
            return
        task = self._servicer.node.turns.spawn(self._share, self._relay(watch_id, request))
        self._tasks[watch_id] = task
        task.add_done_callback(forget)

    async def _relay(self, watch_id: int, data: bytes) -> None:
        named = pb.WatchResult(watch_id=watch_id).SerializeToString()
        on_entry = partial(self._note_entry, named)
        try:
            with self._servicer.node.quotas.stream(self._caller), ExitStack() as opening:
                await self._opening.acquire()
                opening.callback(self._opening.release)
                request = pb.WatchRequest.FromString(data)
                async with aclosing(
                    self._servicer.follow(self._caller, request, on_entry)
                ) as watch:
                    async for message in watch:
                        await self._room()
                        self._add(named + field_of(_RESPONSE, serialised(message)))
                        opening.close()
        except (Exception, Overrun) as error:
            self._add_failure(watch_id, error.failure() if isinstance(error, Overrun) else error)

    def _note_entry(self, named: bytes, watcher: Watcher) -> None:
        self._due[watcher] = named
        self._on_news()

    async def _room(self) -> None:
        while len(self._results) >= self._most:
            self._emptied.clear()
            await self._emptied.wait()

    def _add(self, result: bytes) -> None:
        self._results += field_of(_RESULTS, result)
        self._on_news()

    def _add_failure(self, watch_id: int, error: Exception) -> None:
        status = status_of(failure_of(error, "WatchMany"))
        self._add(pb.WatchResult(watch_id=watch_id, error=status).SerializeToString())
