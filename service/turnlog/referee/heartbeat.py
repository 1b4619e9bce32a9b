"""The node's heartbeat: the time that it goes by, and the outages that players are owed."""

import asyncio
import time
from collections.abc import Awaitable, Callable

import structlog
from eventsourcing.persistence import PersistenceError

from turnlog.match.model.state import MatchState
from turnlog.match.rules import clocks
from turnlog.referee.threads import Threads
from turnlog.store.store import Store
from turnlog.store.uptime import Outage

BEAT_SECONDS = 1
TOLERANCE = 3000
"""Milliseconds without any node's heartbeat that count as an outage."""

logger = structlog.get_logger()


class Heartbeat:
    def __init__(self, store: Store, threads: Threads) -> None:
        self._store = store
        self._threads = threads
        self._offset = 0
        self._last_beat = 0
        self._outages: list[Outage] = []
        self._beating = asyncio.Lock()
        self.healthy = False
        self.listeners: list[Callable[[bool], Awaitable[None]]] = []
        """Told when the database stops or starts taking writes."""

    def now(self) -> int:
        """The database's time, by its offset from this machine's at the last beat."""
        return time.time_ns() // 1_000_000 + self._offset

    @property
    def is_late(self) -> bool:
        """Whether there may have been an outage that this node does not know of yet."""
        return self.now() - self._last_beat > TOLERANCE

    def downtime_owed(self, match_state: MatchState, time: int) -> int:
        """What to credit to a match before anything else is judged at `time` (GEN-15)."""
        return clocks.downtime_owed(match_state, time, self._downtime_since)

    def _downtime_since(self, since: int) -> int:
        downtime = 0
        for outage in reversed(self._outages):
            if outage.end <= since:
                break
            downtime += outage.end - max(outage.start, since)
        return downtime

    async def catch_up(self) -> None:
        """Beat now. While the database is down this fails at once, and the regular beat tries."""
        if not self.healthy:
            raise PersistenceError("the database is down")
        await self.beat()

    async def beat(self) -> None:
        async with self._beating:
            try:
                await self._threads.quick(self._beat)
            except PersistenceError as error:
                await self._set_health(False, error=str(error))
                raise
            await self._set_health(True)

    def _beat(self) -> None:
        database = self._store.database
        if database.shared:
            before = time.time_ns()
            theirs = database.now()
            after = time.time_ns()
            if not self._last_beat or after - before < 100_000_000:
                self._offset = theirs - (before + after) // 2_000_000
        # With no other node to cover for it, even a quick restart is an outage.
        alone_and_starting = not self._last_beat and not database.shared
        now = self.now()
        self._store.uptime.beat(now, 0 if alone_and_starting else TOLERANCE)
        self._outages += self._store.uptime.outages(self._outages[-1].end if self._outages else 0)
        self._last_beat = now

    async def _set_health(self, healthy: bool, **details: str) -> None:
        if healthy != self.healthy:
            self.healthy = healthy
            if not healthy:
                logger.error("database_down", **details)
            for listener in self.listeners:
                await listener(healthy)
