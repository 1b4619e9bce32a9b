"""Shares the event loop. A step is what a call does from one await to the next.

A light caller's steps run at once. All others together get one slice of each pass of the loop, so
nobody waits for more than a slice, and yet a caller that is alone has the loop to itself.
"""

import asyncio
import math
import time
import types
from collections import deque
from collections.abc import Callable, Coroutine, Generator
from contextvars import Context
from typing import Any, TypeVar

from turnlog.admission.fair_queue import FairQueue
from turnlog.admission.shares import BURST_SECONDS, LIGHT_SECONDS, Share, Tenant, current_share
from turnlog.failures import Overrun

T = TypeVar("T")

SLICE_SECONDS = 0.0005
WIDE_SLICE_SECONDS = 0.01
"""For a service whose namespace has no rivals. Each pass of the loop costs it something."""
LEAST_PART = 1 / 256
"""Of a slice, that a step counts for."""
LULL_PASSES, LULL_SECONDS, MOST_INTAKE_SECONDS, SERVING_PASSES = 12, 0.0005, 0.25, 4
EXPRESS_SECONDS = 0.02
FAILURE_SECONDS = 0.001
"""What a port spends on raising an error and sending it as a status, where no timer sees it."""


def slice_for(share: Share, now: float) -> float:
    is_narrow = share.is_player or share.tenant.has_rivals(now)
    return SLICE_SECONDS if is_narrow else WIDE_SLICE_SECONDS


class Slicer:
    """Cuts a long loop, such as over a batch, into steps of a slice each."""

    __slots__ = ("_ends", "_share")

    def __init__(self, share: Share) -> None:
        self._share = share
        self._begin()

    async def pause_if_due(self) -> None:
        if self._share.is_player or time.perf_counter() > self._ends:
            await asyncio.sleep(0)
            self._begin()

    def _begin(self) -> None:
        self._ends = time.perf_counter() + slice_for(self._share, time.monotonic())


class Intake:
    """gRPC takes several passes to hand over one new call, and does so first come, first served.

    So while namespaces compete and calls keep coming, slices stop until there is a lull. A flood
    then waits for its turns here, and not inside gRPC, ahead of a rival's calls.
    """

    def __init__(self) -> None:
        self._arrived = self._began = 0.0
        self._quiet_passes, self._serving_passes = LULL_PASSES, 0

    def note_arrival(self, now: float) -> None:
        self._arrived, self._quiet_passes = now, 0

    def takes_this_pass(self, now: float) -> bool:
        if self._serving_passes:
            self._serving_passes -= 1
            return False
        if self._quiet_passes >= LULL_PASSES and not self._began:
            return False
        self._began = self._began or now
        self._quiet_passes += 1
        is_lull = self._quiet_passes >= LULL_PASSES and now - self._arrived >= LULL_SECONDS
        if is_lull or now - self._began > MOST_INTAKE_SECONDS:
            self._began, self._serving_passes = 0, SERVING_PASSES
        return True


class Turns:
    def __init__(self) -> None:
        self._waiting: dict[Share, deque[asyncio.Future[None]]] = {}
        self._queue = FairQueue[Share]()
        self._used = 0.0
        """How much of this pass's slice, from 0 to 1."""
        self._is_timing_pass = False
        self._intake = Intake()
        self._express_calls, self._express_ends, self._last_crowded = 0, 0.0, -math.inf

    @property
    def slowed(self) -> int:
        """How many callers are waiting for their turn."""
        return len(self._waiting)

    async def run(self, share: Share, work: Coroutine[Any, Any, T], is_move: bool = False) -> T:
        """Run `work` at the share's expense. Wherever it awaits, it may also wait its turn, so it
        must not hold a lock that others need. A move waits only for its own caller's sake."""
        current_share.set(share)
        self.note_arrival(share)
        return await self._step_through(share, work, is_move)

    def note_arrival(self, share: Share) -> None:
        """A call that waits for something else before it runs must say that it has come."""
        if share.tenant.has_rivals(now := time.monotonic()):
            self._intake.note_arrival(now)

    async def call(self, share: Share, work: Coroutine[Any, Any, T], is_move: bool = False) -> T:
        """As `run`, for one request and its answer.

        A modest namespace's call has a crowded node to itself for a moment, since threads crawl
        while the loop is busy. It pays for part of what the others lose.
        """
        began = time.monotonic()
        if began - self._last_crowded > EXPRESS_SECONDS or not share.tenant.is_modest():
            return await self.run(share, work, is_move)
        self._express_calls += 1
        self._express_ends = began + EXPRESS_SECONDS
        try:
            return await self.run(share, work, is_move)
        finally:
            self._express_calls -= 1
            self._intake.note_arrival(now := time.monotonic())  # Its answer takes passes too.
            share.tenant.add(0, min(now - began, EXPRESS_SECONDS) / 4, now)

    def spawn(
        self, share: Share, work: Coroutine[Any, Any, T], is_move: bool = False
    ) -> asyncio.Task[T]:
        task = asyncio.create_task(self.run(share, work, is_move))
        task.add_done_callback(lambda _: work.close())  # It may be cancelled before it begins.
        return task

    def step(self, share: Share, work: Callable[[], None]) -> None:
        """Do work that never awaits at the share's expense: now, or else when its turn comes."""
        if turn := self._turn_for(share, is_move=False):
            turn.add_done_callback(lambda _: _take_step(share, work))
        else:
            _take_step(share, work)

    @types.coroutine
    def _step_through(
        self, share: Share, work: Coroutine[Any, Any, T], is_move: bool
    ) -> Generator[Any, None, T]:
        """Drives `work` as a task would."""
        error: BaseException | None = None
        while True:
            is_cancelled = error is not None and not isinstance(error, Exception)
            if not is_cancelled and (turn := self._turn_for(share, is_move)):
                try:
                    yield from turn.__await__()
                except BaseException as interruption:
                    error = interruption
            began, unseen = time.thread_time(), 0.0
            try:
                awaited = work.send(None) if error is None else work.throw(error)
            except StopIteration as done:
                result: T = done.value
                return result
            except Overrun as overrun:
                raise overrun.failure() from None
            except Exception:
                unseen = FAILURE_SECONDS
                raise
            finally:
                error = None
                _charge_for_step(share, time.thread_time() - began + unseen)
            try:
                yield awaited
            except BaseException as thrown:
                error = thrown

    def _turn_for(self, share: Share, is_move: bool) -> asyncio.Future[None] | None:
        """None if the step may run now."""
        now = time.monotonic()
        if share not in self._waiting:
            if share.debt(now) <= LIGHT_SECONDS if is_move else share.is_light(now):
                return None
            if not self._queue and self._used < 1 and not _is_over_burst(share, now):
                self._use(share, now)
                return None
            self._waiting[share] = deque()
            self._enqueue(share)
        turn = asyncio.Future[None]()
        self._waiting[share].append(turn)
        return turn

    def _use(self, share: Share, now: float) -> None:
        whole = slice_for(share, now)
        part = share.step_seconds / whole
        self._used += part if part > LEAST_PART else LEAST_PART
        # Timing a pass costs as much as a small step. Until then, several count as one.
        if self._used > 0.5 or whole == SLICE_SECONDS:
            self._time_pass()

    def _enqueue(self, share: Share) -> None:
        self._queue.push(share, share)
        self._time_pass()

    def _time_pass(self) -> None:
        if not self._is_timing_pass:
            self._is_timing_pass = True
            asyncio.get_running_loop().call_soon(self._next_pass, context=Context())

    def _next_pass(self) -> None:
        self._used, self._is_timing_pass, now = 0, False, time.monotonic()
        if self._queue:
            self._last_crowded = now
        is_intake = self._intake.takes_this_pass(now)
        is_express = self._express_calls > 0 and now < self._express_ends
        may_go = Tenant.is_modest if is_intake or is_express else None
        while self._used < 1 and (first := self._queue.pop(may_go)):
            share = first[1]
            if _is_over_burst(share, now):
                wait = max(0.001, share.seconds_until_debt_is(BURST_SECONDS, now))
                asyncio.get_running_loop().call_later(wait, self._enqueue, share)
            else:
                self._serve(share, now)
        if is_intake:
            self._used = 1
            self._time_pass()
        elif is_express:
            self._used = 1
            asyncio.get_running_loop().call_later(0.001, self._time_pass, context=Context())

    def _serve(self, share: Share, now: float) -> None:
        turns = self._waiting[share]
        while turns and self._used < 1:
            if not (turn := turns.popleft()).done():
                turn.set_result(None)
                self._use(share, now)
        if turns:
            self._enqueue(share)
        else:
            del self._waiting[share]


def _take_step(share: Share, work: Callable[[], None]) -> None:
    began = time.thread_time()
    work()
    _charge_for_step(share, time.thread_time() - began)


def _charge_for_step(share: Share, seconds: float) -> None:
    faded = 0.9 * share.step_seconds
    share.step_seconds = seconds if seconds > faded else faded
    share.charge(seconds)


def _is_over_burst(share: Share, now: float) -> bool:
    """A player is slowed even on an idle server, since one token may be in many hands."""
    return share.is_player and share.debt(now) > BURST_SECONDS
