"""What the server asks of live matches: change this one, or tell me how it stands."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from turnlog.admission.overruns import Overruns
from turnlog.failures import Failure, no_match, shutting_down
from turnlog.match.model.state import MatchState
from turnlog.match.rules.restoring import is_from_before_restore
from turnlog.referee import changes
from turnlog.referee.cache import MatchCache
from turnlog.referee.group_commit import GroupCommit
from turnlog.referee.live_match import LiveMatch
from turnlog.referee.move import Move
from turnlog.referee.scheduler import Scheduler
from turnlog.referee.threads import Threads
from turnlog.referee.unit_of_work import Job
from turnlog.referee.uptime.monitor import UptimeMonitor
from turnlog.referee.watchers.updates import SharedUpdates
from turnlog.store.store import Store

OVERRUN_NOTE = "The game's code keeps taking too long in this match, so the server has paused it."


class Referee:
    def __init__(
        self,
        store: Store,
        threads: Threads,
        uptime: UptimeMonitor,
        live_matches: int,
        max_pending: int,
    ) -> None:
        self.store = store
        self.threads = threads
        self.uptime = uptime
        self.cache = MatchCache(store, threads, live_matches)
        self.cache.on_history_changed = uptime.doubt_log
        self.scheduler = Scheduler(self.cache, store.log, threads, uptime.pace, max_pending)
        self.commits = GroupCommit(self.scheduler, self.cache, store.log, threads, uptime)
        self.updates = SharedUpdates()
        self.overruns = Overruns()
        self.overruns.on_set_aside = self._pause_for_overruns
        self.closed = asyncio.Event()
        self.on_close: set[Callable[[], None]] = set()

    def submit(self, match_id: str, job: Job) -> asyncio.Future[MatchState]:
        """Queue a job. Jobs for one match run in the order queued. The answer is durable."""
        if self.closed.is_set():
            raise shutting_down()
        if job.is_referees or isinstance(job.change, Move):
            self.overruns.require_not_aside(match_id)
        self.scheduler.add(match_id, job)
        return job.answer

    async def live_match(self, match_id: str) -> LiveMatch:
        """A match with every entry that was acknowledged anywhere before the call."""
        self.overruns.require_not_aside(match_id)
        while True:
            live = self.cache.get(match_id)
            try:
                if live.is_stale or live.head is None or self.store.database.shared:
                    await self.cache.refresh(live)
            finally:
                self.cache.release(live)
            if live.head is None:
                raise no_match(match_id)
            if self._is_owed_an_entry(live.head):
                await self.submit(match_id, Job(lambda work: None))
            # In the meantime the cache may have dropped it, or left it behind as unused.
            if self.cache.peek(match_id) is live and not live.is_stale:
                return live

    async def head(self, match_id: str) -> MatchState:
        head = (await self.live_match(match_id)).head
        assert head is not None
        return head

    def _pause_for_overruns(self, match_id: str) -> None:
        """A pause stops its clocks, and outlasts a restart. It is refused if the match is over."""
        with suppress(Failure):
            job = Job(changes.pause(OVERRUN_NOTE), share=None)
            self.submit(match_id, job).add_done_callback(lambda answer: answer.exception())

    def _is_owed_an_entry(self, head: MatchState) -> bool:
        uptime = self.uptime
        if is_from_before_restore(head, uptime.restored):
            return not self.store.database.read_only
        return not uptime.private and uptime.downtime_owed(head, uptime.now()) > 0

    def close(self) -> None:
        """Take no more jobs, and wake the watchers so that they can leave."""
        self.closed.set()
        for listener in self.on_close:
            listener()
        for live in self.cache:
            live.wake_watchers()

    async def drain(self) -> None:
        """Wait until every queued job has its answer."""
        while self.scheduler.pending:
            await asyncio.sleep(0.01)
