"""Which matches have jobs to decide, and when the next commit begins."""

import asyncio
import time
from collections.abc import Coroutine
from typing import Any

from turnlog.failures import Failure, without_frames
from turnlog.match.model.state import MatchState
from turnlog.referee.cache import MatchCache
from turnlog.referee.live_match import LiveMatch, Phase
from turnlog.referee.retries import first_answers
from turnlog.referee.threads import Threads, charge_to
from turnlog.referee.unit_of_work import Job, Outcome
from turnlog.store.log import Log
from turnlog.v1.errors_pb2 import ERROR_REASON_OVERLOADED

GATHER_SIZE, GATHER_STEPS, GATHER_QUIET_STEPS = 128, 15, 2
GATHER_STEP_SECONDS, GATHER_BUSY_SECONDS = 0.001, 0.0007


class Scheduler:
    """Holds every job from its arrival to its answer."""

    def __init__(self, cache: MatchCache, log: Log, threads: Threads, max_pending: int) -> None:
        self._cache = cache
        self._log = log
        self._threads = threads
        self._max_pending = max_pending
        self._ready: dict[LiveMatch, None] = {}
        self._has_work = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()
        self.pending = 0
        """Jobs that have no answer yet."""

    def add(self, match_id: str, job: Job) -> None:
        if self.pending >= self._max_pending:
            raise Failure(ERROR_REASON_OVERLOADED, "The server is overloaded. Try again.")
        self.pending += 1
        live = self._cache.get(match_id)
        if live.enqueue(job):
            self.schedule(live)

    def schedule(self, live: LiveMatch) -> None:
        """Do what the phase that a match has just entered calls for."""
        phase = live.phase
        if phase is Phase.READY:
            self._ready[live] = None
            self._has_work.set()
        elif phase is Phase.LOADING:
            self._spawn(self._load(live))
        else:
            self._cache.release(live)

    def next_ready(self) -> LiveMatch | None:
        """The match that has waited longest."""
        live = next(iter(self._ready), None)
        if live is not None:
            del self._ready[live]
        return live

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
        self.pending -= 1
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

        self._spawn(look_up())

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
        charge_to.set(next((job.charge for job in jobs if job.retry), None))
        return await self._threads.quick(first_answers, self._log, match_id, jobs)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
