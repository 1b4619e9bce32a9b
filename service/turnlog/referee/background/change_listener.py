"""Learns what other nodes commit, and passes it on to this node's watchers and feeds.

It polls. NOTIFY would make all commits take turns, and LISTEN does not pass through a pooler.
"""

import asyncio
import time
from collections.abc import Callable

import structlog
from eventsourcing.persistence import PersistenceError

from turnlog.failures import as_failure
from turnlog.referee.background.follower import Follower
from turnlog.referee.live_match import LiveMatch
from turnlog.referee.referee import Referee

PAUSE_SECONDS = 0.012
"""The pause while a feed is waiting, whose entries must also be sequenced and projected."""
WATCHED_SECONDS = 0.035
UNHURRIED_SECONDS = 0.25
"""The pause while there is no other node, or nobody here is waiting for news."""
PAGE = 1000

logger = structlog.get_logger()


class ChangeListener:
    def __init__(
        self, referee: Referee, follower: Follower, is_awaited: Callable[[], bool]
    ) -> None:
        self._is_awaited = is_awaited
        self._referee = referee
        self._follower = follower
        self._log = referee.store.log
        self._position = 0
        self._in_step_as_of: tuple[int, int] | None = None
        self._last_read = 0.0

    async def read(self) -> None:
        referee, now = self._referee, time.monotonic()
        if now - self._last_read < self._pause():
            return
        self._last_read, as_of = (
            now,
            (referee.store.database.interruptions, referee.uptime.restored),
        )
        if as_of != self._in_step_as_of:
            await self._resync()
        self._in_step_as_of = None
        news = await referee.threads.quick(referee.store.positions.news, self._position)
        behind = []
        for match_id, seq in news.seqs.items():
            live = referee.cache.peek(match_id)
            if live is not None and (live.head is None or live.head.seq < seq):
                behind.append(live)
        self._follower.hear_of(news.position + news.has_queue)
        await self._update(behind)
        self._position, self._in_step_as_of = news.position, as_of

    def _pause(self) -> float:
        if self._referee.uptime.nodes == 1 or not self._is_awaited():
            return UNHURRIED_SECONDS
        return 0 if self._follower.has_readers else WATCHED_SECONDS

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
