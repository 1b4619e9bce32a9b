"""The node's check-in: whether moves can be stored, the time, and the outages that are owed."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from time import monotonic
from typing import NamedTuple

import structlog
from eventsourcing.persistence import PersistenceError

from turnlog.admission.shares import Shares
from turnlog.failures import first_line
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import SECOND
from turnlog.match.rules import clocks
from turnlog.referee.threads import Threads
from turnlog.referee.uptime import other_nodes
from turnlog.referee.uptime.log_clock import STEP, LogClock, Reading, steady_millis
from turnlog.referee.uptime.pace import LATE_SECONDS, Pace
from turnlog.store.store import Store
from turnlog.store.uptime import Outage, Progress

CHECK_IN_SECONDS = 1
TOLERANCE = 3000
"""Milliseconds without any node's check-in that count as an outage."""
TOLERANCE_AFTER_FAILURE = 1500
"""The same, for a node whose own check-in has failed meanwhile."""

logger = structlog.get_logger()


class Findings(NamedTuple):
    clock: LogClock
    time: int
    outages: list[Outage]
    restored: int
    others: list[Progress]


class Delays(NamedTuple):
    """This node's own, in milliseconds of the steady clock."""

    caught_up_to: int
    namespaces: dict[str, int]
    outage_since: int | None


class UptimeMonitor:
    def __init__(
        self, store: Store, threads: Threads, shares: Shares, *, private: bool = False
    ) -> None:
        self.private = private
        """Whether this is one command's own server. Players cannot connect to it, so it records no
        check-in, and the outage that began when the last server stopped goes on."""
        self._down_since = 0
        self._store = store
        self._threads = threads
        self._shares = shares
        self.pace = Pace(threads)
        self._others = other_nodes.OtherNodes(store.uptime)
        self._has_left = False
        is_shared = store.database.shared
        self.check_in_seconds = other_nodes.CHECK_IN_SECONDS if is_shared else CHECK_IN_SECONDS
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

    def caught_up_to(self, tag: str) -> int:
        """No node holds a move for that namespace that was sent before this time. So a deadline
        up to it was truly missed."""
        delay = max(self.pace.behind_for(), self._shares.longest_hold(tag))
        return int(min(self.now() - delay * SECOND, self._others.caught_up_to(tag)))

    @property
    def nodes(self) -> int:
        """How many serve this database, with this one."""
        return 1 + len(self._others.progress)

    @property
    def clock_skew(self) -> int:
        return self._clock.skew

    @property
    def is_late(self) -> bool:
        """Whether there may have been an outage or a restore that this node does not know of."""
        in_doubt = not self.healthy or self._failed_commit or self._doubts > self._doubts_settled
        is_silent = self.now() - self._last_check_in > TOLERANCE
        return bool(in_doubt) or is_silent or (self.pace.is_outage and not self.private)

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
                began, delays = monotonic(), self._delays()
                clock, now, outages, restored, others = await self._threads.urgent(
                    self._check_in, failed_commit, delays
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
            if delays.outage_since is not None:
                self.pace.note_credited(began)
                logger.warning(
                    "node_behind", seconds=(steady_millis() - delays.outage_since) / SECOND
                )
            self._others.progress = others
            self._outages += outages
            self._last_outage_end = self._outages[-1].end if self._outages else 0
            self._clock, self._last_check_in, self.healthy = clock, now, True
            self.restored, self._doubts_settled = restored, doubts
            if self._failed_commit == failed_commit:
                self._failed_commit = 0

    async def leave(self) -> None:
        """Tell the other nodes that this one holds no more moves, so that they need not wait."""
        async with self._checking_in:
            self._has_left = True
            if self._store.database.shared and not self.private:
                await self._threads.urgent(self._others.leave)

    def _delays(self) -> Delays:
        now, holds = steady_millis(), self._shares.holds_longer_than(LATE_SECONDS)
        is_outage = self.pace.is_outage
        behind_since = now - int(self.pace.behind_for() * SECOND)
        since = {tag: now - int(seconds * SECOND) for tag, seconds in holds.items()}
        caught_up_to = min(behind_since, since.get(None, now))
        namespaces = {tag: when for tag, when in since.items() if tag is not None}
        return Delays(caught_up_to, namespaces, behind_since if is_outage else None)

    def _check_log(self) -> None:
        """The check-in reports a database that is down, and a full data folder stops no move."""
        with suppress(PersistenceError):
            self.check_log()

    def _check_in(self, failed_commit: int, delays: Delays) -> Findings:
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
        others, gone = self._exchange(clock, now, delays)
        behind = [node.caught_up_to for node in gone.values()]
        if delays.outage_since is not None:
            behind.append(clock.time_at(delays.outage_since))
        if shared.failing_since or behind:
            uptime.end_outage(now, TOLERANCE, min(behind, default=0))
        else:
            uptime.check_in(now, self._tolerance(clock))
        if gone:
            uptime.forget_nodes(list(gone))
        return Findings(clock, now, uptime.outages(self._last_outage_end), shared.restored, others)

    def _exchange(
        self, clock: LogClock, now: int, delays: Delays
    ) -> tuple[list[Progress], Mapping[str, Progress]]:
        if self._has_left or not self._store.database.shared:
            return [], {}
        namespaces = {tag: clock.time_at(since) for tag, since in delays.namespaces.items()}
        return self._others.exchange(Progress(now, clock.time_at(delays.caught_up_to), namespaces))

    def _read_the_time(self) -> Findings:
        database, uptime = self._store.database, self._store.uptime
        if not self._last_check_in and not database.read_only:
            uptime.begin(database.now())
        shared = uptime.shared()
        self._down_since = min(shared.alive, shared.failing_since or shared.alive)
        clock = self._clock.after(Reading(steady_millis(), database.now(), steady_millis()), shared)
        now = clock.time_at(steady_millis())
        return Findings(clock, now, uptime.outages(self._last_outage_end), shared.restored, [])

    def _tolerance(self, clock: LogClock) -> int:
        if not self._last_check_in:
            # With no other node to cover for it, even a quick restart is an outage.
            return TOLERANCE if self._store.database.shared else 0
        has_jumped = clock.time_at(0) - self._clock.time_at(0) > STEP
        return TOLERANCE if self.healthy and not has_jumped else TOLERANCE_AFTER_FAILURE
