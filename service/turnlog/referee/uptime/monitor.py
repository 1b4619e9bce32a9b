"""The node's check-in: whether moves can be stored, the time, and the outages that are owed."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import structlog
from eventsourcing.persistence import PersistenceError

from turnlog.failures import first_line
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import SECOND
from turnlog.match.rules import clocks
from turnlog.referee.threads import Threads
from turnlog.referee.uptime.log_clock import STEP, LogClock, Reading, steady_millis
from turnlog.store.store import Store
from turnlog.store.uptime import Outage

CHECK_IN_SECONDS = 1
TOLERANCE = 3000
"""Milliseconds without any node's check-in that count as an outage."""
TOLERANCE_AFTER_FAILURE = 1500
"""The same, for a node whose own check-in has failed meanwhile."""

logger = structlog.get_logger()


class UptimeMonitor:
    def __init__(self, store: Store, threads: Threads, *, private: bool = False) -> None:
        self.private = private
        """Whether this is one command's own server. Players cannot connect to it, so it records no
        check-in, and the outage that began when the last server stopped goes on."""
        self._down_since = 0
        self._store = store
        self._threads = threads
        self._clock = LogClock()
        self._last_check_in = self._last_outage_end = self._failed_commit = 0
        self._outages: list[Outage] = []
        self._checking_in = asyncio.Lock()
        self._doubts = self._doubts_settled = 0
        self.check_log: Callable[[], None] = lambda: None
        """Finds out whether the log was rolled back. In doubt, a check-in runs it first."""
        self.restored = 0
        """When the log was last restored."""
        self.healthy = False
        self.recent_downtime = 0
        """Milliseconds of the outages that have ended since this node started."""

    def now(self) -> int:
        """Never before the end of an outage, so that one credit covers the whole of it. Nor
        before a restore, so that an entry's time says which side of that it is on."""
        return max(self._clock.time_at(steady_millis()), self._last_outage_end, self.restored)

    @property
    def clock_skew(self) -> int:
        return self._clock.skew

    @property
    def is_late(self) -> bool:
        """Whether there may have been an outage or a restore that this node does not know of."""
        in_doubt = not self.healthy or self._failed_commit or self._doubts > self._doubts_settled
        return bool(in_doubt) or self.now() - self._last_check_in > TOLERANCE

    def doubt_log(self) -> None:
        self._doubts += 1

    def downtime_owed(self, head: MatchState, time: int) -> int:
        """What to credit to a match before anything else is judged at `time` (GEN-15)."""
        return clocks.downtime_owed(head, time, self._downtime_since)

    def _downtime_since(self, time: int) -> int:
        downtime = 0
        if self._down_since:
            downtime = self.now() - max(self._down_since, self._last_outage_end, time)
        for outage in reversed(self._outages):
            if outage.end <= time:
                break
            downtime += outage.end - max(outage.start, time)
        return downtime

    def note_failed_commit(self, began: int) -> None:
        """The next check-in then finds out whether moves can be stored."""
        self._failed_commit = self._failed_commit or began

    async def catch_up(self) -> None:
        """Check in now. While the database is down this fails at once."""
        if not self.healthy:
            raise PersistenceError("the database is down")
        await self.check_in()

    async def check_in(self) -> None:
        async with self._checking_in:
            failed_commit, doubts = self._failed_commit, self._doubts
            try:
                if self.is_late:
                    await self._threads.urgent(self._check_log)
                clock, now, outages, restored = await self._threads.urgent(
                    self._check_in, failed_commit
                )
            except PersistenceError as error:
                if self.healthy:
                    logger.error("database_down", error=first_line(error))
                self.healthy = False
                raise
            if clock.step:
                logger.error("clock_stepped", seconds=clock.step / SECOND)
            if self._last_check_in:
                self.recent_downtime += sum(outage.end - outage.start for outage in outages)
            self._outages += outages
            self._last_outage_end = self._outages[-1].end if self._outages else 0
            self._clock, self._last_check_in, self.healthy = clock, now, True
            self.restored, self._doubts_settled = restored, doubts
            if self._failed_commit == failed_commit:
                self._failed_commit = 0

    def _check_log(self) -> None:
        """The check-in reports a database that is down, and a full data folder stops no move."""
        with suppress(PersistenceError):
            self.check_log()

    def _check_in(self, failed_commit: int) -> tuple[LogClock, int, list[Outage], int]:
        """It changes nothing here, so that the time and the outages move on together."""
        database, uptime = self._store.database, self._store.uptime
        if self.private:
            return self._read_the_time()
        if not self._last_check_in:
            uptime.prepare()
        shared = uptime.shared()
        if failed_commit or shared.failing_since:
            try:
                uptime.try_a_commit()
            except PersistenceError:
                if not shared.failing_since:
                    uptime.change("failing_since", 0, failed_commit)
                raise
        clock = self._clock.after(Reading(steady_millis(), database.now(), steady_millis()), shared)
        if clock.skew != shared.clock_skew:
            uptime.change("clock_skew", shared.clock_skew, clock.skew)
        now = clock.time_at(steady_millis())
        if shared.failing_since:
            uptime.end_outage(now, TOLERANCE)
        else:
            uptime.check_in(now, self._tolerance(clock))
        return clock, now, uptime.outages(self._last_outage_end), shared.restored

    def _read_the_time(self) -> tuple[LogClock, int, list[Outage], int]:
        database, uptime = self._store.database, self._store.uptime
        if not self._last_check_in and not database.read_only:
            uptime.begin(database.now())
        shared = uptime.shared()
        self._down_since = min(shared.alive, shared.failing_since or shared.alive)
        clock = self._clock.after(Reading(steady_millis(), database.now(), steady_millis()), shared)
        now = clock.time_at(steady_millis())
        return clock, now, uptime.outages(self._last_outage_end), shared.restored

    def _tolerance(self, clock: LogClock) -> int:
        if not self._last_check_in:
            # With no other node to cover for it, even a quick restart is an outage.
            return TOLERANCE if self._store.database.shared else 0
        has_jumped = clock.time_at(0) - self._clock.time_at(0) > STEP
        return TOLERANCE if self.healthy and not has_jumped else TOLERANCE_AFTER_FAILURE
