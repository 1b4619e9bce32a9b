"""Work that follows the log and never delays a command: projections, snapshots and refusals."""

import asyncio
import time
from collections import deque
from contextlib import suppress
from contextvars import Context

from eventsourcing.persistence import PersistenceError

from turnlog.referee.group_commit import Commit
from turnlog.referee.referee import Referee
from turnlog.store.refusals import KEPT_PER_SEAT
from turnlog.v1.audit_service_pb2 import RefusedCommand

HURRIED_SECONDS = 0.01
"""From the start of one pass to the next, while a feed is waiting."""
UNHURRIED_SECONDS = 0.1
"""The pause otherwise, for each node, since any node's pass projects the entries of all."""
IDLE_SECONDS = 1
BACKLOG = 20_000
"""Seats whose refusals may wait to be written. Beyond that, new ones are dropped."""


class Follower:
    def __init__(self, referee: Referee) -> None:
        self._store = referee.store
        self._threads = referee.threads
        self._uptime = referee.uptime
        self._refusals: dict[tuple[str, int], deque[RefusedCommand]] = {}
        self._has_work = asyncio.Event()
        self._advanced = asyncio.Event()
        self._following = asyncio.Lock()
        self._passes = self._readers = self._heard = 0
        self._wanted = asyncio.Event()
        self._complete_as_of = time.monotonic()
        self.position = 0
        """Every projection has reached this position of the log."""
        referee.commits.listeners.append(self._note)

    @property
    def lag(self) -> float:
        """The projections hold all that was committed this many seconds ago."""
        return time.monotonic() - self._complete_as_of

    @property
    def has_readers(self) -> bool:
        return self._readers > 0

    def _note(self, commit: Commit) -> None:
        for match_state in commit.states:
            self._store.log.offer_snapshot(match_state)
        self._has_work.set()

    def keep_refusal(self, match_id: str, refusal: RefusedCommand) -> None:
        """Each seat has a queue of its own, so that one's flood cannot push out another's."""
        seat = match_id, refusal.seat
        if seat in self._refusals or len(self._refusals) < BACKLOG:
            self._refusals.setdefault(seat, deque(maxlen=KEPT_PER_SEAT)).append(refusal)
        self._has_work.set()

    def hear_of(self, position: int) -> None:
        """The node that commits also projects, so there is no hurry unless a feed is waiting."""
        self._heard = position
        if self._readers and position > self.position:
            self._has_work.set()

    async def follow(self) -> None:
        """Wait for a commit, or for a while in case another node has some, and then catch up."""
        pause = min(UNHURRIED_SECONDS * self._uptime.nodes, IDLE_SECONDS)
        for event, seconds in ((self._wanted, pause), (self._has_work, IDLE_SECONDS)):
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await event.wait()
        began = time.monotonic()
        await self.catch_up()
        await asyncio.sleep(began + HURRIED_SECONDS - time.monotonic())

    async def catch_up(self) -> None:
        """Returns once the projections hold all that was committed before the call."""
        # In a task of its own, no caller is charged for it, or holds its lock while being slowed.
        await asyncio.create_task(self._catch_up(), context=Context())

    async def _catch_up(self) -> None:
        begun = self._passes
        async with self._following:
            if self._passes > begun + 1:
                return  # A whole pass has begun and ended since the call.
            self._has_work.clear()
            started, waiting, self._refusals = time.monotonic(), self._refusals, {}
            refusals = [(id_, each) for (id_, _), queue in waiting.items() for each in queue]
            try:
                goal = await self._threads.follower(self._write, refusals)
            except PersistenceError:
                for match_id, refusal in refusals:
                    self.keep_refusal(match_id, refusal)
                raise
            project = self._store.project_towards
            while (reached := await self._threads.follower(project, goal)) < goal:
                self._reach(reached)
            self._reach(reached)
            self._passes += 1
            self._complete_as_of = started

    async def advanced(self) -> None:
        """Wait until `position` rises."""
        self._readers += 1
        self._wanted.set()
        try:
            self.hear_of(self._heard)
            await self._advanced.wait()
        finally:
            self._readers -= 1
            if not self._readers:
                self._wanted.clear()

    def wake_readers(self) -> None:
        self._advanced.set()
        self._advanced = asyncio.Event()

    def _reach(self, position: int) -> None:
        if position != self.position:
            self.position = position
            self.wake_readers()

    def _write(self, refusals: list[tuple[str, RefusedCommand]]) -> int:
        if not self._store.database.read_only:
            self._store.log.save_snapshots()
        self._store.database.sequence()
        self._store.refusals.add(refusals)
        return self._store.log.last_position()
