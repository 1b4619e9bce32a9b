"""Group commit: decide all that is waiting, save it in one transaction, and only then answer.

Request ids are not looked up before deciding. A repeat that is accepted again breaks the
request index's unique key, and one that is refused is looked up before the refusal is sent.
So the usual command costs no read, and a match's memory does not grow with its length.
"""

import asyncio
import time
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, NamedTuple

import structlog

from turnlog.match.model.state import MatchState
from turnlog.referee.cache import MatchCache
from turnlog.referee.failure import Failure, no_match, shutting_down
from turnlog.referee.heartbeat import Heartbeat
from turnlog.referee.live_match import Job, LiveMatch
from turnlog.referee.threads import Threads
from turnlog.referee.unit_of_work import Barred, UnitOfWork
from turnlog.store.rows import Append
from turnlog.store.store import Store
from turnlog.v1 import errors_pb2 as reasons
from turnlog.v1.log_pb2 import MATCH_STATUS_LOBBY

GROUP_SIZE = 1000
GATHER_SIZE, GATHER_STEPS, GATHER_QUIET_STEPS = 128, 15, 2
GATHER_STEP_SECONDS, GATHER_BUSY_SECONDS = 0.001, 0.0007
MAX_CONFLICTS = 50

logger = structlog.get_logger()


class Commit(NamedTuple):
    seconds: float
    entries: int = 0
    conflicts: int = 0
    failed: bool = False


class Referee:
    def __init__(
        self,
        store: Store,
        threads: Threads,
        heartbeat: Heartbeat,
        live_matches: int,
        max_pending: int,
    ) -> None:
        self.store = store
        self.threads = threads
        self.heartbeat = heartbeat
        self.cache = MatchCache(store, threads, live_matches, self._announce)
        self.on_moment: list[Callable[[MatchState], None]] = []
        """Told each match's latest moment when it changes here, or is loaded."""
        self.on_commit: list[Callable[[Sequence[MatchState]], None]] = []
        """Told every moment that this node commits, a transaction at a time."""
        self.on_attempt: list[Callable[[Commit], None]] = []
        """Told how each round went."""
        self.pending = 0
        self.closed = asyncio.Event()
        self._max_pending = max_pending
        self._ready: dict[LiveMatch, None] = {}
        self._work = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()

    def submit(self, match_id: str, job: Job) -> asyncio.Future[MatchState]:
        """Queue a job. Jobs for one match run in the order queued. The answer is durable."""
        if self.closed.is_set():
            raise shutting_down()
        if self.pending >= self._max_pending:
            raise Failure(reasons.ERROR_REASON_OVERLOADED, "The server is overloaded. Try again.")
        self.pending += 1
        live = self.cache.get(match_id)
        live.jobs.append(job)
        self._schedule(live)
        return job.answer

    async def live(self, match_id: str) -> LiveMatch:
        """A match's desk, with every entry that was acknowledged anywhere before the call."""
        live = self.cache.get(match_id)
        try:
            if live.stale or live.now is None or self.store.database.shared:
                await self.cache.refresh(live)
        finally:
            self.cache.release(live)
        if live.now is None:
            raise no_match(match_id)
        if self.heartbeat.owed(live.now):
            await self.submit(match_id, Job(lambda work: None))
        # In the meantime the cache may have dropped it, or left it behind as unused.
        if self.cache.peek(match_id) is live and not live.stale:
            return live
        return await self.live(match_id)

    async def now(self, match_id: str) -> MatchState:
        now = (await self.live(match_id)).now
        assert now is not None
        return now

    async def at(self, now: MatchState, seq: int) -> MatchState:
        """An earlier moment of the same match."""
        if not 1 <= seq <= now.seq:
            message = f"The match has entries 1 to {now.seq}, so no entry {seq}."
            raise Failure(reasons.ERROR_REASON_ENTRY_NOT_FOUND, message)
        return now if seq == now.seq else await self._stored(now.match_id, seq)

    async def run(self) -> None:
        while True:
            await self._work.wait()
            self._work.clear()
            while self._ready:
                await self._gather(await self._round())

    async def _gather(self, committed: int) -> None:
        """If more jobs came during a commit, wait for as many again as it held, while they come.

        A commit costs as much as a dozen commands. Without this, busy callers split into groups
        that take turns, and each pays for a commit. Waiting is free only while the loop has other
        work, so a step that it spends partly idle counts as quiet. A lone caller leaves nothing
        behind its own commit, and never waits.
        """
        enough, quiet = min(self.pending + committed, GATHER_SIZE), 0
        for _ in range(GATHER_STEPS):
            if not self._ready or self.pending >= enough or quiet == GATHER_QUIET_STEPS:
                return
            seen, worked = self.pending, time.thread_time()
            await asyncio.sleep(GATHER_STEP_SECONDS)
            is_busy = self.pending > seen and time.thread_time() - worked >= GATHER_BUSY_SECONDS
            quiet = 0 if is_busy else quiet + 1

    def close(self) -> None:
        """Take no more jobs, and wake the watchers so that they can leave."""
        self.closed.set()
        for live in self.cache:
            live.wake()

    async def drain(self) -> None:
        """Wait until every queued job has its answer."""
        while self.pending:
            await asyncio.sleep(0.01)

    def _schedule(self, live: LiveMatch) -> None:
        if live.busy or not live.jobs:
            return
        if live.stale:
            live.busy = True
            self._spawn(self._prepare(live))
        else:
            self._ready[live] = None
            self._work.set()

    async def _prepare(self, live: LiveMatch) -> None:
        """Load a desk, and answer the jobs that conflicted because they are repeats."""
        try:
            await self.cache.refresh(live)
            suspects = [job for job in live.jobs if job.conflicts]
            answered = await self._answer_repeats(live.match_id, suspects)
            live.jobs = [job for job in live.jobs if id(job) not in answered]
        except Exception as error:
            jobs, live.jobs = live.jobs, []
            for job in jobs:
                self._answer(job, error)
        self._free(live)

    async def _round(self) -> int:
        """Returns how many entries it committed."""
        sittings: list[UnitOfWork] = []
        started = time.perf_counter()
        try:
            if self.heartbeat.is_late:
                await self.heartbeat.catch_up()
            self._decide(sittings)
            appends = [work.to_append() for work in sittings if work.states]
            unchanged = {s.live.match_id: s.live.now for s in sittings if not s.states}
            if not self.store.database.shared:
                unchanged.clear()
            conflicts: set[str] = set()
            started = time.perf_counter()
            if appends or unchanged:
                conflicts = await self.threads.commit(self._commit, appends, unchanged)
        except Exception as error:
            self._fail(sittings, error)
            if sittings:
                self._report(Commit(time.perf_counter() - started, failed=True))
            return 0
        seconds = time.perf_counter() - started
        committed: list[MatchState] = []
        for work in sittings:
            if work.live.match_id in conflicts:
                self._decide_again(work)
            else:
                self._publish(work)
                committed += work.states
            self._free(work.live)
        if committed:
            for listener in self.on_commit:
                listener(committed)
        if committed or conflicts:
            self._report(Commit(seconds, len(committed), len(conflicts)))
        return len(committed)

    def _report(self, commit: Commit) -> None:
        for listener in self.on_attempt:
            listener(commit)

    def _decide(self, sittings: list[UnitOfWork]) -> None:
        room = GROUP_SIZE
        while self._ready and room > 0:
            live = next(iter(self._ready))
            del self._ready[live]
            owed = self.heartbeat.owed(live.now) if live.now else 0
            work = UnitOfWork(live, self.heartbeat.now(), owed)
            sittings.append(work)
            jobs, live.jobs, live.busy = live.jobs[:room], live.jobs[room:], True
            room -= len(jobs)
            for job in jobs:
                work.run(job)

    def _commit(self, appends: list[Append], unchanged: dict[str, MatchState | None]) -> set[str]:
        """Returns the matches that were decided on a copy which the database has moved past."""
        conflicts = self.store.log.save_group(appends)
        if unchanged:
            heads = self.store.log.heads(list(unchanged))
            conflicts |= {
                match_id
                for match_id, now in unchanged.items()
                if heads.get(match_id) != (now.entry.hash if now else None)
            }
        return conflicts

    def _fail(self, sittings: list[UnitOfWork], error: Exception) -> None:
        """Whether the commit happened is unknown, so the copies are checked before the next use."""
        if sittings:
            logger.error("commit_failed", error=type(error).__name__, matches=len(sittings))
        for work in sittings:
            for job, _ in work.outcomes:
                self._answer(job, error)
            work.live.stale = True
            self._free(work.live)
        if not sittings:
            ready, self._ready = self._ready, {}
            for live in ready:
                jobs, live.jobs = live.jobs, []
                for job in jobs:
                    self._answer(job, error)

    def _decide_again(self, work: UnitOfWork) -> None:
        live, again = work.live, []
        for job, _ in work.outcomes:
            job.conflicts += 1
            if job.conflicts <= MAX_CONFLICTS:
                again.append(job)
            else:
                message = "Too many nodes are writing to this match. Try again."
                self._answer(job, Failure(reasons.ERROR_REASON_OVERLOADED, message))
        live.jobs[:0] = again
        live.stale = True

    def _publish(self, work: UnitOfWork) -> None:
        live, failed = work.live, []
        if work.states:
            live.advance(work.states)
            latest = live.now or work.states[-1]
            live.owned = latest.seq == work.states[-1].seq
            in_lobby = latest.header.status == MATCH_STATUS_LOBBY
            live.texts = live.texts + work.texts if in_lobby else []
            self._announce(latest)
        for job, outcome in work.outcomes:
            if isinstance(outcome, Barred):
                self._answer(job, outcome.__cause__ or outcome)
            elif isinstance(outcome, Exception) and job.request and live.now:
                failed.append((job, outcome))
            else:
                self._answer(job, outcome)
        if failed:
            self._spawn(self._refuse_unless_repeated(live.match_id, failed))

    async def _refuse_unless_repeated(
        self, match_id: str, failed: list[tuple[Job, Exception]]
    ) -> None:
        try:
            answered = await self._answer_repeats(match_id, [job for job, _ in failed])
        except Exception as error:
            answered, failed = set(), [(job, error) for job, _ in failed]
        for job, failure in failed:
            if id(job) not in answered:
                self._answer(job, failure)

    async def _answer_repeats(self, match_id: str, jobs: list[Job]) -> set[int]:
        """Give each job that was accepted before its first answer. Returns the `id` of each."""
        keys = [job.request.key for job in jobs if job.request]
        known = await self.threads.quick(self.store.log.accepted, match_id, keys) if keys else {}
        answers: list[tuple[Job, MatchState | Failure]] = []
        for job in jobs:
            if job.request is None or (first := known.get(job.request.key)) is None:
                continue
            if first.fingerprint in (None, job.request.fingerprint):
                answers.append((job, await self._stored(match_id, first.seq)))
            else:
                message = "This request_id was already used for another request. Make a new one."
                answers.append((job, Failure(reasons.ERROR_REASON_REQUEST_ID_REUSED, message)))
        for job, answer in answers:
            self._answer(job, answer)
        return {id(job) for job, _ in answers}

    async def _stored(self, match_id: str, seq: int) -> MatchState:
        match_state = await self.threads.quick(self.store.log.load, match_id, seq)
        if match_state is None:
            raise no_match(match_id)
        return match_state.head

    def _answer(self, job: Job, answer: MatchState | BaseException) -> None:
        self.pending -= 1
        if job.answer.cancelled():
            return
        if isinstance(answer, MatchState):
            job.answer.set_result(answer)
        else:
            job.answer.set_exception(answer)

    def _free(self, live: LiveMatch) -> None:
        live.busy = False
        self._schedule(live)
        self.cache.release(live)

    def _announce(self, match_state: MatchState) -> None:
        for listener in self.on_moment:
            listener(match_state)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
