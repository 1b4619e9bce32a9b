"""Which matches have jobs to decide, and when the next commit begins."""

import asyncio
import time
from collections.abc import Coroutine
from contextvars import Context
from typing import Any

from eventsourcing.persistence import PersistenceError

from turnlog.admission.fair_queue import FairQueue
from turnlog.admission.limits import PendingJobs
from turnlog.admission.shares import Tenant, current_share
from turnlog.failures import Failure, without_frames
from turnlog.match.model.state import MatchState
from turnlog.referee.cache import MatchCache
from turnlog.referee.live_match import LiveMatch, Phase
from turnlog.referee.retries import first_answers
from turnlog.referee.threads import Threads
from turnlog.referee.unit_of_work import Job, Outcome
from turnlog.referee.uptime.pace import Pace
from turnlog.store.log import Log

GATHER_SIZE, GATHER_STEPS, GATHER_QUIET_STEPS = 128, 15, 2
GATHER_STEP_SECONDS, GATHER_BUSY_SECONDS = 0.001, 0.0007


class Scheduler:
    """Holds every job from its arrival to its answer."""

    def __init__(
        self, cache: MatchCache, log: Log, threads: Threads, pace: Pace, max_pending: int
    ) -> None:
        self._cache = cache
        self._log = log
        self._threads = threads
        self._pace = pace
        self._pending = PendingJobs(max_pending)
        self._ready = FairQueue[LiveMatch]()
        self._has_work = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def pending(self) -> int:
        """Jobs that have no answer yet."""
        return self._pending.total

    def add(self, match_id: str, job: Job) -> None:
        self._pending.add(job.share)
        if job.share is not None and not job.is_referees:
            job.share.tenant.hold(job)
        live = self._cache.get(match_id)
        if live.enqueue(job):
            self.schedule(live)

    def schedule(self, live: LiveMatch) -> None:
        """Do what the phase that a match has just entered calls for."""
        if (job := live.next_job) is None:
            self._cache.release(live)
        elif live.phase is Phase.READY:
            self._ready.push(job.share, live)
            self._has_work.set()
        else:
            self._spawn(job, self._load(live))

    def next_ready(self, only_modest: bool = False) -> LiveMatch | None:
        """The match whose first job is first in turn."""
        first = self._ready.pop(Tenant.is_modest if only_modest else None)
        return first[1] if first else None

    async def wait_for_jobs(self, last_commit: int) -> None:
        """If jobs came during the last commit, wait for as many again as it held, while they come.

        A commit costs as much as a dozen commands. Without this, busy callers split into groups
        that take turns, and each pays for a commit. Waiting is free only while the loop has other
        work, so a step that it spends partly idle counts as quiet. A lone caller leaves nothing
        behind its own commit, and never waits.
        """
        if not self._ready:
            self._has_work.clear()
            await self._has_work.wait()
            return
        enough, quiet = min(self.pending + last_commit, GATHER_SIZE), 0
        for _ in range(GATHER_STEPS):
            if self.pending >= enough or quiet == GATHER_QUIET_STEPS:
                return
            seen, worked = self.pending, time.thread_time()
            await asyncio.sleep(GATHER_STEP_SECONDS)
            is_busy = self.pending > seen and time.thread_time() - worked >= GATHER_BUSY_SECONDS
            quiet = 0 if is_busy else quiet + 1

    def answer(self, job: Job, result: MatchState | BaseException) -> None:
        self._pending.remove(job.share)
        if job.share is not None:
            job.share.tenant.release(job)
        if isinstance(result, PersistenceError) and not job.is_referees:
            self._pace.note_failure()
        if job.answer.cancelled():
            return
        if isinstance(result, MatchState):
            job.answer.set_result(result)
        else:
            job.answer.set_exception(without_frames(result))

    def refuse_unless_retried(self, match_id: str, refused: list[Outcome]) -> None:
        """A request that was accepted before gets its first answer in place of a refusal."""

        async def look_up() -> None:
            try:
                first = await self._first_answers(match_id, [outcome.job for outcome in refused])
                results = [first.get(outcome.job, outcome.result) for outcome in refused]
            except Exception as error:
                results = [error] * len(refused)
            for outcome, result in zip(refused, results, strict=True):
                self.answer(outcome.job, result)

        self._spawn(refused[0].job, look_up())

    def fail_jobs(self, live: LiveMatch, error: Exception) -> None:
        for job in live.abandon_jobs():
            self.answer(job, error)
        self.schedule(live)

    async def _load(self, live: LiveMatch) -> None:
        """Read a match, and answer the jobs that conflicted because they are retries."""
        try:
            await self._cache.refresh(live)
            retried = await self._first_answers(live.match_id, live.conflicted_jobs())
        except Exception as error:
            self.fail_jobs(live, error)
            return
        for job, result in retried.items():
            self.answer(job, result)
        live.finish_loading(list(retried))
        self.schedule(live)

    async def _first_answers(
        self, match_id: str, jobs: list[Job]
    ) -> dict[Job, MatchState | Failure]:
        if not any(job.retry for job in jobs):
            return {}
        return await self._threads.quick(first_answers, self._log, match_id, jobs)

    def _spawn(self, payer: Job, work: Coroutine[Any, Any, None]) -> None:
        context = Context()
        context.run(current_share.set, payer.share)
        task = asyncio.create_task(work, context=context)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
