"""Learns what other nodes commit, and passes it on to this node's watchers and feeds."""

import asyncio
from contextlib import suppress

import structlog
from eventsourcing.persistence import PersistenceError

from turnlog.failures import as_failure
from turnlog.referee.background.follower import Follower
from turnlog.referee.live_match import LiveMatch
from turnlog.referee.referee import Referee

POLL_SECONDS = 1
"""A notification can be lost, so the log is read this often even without one."""
PAUSE_SECONDS = 0.01
PAGE = 1000

logger = structlog.get_logger()


class ChangeListener:
    def __init__(self, referee: Referee, follower: Follower) -> None:
        self._referee = referee
        self._follower = follower
        self._log = referee.store.log
        self._arrived = asyncio.Event()
        self._position = 0
        self._resyncs_owed = 1

    def listen(self) -> None:
        loop = asyncio.get_running_loop()

        def on_change(reconnected: bool) -> None:
            if reconnected or not self._arrived.is_set():
                with suppress(RuntimeError):  # The loop has closed.
                    loop.call_soon_threadsafe(self._note, reconnected)

        self._referee.store.database.listen(on_change)

    async def read(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(POLL_SECONDS):
                await self._arrived.wait()
        self._arrived.clear()
        if owed := self._resyncs_owed:
            await self._resync()
            self._resyncs_owed -= owed
        position, seqs = await self._referee.threads.quick(self._log.moved_since, self._position)
        behind = []
        for match_id, seq in seqs.items():
            live = self._referee.cache.peek(match_id)
            if live is not None and (live.head is None or live.head.seq < seq):
                behind.append(live)
        if position != self._position:
            self._follower.hear_of(position)
        await self._update(behind)
        self._position = position

    def _note(self, reconnected: bool) -> None:
        self._resyncs_owed += reconnected
        self._arrived.set()

    async def _resync(self) -> None:
        """The database may be another one by now, so hashes are compared, not positions."""
        quick = self._referee.threads.quick
        position = await quick(self._log.last_position)
        self._follower.hear_of(position)
        in_use = [live for live in self._referee.cache if live.in_use]
        for live in self._referee.cache:
            if not live.in_use:
                live.mark_stale()
        for start in range(0, len(in_use), PAGE):
            page = in_use[start : start + PAGE]
            heads = await quick(self._log.heads, [live.match_id for live in page])
            await self._update(
                [m for m in page if m.head is None or m.head.entry.hash != heads.get(m.match_id)]
            )
        self._position = position

    async def _update(self, behind: list[LiveMatch]) -> None:
        """A match that nobody is using can wait until somebody does."""
        in_use = [live for live in behind if live.in_use]
        for live in behind:
            if not live.in_use:
                live.mark_stale()
        refreshing = map(self._referee.cache.refresh, in_use)
        outcomes = await asyncio.gather(*refreshing, return_exceptions=True)
        for live, outcome in zip(in_use, outcomes, strict=True):
            if isinstance(outcome, PersistenceError):
                raise outcome
            if outcome is not None:
                # One match that cannot be read here must not keep the others behind.
                live.mark_stale()
                error = as_failure(outcome).message
                logger.error("match_not_loaded", match_id=live.match_id, error=error)
