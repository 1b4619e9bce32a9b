"""Decides all the jobs that are ready, saves them in one transaction, and only then answers."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import structlog
from eventsourcing.persistence import PersistenceError

from turnlog.failures import Failure
from turnlog.match.model.state import MatchState
from turnlog.referee.cache import MatchCache
from turnlog.referee.live_match import LiveMatch
from turnlog.referee.scheduler import Scheduler
from turnlog.referee.threads import Threads
from turnlog.referee.unit_of_work import UnitOfWork
from turnlog.referee.uptime.monitor import UptimeMonitor
from turnlog.store.log import Log
from turnlog.v1.errors_pb2 import ERROR_REASON_OVERLOADED

GROUP_SIZE = 1000
JOBS_FOR_ONE_MATCH = 64
"""In one group, so that a long queue for one match does not keep the others waiting."""
COMMIT_SECONDS = 0.0005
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
        self.listeners: list[Callable[[Commit], None]] = []

    async def run(self) -> None:
        committed = 0
        while True:
            await self._scheduler.wait_for_jobs(committed)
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
        room, uptime = GROUP_SIZE, self._uptime
        while room > 0 and (live := self._scheduler.next_ready()):
            now = uptime.now()
            downtime = uptime.downtime_owed(live.head, now) if live.head else 0
            work, jobs = live.begin_commit(min(room, JOBS_FOR_ONE_MATCH), now)
            group[live] = work
            room -= len(jobs)
            for job in jobs:
                began = time.thread_time() if job.charge else 0
                work.decide(job, 0 if work.states else downtime, uptime.restored)
                if job.charge:
                    job.charge(time.thread_time() - began + COMMIT_SECONDS)
        return group

    async def _commit(self, group: Group) -> Commit:
        started, conflicts = time.perf_counter(), set[str]()
        began = self._uptime.now()
        try:
            if self._log.database.shared or any(work.states for work in group.values()):
                conflicts = await self._threads.commit(self._save, list(group.values()))
        except Exception as error:
            logger.error("commit_failed", error=type(error).__name__, matches=len(group))
            if isinstance(error, PersistenceError):
                self._uptime.note_failed_commit(began)
            for live, work in group.items():
                self._fail(live, work, error)
            return self._report(Commit(time.perf_counter() - started, failed=True))
        seconds, states = time.perf_counter() - started, []
        for live, work in group.items():
            if live.match_id in conflicts:
                self._decide_again(live, work)
            else:
                self._publish(live, work)
                states += work.states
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
        self._scheduler.schedule(live)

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
