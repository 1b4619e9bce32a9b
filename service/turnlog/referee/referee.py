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

from turnlog.engine.moment import Moment
from turnlog.referee.desk import Desk, Job
from turnlog.referee.desks import Desks
from turnlog.referee.failure import Failure, no_match, shutting_down
from turnlog.referee.pulse import Pulse
from turnlog.referee.sitting import Barred, Sitting
from turnlog.referee.threads import Threads
from turnlog.store.database import Append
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
        self, store: Store, threads: Threads, pulse: Pulse, live_matches: int, max_pending: int
    ) -> None:
        self.store = store
        self.threads = threads
        self.pulse = pulse
        self.desks = Desks(store, threads, live_matches, self._announce)
        self.on_moment: list[Callable[[Moment], None]] = []
        """Told each match's latest moment when it changes here, or is loaded."""
        self.on_commit: list[Callable[[Sequence[Moment]], None]] = []
        """Told every moment that this node commits, a transaction at a time."""
        self.on_attempt: list[Callable[[Commit], None]] = []
        """Told how each round went."""
        self.pending = 0
        self.closed = asyncio.Event()
        self._max_pending = max_pending
        self._ready: dict[Desk, None] = {}
        self._work = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()

    def submit(self, match_id: str, job: Job) -> asyncio.Future[Moment]:
        """Queue a job. Jobs for one match run in the order queued. The answer is durable."""
        if self.closed.is_set():
            raise shutting_down()
        if self.pending >= self._max_pending:
            raise Failure(reasons.ERROR_REASON_OVERLOADED, "The server is overloaded. Try again.")
        self.pending += 1
        desk = self.desks.get(match_id)
        desk.jobs.append(job)
        self._schedule(desk)
        return job.answer

    async def desk(self, match_id: str) -> Desk:
        """A match's desk, with every entry that was acknowledged anywhere before the call."""
        desk = self.desks.get(match_id)
        try:
            if desk.stale or desk.now is None or self.store.database.shared:
                await self.desks.refresh(desk)
        finally:
            self.desks.release(desk)
        if desk.now is None:
            raise no_match(match_id)
        if self.pulse.owed(desk.now):
            await self.submit(match_id, Job(lambda sitting: None))
        # In the meantime the cache may have dropped it, or left it behind as unused.
        if self.desks.peek(match_id) is desk and not desk.stale:
            return desk
        return await self.desk(match_id)

    async def now(self, match_id: str) -> Moment:
        now = (await self.desk(match_id)).now
        assert now is not None
        return now

    async def at(self, now: Moment, seq: int) -> Moment:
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
        for desk in self.desks:
            desk.wake()

    async def drain(self) -> None:
        """Wait until every queued job has its answer."""
        while self.pending:
            await asyncio.sleep(0.01)

    def _schedule(self, desk: Desk) -> None:
        if desk.busy or not desk.jobs:
            return
        if desk.stale:
            desk.busy = True
            self._spawn(self._prepare(desk))
        else:
            self._ready[desk] = None
            self._work.set()

    async def _prepare(self, desk: Desk) -> None:
        """Load a desk, and answer the jobs that conflicted because they are repeats."""
        try:
            await self.desks.refresh(desk)
            suspects = [job for job in desk.jobs if job.conflicts]
            answered = await self._answer_repeats(desk.match_id, suspects)
            desk.jobs = [job for job in desk.jobs if id(job) not in answered]
        except Exception as error:
            jobs, desk.jobs = desk.jobs, []
            for job in jobs:
                self._answer(job, error)
        self._free(desk)

    async def _round(self) -> int:
        """Returns how many entries it committed."""
        sittings: list[Sitting] = []
        started = time.perf_counter()
        try:
            if self.pulse.is_late:
                await self.pulse.catch_up()
            self._decide(sittings)
            appends = [sitting.to_append() for sitting in sittings if sitting.moments]
            unchanged = {s.desk.match_id: s.desk.now for s in sittings if not s.moments}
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
        committed: list[Moment] = []
        for sitting in sittings:
            if sitting.desk.match_id in conflicts:
                self._decide_again(sitting)
            else:
                self._publish(sitting)
                committed += sitting.moments
            self._free(sitting.desk)
        if committed:
            for listener in self.on_commit:
                listener(committed)
        if committed or conflicts:
            self._report(Commit(seconds, len(committed), len(conflicts)))
        return len(committed)

    def _report(self, commit: Commit) -> None:
        for listener in self.on_attempt:
            listener(commit)

    def _decide(self, sittings: list[Sitting]) -> None:
        room = GROUP_SIZE
        while self._ready and room > 0:
            desk = next(iter(self._ready))
            del self._ready[desk]
            owed = self.pulse.owed(desk.now) if desk.now else 0
            sitting = Sitting(desk, self.pulse.now(), owed)
            sittings.append(sitting)
            jobs, desk.jobs, desk.busy = desk.jobs[:room], desk.jobs[room:], True
            room -= len(jobs)
            for job in jobs:
                sitting.run(job)

    def _commit(self, appends: list[Append], unchanged: dict[str, Moment | None]) -> set[str]:
        """Returns the matches that were decided on a copy which the database has moved past."""
        conflicts = self.store.log.append(appends)
        if unchanged:
            heads = self.store.log.heads(list(unchanged))
            conflicts |= {
                match_id
                for match_id, now in unchanged.items()
                if heads.get(match_id) != (now.entry.hash if now else None)
            }
        return conflicts

    def _fail(self, sittings: list[Sitting], error: Exception) -> None:
        """Whether the commit happened is unknown, so the copies are checked before the next use."""
        if sittings:
            logger.error("commit_failed", error=type(error).__name__, matches=len(sittings))
        for sitting in sittings:
            for job, _ in sitting.outcomes:
                self._answer(job, error)
            sitting.desk.stale = True
            self._free(sitting.desk)
        if not sittings:
            ready, self._ready = self._ready, {}
            for desk in ready:
                jobs, desk.jobs = desk.jobs, []
                for job in jobs:
                    self._answer(job, error)

    def _decide_again(self, sitting: Sitting) -> None:
        desk, again = sitting.desk, []
        for job, _ in sitting.outcomes:
            job.conflicts += 1
            if job.conflicts <= MAX_CONFLICTS:
                again.append(job)
            else:
                message = "Too many nodes are writing to this match. Try again."
                self._answer(job, Failure(reasons.ERROR_REASON_OVERLOADED, message))
        desk.jobs[:0] = again
        desk.stale = True

    def _publish(self, sitting: Sitting) -> None:
        desk, failed = sitting.desk, []
        if sitting.moments:
            desk.advance(sitting.moments)
            latest = desk.now or sitting.moments[-1]
            desk.owned = latest.seq == sitting.moments[-1].seq
            in_lobby = latest.header.status == MATCH_STATUS_LOBBY
            desk.texts = desk.texts + sitting.texts if in_lobby else []
            self._announce(latest)
        for job, outcome in sitting.outcomes:
            if isinstance(outcome, Barred):
                self._answer(job, outcome.__cause__ or outcome)
            elif isinstance(outcome, Exception) and job.request and desk.now:
                failed.append((job, outcome))
            else:
                self._answer(job, outcome)
        if failed:
            self._spawn(self._refuse_unless_repeated(desk.match_id, failed))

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
        answers: list[tuple[Job, Moment | Failure]] = []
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

    async def _stored(self, match_id: str, seq: int) -> Moment:
        moment = await self.threads.quick(self.store.log.moment, match_id, seq)
        if moment is None:
            raise no_match(match_id)
        return moment

    def _answer(self, job: Job, answer: Moment | BaseException) -> None:
        self.pending -= 1
        if job.answer.cancelled():
            return
        if isinstance(answer, Moment):
            job.answer.set_result(answer)
        else:
            job.answer.set_exception(answer)

    def _free(self, desk: Desk) -> None:
        desk.busy = False
        self._schedule(desk)
        self.desks.release(desk)

    def _announce(self, moment: Moment) -> None:
        for listener in self.on_moment:
            listener(moment)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
