"""Shares the event loop fairly among seat and spectator tokens, by what their work costs.

Each such caller owes the processor time that was spent on it, and the debt shrinks as time passes.
A caller that owes little is served at once. One that owes more is served in short slices, with all
other work in between. One that owes a whole burst waits for its debt to shrink. So a greedy caller
is slowed, not refused, and nobody waits for more than a slice of its work.
"""

import asyncio
import time
import types
from collections import Counter, defaultdict, deque
from collections.abc import (
    AsyncIterator,
    Awaitable,
    Callable,
    Coroutine,
    Generator,
    Hashable,
    Iterator,
)
from contextlib import asynccontextmanager, contextmanager
from typing import Any, TypeVar

from turnlog.failures import Failure
from turnlog.referee.threads import charge_to
from turnlog.server.auth.tokens import Caller
from turnlog.v1.errors_pb2 import ERROR_REASON_RATE_LIMITED

T = TypeVar("T")

ALLOWANCE_SECONDS = 0.003
"""The debt up to which a caller is served at once. It covers any one ordinary call."""
SLICE_SECONDS = 0.0005
BURST_SECONDS = 0.25
"""The debt from which a caller waits. It covers one move sent to a few thousand watchers."""
MOST_STEPS_IN_A_SLICE = 32

CALL_SECONDS, MESSAGE_SECONDS, BYTE_SECONDS = 0.0002, 0.0001, 1e-8
"""What a port spends on a call, a message and a byte, where no timer of ours sees it."""
FAILURE_SECONDS = 0.001
"""The same, for a call that fails: its error is raised through the port, and sent as a status."""

RUNNING_CALLS = 2
"""For each RPC, so that a caller's reads never hold up its own moves."""
WAITING_CALLS = 1000
BUSY_STREAMS = 50
"""Open streams other than watches. Each may hold a whole message."""
PENDING_COMMANDS = 4
LOG_LINES_A_SECOND = 10


def _too_many(what: str) -> Failure:
    return Failure(ERROR_REASON_RATE_LIMITED, f"This token has too many {what}. Slow down.")


class Share:
    """One caller's account, and its places in the queues."""

    def __init__(self, rate: float, on_queued: Callable[["Share"], None]) -> None:
        self._rate = rate
        self._on_queued = on_queued
        self._debt = self._debt_as_of = 0.0
        self._step_seconds = SLICE_SECONDS
        self._turns: deque[asyncio.Future[None]] = deque()
        self._lanes: dict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(RUNNING_CALLS)
        )
        self._open: Counter[str] = Counter()
        self._log_second = self._logged = 0
        self.pending_commands = asyncio.Semaphore(PENDING_COMMANDS)

    def debt(self) -> float:
        return max(0, self._debt - (time.monotonic() - self._debt_as_of) * self._rate)

    @property
    def is_unused(self) -> bool:
        return not (self._open.total() or self.debt())

    def charge(self, seconds: float) -> None:
        self._debt = min(self.debt() + seconds, 2 * BURST_SECONDS)
        self._debt_as_of = time.monotonic()

    def may_log(self) -> bool:
        if (second := int(time.monotonic())) != self._log_second:
            self._log_second, self._logged = second, 0
        self._logged += 1
        return self._logged <= LOG_LINES_A_SECOND

    def charge_for_message(self, size: int) -> None:
        self.charge(MESSAGE_SECONDS + size * BYTE_SECONDS)

    @asynccontextmanager
    async def call(self, rpc: str) -> AsyncIterator[None]:
        if self._open["calls"] >= WAITING_CALLS:
            raise _too_many(f"calls waiting for an answer; the limit is {WAITING_CALLS:,}")
        with self._holding("calls"):
            async with self.lane(rpc):
                yield

    @contextmanager
    def stream(self, *, is_watch: bool) -> Iterator[None]:
        if not is_watch and self._open["streams"] >= BUSY_STREAMS:
            raise _too_many(f"open streams besides watches; the limit is {BUSY_STREAMS}")
        with self._holding("watches" if is_watch else "streams"):
            yield

    def lane(self, name: str) -> asyncio.Semaphore:
        """Lets only a few of one kind of work run at once."""
        return self._lanes[name]

    async def in_turn(self, rpc: str, work: Callable[[], Awaitable[T]]) -> T:
        async with self.lane(rpc):
            return await work()

    async def metered(self, work: Coroutine[Any, Any, T]) -> T:
        """Run `work` at this caller's expense. Wherever it awaits, it may also wait its turn,
        so it must not hold a lock that others need."""
        charge_to.set(self.charge)
        return await self._step_through(work)

    def serve_slice(self) -> bool:
        """Let about a slice's worth of waiting steps run. Returns whether more are waiting."""
        steps = min(MOST_STEPS_IN_A_SLICE, max(1, int(SLICE_SECONDS / self._step_seconds)))
        while steps and self._turns:
            if not (turn := self._turns.popleft()).done():
                turn.set_result(None)
                steps -= 1
        return bool(self._turns)

    @contextmanager
    def _holding(self, kind: str) -> Iterator[None]:
        self._open[kind] += 1
        self.charge(CALL_SECONDS)
        try:
            yield
        finally:
            self._open[kind] -= 1

    @types.coroutine
    def _step_through(self, work: Coroutine[Any, Any, T]) -> Generator[Any, None, T]:
        """Drives `work` as a task would. A step is what it does from one await to the next."""
        error: BaseException | None = None
        while True:
            is_cancelled = error is not None and not isinstance(error, Exception)
            if not is_cancelled and (self._turns or self.debt() > ALLOWANCE_SECONDS):
                self._turns.append(asyncio.Future())
                self._on_queued(self)
                try:
                    yield from self._turns[-1].__await__()
                except BaseException as interruption:
                    error = interruption
            began, unseen = time.thread_time(), 0.0
            try:
                awaited = work.send(None) if error is None else work.throw(error)
            except StopIteration as done:
                result: T = done.value
                return result
            except Exception:
                unseen = FAILURE_SECONDS
                raise
            finally:
                error, seconds = None, time.thread_time() - began + unseen
                self._step_seconds = max(seconds, 0.9 * self._step_seconds, 1e-6)
                self.charge(seconds)
            try:
                yield awaited
            except BaseException as thrown:
                error = thrown


class Shares:
    def __init__(self, rate: float) -> None:
        """`rate` is the part of one core's time that a caller may go on using."""
        self._rate = rate
        self._shares: dict[Hashable, Share] = {}
        self._queued: set[Share] = set()
        self._has_queue = asyncio.Event()

    @property
    def slowed(self) -> int:
        """How many callers are waiting for their turn."""
        return len(self._queued)

    def of(self, caller: Caller) -> Share | None:
        """None for staff, since a service speaks for many matches."""
        if not caller.match_id:
            return None
        share = self._shares.get(caller.account)
        if share is None:
            share = self._shares[caller.account] = Share(self._rate, self._queue)
        return share

    async def run(self) -> None:
        """Serve one slice for each pass of the event loop, to the caller that owes least."""
        while True:
            await self._has_queue.wait()
            share = min(self._queued, key=Share.debt)
            if share.debt() > BURST_SECONDS:
                await asyncio.sleep(0.001)
                continue
            if not share.serve_slice():
                self._queued.remove(share)
                if not self._queued:
                    self._has_queue.clear()
            await asyncio.sleep(0)

    async def forget_unused(self) -> None:
        self._shares = {key: share for key, share in self._shares.items() if not share.is_unused}

    def _queue(self, share: Share) -> None:
        self._queued.add(share)
        self._has_queue.set()
