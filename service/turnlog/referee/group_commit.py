"""Decides all the jobs that are ready, saves them in one transaction, and only then answers.

A commit costs as much as a dozen commands. So if jobs arrived during one, the node waits a little
for more while it has other work. A lone caller never waits, nor does a node that serves several
namespaces.
"""

import asyncio
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import structlog
from eventsourcing.persistence import PersistenceError

from turnlog.admission import limits
from turnlog.failures import Failure
from turnlog.match.model.state import MatchState
from turnlog.referee.cache import MatchCache
from turnlog.referee.live_match import LiveMatch
from turnlog.referee.scheduler import Scheduler
from turnlog.referee.threads import Threads
from turnlog.referee.unit_of_work import Job, UnitOfWork
from turnlog.referee.uptime.monitor import UptimeMonitor
from turnlog.store.log import Log
from turnlog.v1.errors_pb2 import ERROR_REASON_OVERLOADED

COMMIT_SECONDS = 0.0002
"""What a job is charged for its part in the commit itself."""
MAX_CONFLICTS = 50

Group = dict[LiveMatch, UnitOfWork]

logger = structlog.get_logger()


class Commit(NamedTuple):
    seconds: float
    states: Sequence[MatchState] = ()
    """The state after each entry that it stored."""
    conflicts: int = 0
    failed: bool = False


class GroupCommit:
    def __init__(
        self,
        scheduler: Scheduler,
        cache: MatchCache,
        log: Log,
        threads: Threads,
        uptime: UptimeMonitor,
    ) -> None:
        self._scheduler = scheduler
        self._cache = cache
        self._log = log
        self._threads = threads
        self._uptime = uptime
        self._saving_seconds = 0.0
        self._is_contested = False
        """Whether the latest group held work of a namespace that has rivals."""
        self._is_express = False
        self.listeners: list[Callable[[Commit], None]] = []

    async def run(self) -> None:
        committed = 0
        while True:
            await self._scheduler.wait_for_jobs(0 if self._is_contested else committed)
            try:
                if self._uptime.is_late:
                    await self._uptime.catch_up()
            except Exception as error:
                committed = 0
                while live := self._scheduler.next_ready():
                    self._scheduler.fail_jobs(live, error)
            else:
                committed = len((await self._commit(self._decide())).states)

    def _decide(self) -> Group:
        group: Group = {}
        room, uptime, began = limits.GROUP_JOBS, self._uptime, time.monotonic()
        # Every other group may be a short one, for the namespaces that ask for less than a rival.
        may_be_express, self._is_express = self._is_contested and not self._is_express, False
        self._is_contested = False
        while room > 0 and (live := self._scheduler.next_ready(only_modest=self._is_express)):
            if may_be_express and not group and live.next_job and (share := live.next_job.share):
                self._is_express = share.tenant.is_modest()
            work = group[live] = live.begin_commit(now := uptime.now())
            downtime = uptime.downtime_owed(live.head, now) if live.head else 0
            while room > 0 and live.next_job and len(work.outcomes) < limits.JOBS_FOR_ONE_MATCH:
                ended = self._decide_job(work, live.take_job(), 0 if work.states else downtime)
                room = room - 1 if ended - began < self._seconds_for_a_group() else 0
        return group

    def _decide_job(self, work: UnitOfWork, job: Job, downtime: int) -> float:
        began, worked = time.monotonic(), time.thread_time()
        work.decide(job, downtime, self._uptime.restored)
        ended = time.monotonic()
        if (share := job.share) is not None:
            share.charge(time.thread_time() - worked + COMMIT_SECONDS, held=ended - began)
            self._is_contested |= share.tenant.has_rivals(ended)
        return ended

    def _seconds_for_a_group(self) -> float:
        if self._is_contested:
            return max(limits.GROUP_SECONDS_WITH_RIVALS, self._saving_seconds / 2)
        return max(limits.GROUP_SECONDS, self._saving_seconds)

    async def _commit(self, group: Group) -> Commit:
        started, conflicts = time.perf_counter(), set[str]()
        began = self._uptime.now()
        try:
            if self._log.database.shared or any(work.states for work in group.values()):
                conflicts = await self._threads.commit(self._save, list(group.values()))
            else:
                await asyncio.sleep(0)  # Or a flood of refusals would keep the event loop.
        except Exception as error:
            logger.error("commit_failed", error=type(error).__name__, matches=len(group))
            if isinstance(error, PersistenceError):
                self._uptime.note_failed_commit(began)
            for live, work in group.items():
                self._fail(live, work, error)
            return self._report(Commit(time.perf_counter() - started, failed=True))
        seconds, states = time.perf_counter() - started, []
        # It rises slowly, so that one slow commit does not make the next group a long one.
        self._saving_seconds = min(seconds, 1.1 * self._saving_seconds + 0.0001)
        for live, work in group.items():
            if live.match_id in conflicts:
                self._decide_again(live, work)
            else:
                self._publish(live, work)
                states += work.states
        if states:
            self._uptime.pace.note_commit()
        return self._report(Commit(seconds, states, len(conflicts)))

    def _save(self, group: list[UnitOfWork]) -> set[str]:
        """Returns the matches that were decided on a copy which the database has moved past."""
        conflicts = self._log.save_group([work.to_append() for work in group if work.states])
        unchanged = [work for work in group if not work.states]
        if unchanged and self._log.database.shared:
            # A refusal must not rest on a stale copy either.
            heads = self._log.heads([work.match_id for work in unchanged])
            conflicts |= {
                work.match_id
                for work in unchanged
                if heads.get(work.match_id) != (work.base.entry.hash if work.base else None)
            }
        return conflicts

    def _publish(self, live: LiveMatch, work: UnitOfWork) -> None:
        live.commit_succeeded(work)
        self._scheduler.schedule(live)  # First, since those who hear of the commit may add jobs.
        if work.states:
            self._cache.announce(live)
        refused = []
        for outcome in work.outcomes:
            if outcome.may_be_retry and live.head:
                refused.append(outcome)
            else:
                self._scheduler.answer(outcome.job, outcome.result)
        if refused:
            self._scheduler.refuse_unless_retried(live.match_id, refused)

    def _decide_again(self, live: LiveMatch, work: UnitOfWork) -> None:
        again = []
        for job, *_ in work.outcomes:
            job.conflicts += 1
            if job.conflicts <= MAX_CONFLICTS:
                again.append(job)
            else:
                message = "Too many nodes are writing to this match. Try again."
                self._scheduler.answer(job, Failure(ERROR_REASON_OVERLOADED, message))
        live.commit_conflicted(again)
        self._scheduler.schedule(live)

    def _fail(self, live: LiveMatch, work: UnitOfWork, error: Exception) -> None:
        for outcome in work.outcomes:
            self._scheduler.answer(outcome.job, error)
        live.commit_failed()
        self._scheduler.schedule(live)

    def _report(self, commit: Commit) -> Commit:
        if commit.states or commit.conflicts or commit.failed:
            for listener in self.listeners:
                listener(commit)
        return commit
