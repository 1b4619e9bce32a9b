"""Runs callers' reads of the past in turn, and where they cannot slow live play."""

import asyncio
import time
from collections.abc import Callable, Hashable
from contextlib import nullcontext
from typing import Any, Concatenate, ParamSpec, TypeVar
from weakref import WeakValueDictionary

from turnlog.admission.shares import Shares
from turnlog.failures import Failure, no_match
from turnlog.match.model.entry import Entry
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import span
from turnlog.referee.threads import Pool, Threads
from turnlog.server.auth.tokens import Caller
from turnlog.server.history import reads
from turnlog.server.history.worker import Location, Worker
from turnlog.store.store import Store
from turnlog.v1.errors_pb2 import ERROR_REASON_ENTRY_NOT_FOUND

T = TypeVar("T")
P = ParamSpec("P")

STAFF_READS = 4
"""At once, for one caller. A seat or a spectator has one."""
THREAD_DEBT_SECONDS = 0.01
"""A caller that owes more has even its short reads sent to a worker."""


class History:
    def __init__(
        self, store: Store, threads: Threads, shares: Shares, location: Location, workers: int
    ) -> None:
        self._store = store
        self._threads = threads
        self._shares = shares
        self._workers = [Worker(location) for _ in range(workers)]
        self._idle = asyncio.LifoQueue[Worker]()
        for worker in self._workers:
            self._idle.put_nowait(worker)
        self._has_idle = asyncio.Semaphore(workers)
        self._waiting_threads = Pool("history", workers)
        self._whole_reads = asyncio.Semaphore(max(1, workers - 1))
        """They may take minutes, so they leave one worker to the others."""
        self._turns: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()

    async def read(
        self,
        caller: Caller,
        is_short: bool,
        read: Callable[Concatenate[Store, P], T],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """A short read takes a few milliseconds at most, which a thread can spare."""
        # It is a task of its own, so that a caller which is being slowed holds no worker meanwhile.
        result: T = await asyncio.create_task(self._read(caller, is_short, False, read, args))
        return result

    async def read_whole(
        self,
        caller: Caller,
        is_short: bool,
        read: Callable[Concatenate[Store, P], T],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """For a read that takes a whole match, where the others take a page."""
        result: T = await asyncio.create_task(self._read(caller, is_short, True, read, args))
        return result

    async def entry_at(self, head: MatchState, seq: int) -> Entry:
        _require_entry(head, seq)
        if seq == head.seq:
            return head.entry
        found = await self._threads.quick(self._store.log.entries, head.match_id, seq - 1, 1)
        if not found:
            raise no_match(head.match_id)
        return found[0]

    async def state_at(self, caller: Caller, head: MatchState, seq: int) -> MatchState:
        _require_entry(head, seq)
        if seq == head.seq:
            return head
        snapshot = await self.read(caller, True, reads.snapshot_at, head.match_id, seq)
        return snapshot.restore(self._store.games)

    async def delayed(self, caller: Caller, head: MatchState, now: int) -> MatchState:
        """The latest state that is at least as old as the caller's delay."""
        latest = now - caller.delay
        if not caller.delay or head.entry.time <= latest:
            return head
        if head.first_entry.time > latest:
            late = span(caller.delay)
            message = f"This token sees the match {late} late, and it is not that old yet."
            raise Failure(ERROR_REASON_ENTRY_NOT_FOUND, message)
        found = await self.read(caller, True, reads.snapshot_as_of, head.match_id, head.seq, latest)
        return found.restore(self._store.games)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
        self._waiting_threads.close()

    async def _read(
        self,
        caller: Caller,
        is_short: bool,
        is_whole: bool,
        read: Callable[..., Any],
        args: tuple[Any, ...],
    ) -> Any:
        share = self._shares.of(caller)
        turn = self._turns.setdefault(
            caller.account, asyncio.Semaphore(1 if share.is_player else STAFF_READS)
        )
        async with turn:
            is_greedy = share.is_player and share.debt(time.monotonic()) > THREAD_DEBT_SECONDS
            if is_short and not is_greedy:
                return await _finished(self._threads.slow(read, self._store, *args))
            async with self._whole_reads if is_whole else nullcontext(), self._has_idle:
                worker = self._idle.get_nowait()
                try:
                    return await _finished(self._waiting_threads(worker.run, read, *args))
                finally:
                    self._idle.put_nowait(worker)


async def _finished(running: asyncio.Future[T]) -> T:
    """Work in a thread cannot be stopped, so a caller that hangs up keeps its place until then."""
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        await asyncio.gather(running, return_exceptions=True)
        raise


def _require_entry(head: MatchState, seq: int) -> None:
    if not 1 <= seq <= head.seq:
        message = f"The match has entries 1 to {head.seq}, so no entry {seq}."
        raise Failure(ERROR_REASON_ENTRY_NOT_FOUND, message)
