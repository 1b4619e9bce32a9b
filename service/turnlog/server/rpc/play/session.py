"""One two-way stream: the caller's commands and watches, and what is ready to be sent to it."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import nullcontext

from turnlog.admission.turns import slice_for
from turnlog.failures import shutting_down
from turnlog.server.auth.tokens import Caller
from turnlog.server.rpc.play.backlog import Backlog
from turnlog.server.rpc.play.moves import MoveServicer
from turnlog.server.rpc.play.watch import WatchServicer
from turnlog.server.rpc.play.watches import Watches
from turnlog.v1 import match_service_pb2 as pb

Request = tuple[pb.PlayRequest | None, pb.WatchManyRequest | None]


class Session:
    """It reads the requests by itself. `on_news` is told when to `take`, or to ask `has_ended`."""

    def __init__(
        self,
        moves: MoveServicer,
        watching: WatchServicer,
        caller: Caller,
        requests: AsyncIterator[Request],
        on_news: Callable[[], None],
    ) -> None:
        self._node = node = moves.node
        self._share = share = node.shares.of(caller)
        self._on_news = on_news
        self._backlog = Backlog(moves, caller, self._note_answer)
        self._watches = Watches(watching, caller, on_news)
        self._is_reading = True
        self._error: Exception | None = None
        self._heartbeat: asyncio.TimerHandle | None = None
        self._owes_heartbeat = False
        if share.is_player:
            self._reader = node.turns.spawn(share, self._read(requests), is_move=bool(caller.seat))
        else:
            self._reader = asyncio.create_task(self._read(requests))
        node.referee.on_close.add(self._stop)
        if node.referee.closed.is_set():
            self._stop()

    def beat(self) -> None:
        """Send a heartbeat now, and then at every interval."""
        seconds = self._node.settings.heartbeat_seconds
        self._heartbeat = asyncio.get_running_loop().call_later(seconds, self.beat)
        self._owes_heartbeat = True
        self._on_news()

    def take(self) -> tuple[bytes, bytes] | None:
        """A PlayResponse and a WatchManyResponse, which are both empty for a heartbeat."""
        now = time.monotonic()
        until = now + slice_for(self._share, now)
        updates = self._watches.take(until)
        answers = self._backlog.take(until + time.monotonic() - now)
        is_due, self._owes_heartbeat = self._owes_heartbeat, False
        return (answers, updates) if answers or updates or is_due else None

    def has_ended(self) -> bool:
        """Raises the error that ends it, once the commands before that have been answered."""
        if self._is_reading or self._backlog:
            return False
        if self._error:
            raise self._error
        return not self._watches

    def close(self) -> None:
        self._node.referee.on_close.discard(self._stop)
        if self._heartbeat:
            self._heartbeat.cancel()
        self._reader.cancel()
        self._backlog.close()
        self._watches.close()

    async def _read(self, requests: AsyncIterator[Request]) -> None:
        share = self._share
        try:
            async for request in requests:
                if share.is_player:
                    await self._act(*request)
                    continue
                # A service speaks for many players, who must not pay for its waiting.
                is_move = request[0] is not None
                with share.tenant.holding_moves() if is_move else nullcontext():
                    await self._node.turns.run(share, self._act(*request), is_move)
            self._end()
        except Exception as error:
            self._end(error)

    async def _act(self, play: pb.PlayRequest | None, watch: pb.WatchManyRequest | None) -> None:
        if play is not None:
            await self._backlog.add(play.requests)
        if watch is not None:
            await self._watches.change(watch)

    def _note_answer(self, _: object) -> None:
        if self._backlog:  # It may have left already, with the update of the same commit.
            self._on_news()

    def _stop(self) -> None:
        self._reader.cancel()
        self._end(shutting_down())

    def _end(self, error: Exception | None = None) -> None:
        self._is_reading, self._error = False, self._error or error
        self._on_news()
