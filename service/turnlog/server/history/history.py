"""Runs callers' reads of the past in turn, and where they cannot slow live play."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from turnlog.admission.limits import lane
from turnlog.admission.shares import Shares, Tenant
from turnlog.admission.slots import Slots
from turnlog.failures import Failure, no_match
from turnlog.match.model.entry import Entry
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import span
from turnlog.referee.threads import Threads
from turnlog.server.auth.tokens import Caller
from turnlog.server.history import reads
from turnlog.server.history.worker import Location
from turnlog.server.history.workers import Workers
from turnlog.store.store import Store
from turnlog.v1.errors_pb2 import ERROR_REASON_ENTRY_NOT_FOUND

T = TypeVar("T")
P = ParamSpec("P")

STAFF_READS = 4
"""At once, for one caller. A seat or a spectator has one."""
THREAD_DEBT_SECONDS = 0.01
"""A caller that owes more has even its short reads sent to a worker."""
LONG_MATCH = 1000
"""Entries. To read more at once takes over a second, and may take minutes."""


class History:
    def __init__(
        self,
        store: Store,
        threads: Threads,
        shares: Shares,
        location: Location,
        workers: int,
        patience: float,
    ) -> None:
        """`patience` is the seconds that a worker gets for a page, or for LONG_MATCH entries."""
        self._store = store
        self._threads = threads
        self._shares = shares
        self._patience = patience
        self._workers = Workers(location)
        self._slots = Slots(workers)
        self._long_slots = Slots(workers)
        """Long reads have workers of their own, so that no other read waits for one."""
        self._long_turns = defaultdict[Tenant, asyncio.Semaphore](
            lambda: asyncio.Semaphore(max(1, workers - 1))
        )
        """Even a namespace that is alone leaves one of those free, for a rival that may come."""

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
        result: T = await asyncio.create_task(self._read(caller, is_short, 0, read, args))
        return result

    async def read_whole(
        self,
        caller: Caller,
        is_short: bool,
        read: Callable[Concatenate[Store, reads.Export, P], T],
        export: reads.Export,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """For a read that takes a whole match, where the others take a page."""
        reading = self._read(caller, is_short, export.seq, read, (export, *args))
        result: T = await asyncio.create_task(reading)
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
        self._workers.close()

    async def _read(
        self,
        caller: Caller,
        is_short: bool,
        entries: int,
        read: Callable[..., Any],
        args: tuple[Any, ...],
    ) -> Any:
        share = self._shares.of(caller)
        is_long = entries > LONG_MATCH
        seconds = self._patience * max(1, entries / LONG_MATCH)

        def in_worker() -> asyncio.Task[Any]:
            return asyncio.create_task(self._workers.run(share, seconds, read, args))

        async with lane(share, "history", 1 if share.is_player else STAFF_READS):
            is_greedy = share.is_player and share.debt(time.monotonic()) > THREAD_DEBT_SECONDS
            if is_short and not is_greedy:
                return await _finished(self._threads.slow(read, self._store, *args))
            if is_long:
                async with self._long_turns[share.tenant], self._long_slots.taken(share):
                    return await _finished(in_worker())
            async with self._slots.taken(share):
                return await _finished(in_worker())


async def _finished(running: asyncio.Future[T]) -> T:
    """A caller that hangs up keeps its place until its work is done, so it cannot pile work up."""
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        await asyncio.gather(running, return_exceptions=True)
        raise


def _require_entry(head: MatchState, seq: int) -> None:
    if not 1 <= seq <= head.seq:
        message = f"The match has entries 1 to {head.seq}, so no entry {seq}."
        raise Failure(ERROR_REASON_ENTRY_NOT_FOUND, message)
