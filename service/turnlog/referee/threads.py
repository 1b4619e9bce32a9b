"""The store blocks, so the event loop hands its calls to threads."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import Context
from typing import Any, TypeVar, TypeVarTuple

from turnlog.admission.shares import Share, current_share
from turnlog.admission.slots import Slots
from turnlog.failures import Overrun

T = TypeVar("T")
Args = TypeVarTuple("Args")

STUCK_SECONDS = 1


class Pool:
    """Calls wait their caller's turn, and are charged to its share."""

    def __init__(self, name: str, size: int) -> None:
        self._executor = ThreadPoolExecutor(size, name)
        self._slots = Slots(size)
        self._started: dict[asyncio.Future[Any], float] = {}

    def __call__(self, call: Callable[[*Args], T], *args: *Args) -> asyncio.Future[T]:
        loop, share = asyncio.get_running_loop(), current_share.get()
        answer: asyncio.Future[T] = loop.create_future()

        def run() -> None:
            began, result, error = time.thread_time(), None, None
            try:
                result = call(*args)
            except (Exception, Overrun) as raised:
                error = raised
            outcome = answer, share, time.thread_time() - began, result, error
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(self._finish, *outcome, context=Context())
            del outcome, error  # The error's traceback leads back here.

        def start() -> bool:
            if not answer.cancelled():
                self._started[answer] = time.monotonic()
                self._executor.submit(run)
            return not answer.cancelled()

        self._slots.request(share, start)
        return answer

    def stuck_for(self) -> float:
        """For how many seconds every thread has had the call that it has now, or one thread has
        had a call for much longer than any should take."""
        if not self._started:
            return 0
        now, began = time.monotonic(), self._started.values()
        if (longest := now - next(iter(began))) > STUCK_SECONDS:
            return longest
        return 0 if self._slots.free else now - next(reversed(began))

    def _finish(
        self,
        answer: asyncio.Future[Any],
        share: Share | None,
        seconds: float,
        result: object,
        error: Exception | Overrun | None,
    ) -> None:
        held = time.monotonic() - self._started.pop(answer)
        if share is not None:
            share.charge(seconds, held)
        if not answer.done():
            if error is None:
                answer.set_result(result)
            else:
                answer.set_exception(error.failure() if isinstance(error, Overrun) else error)
        self._slots.release(share)

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)


class Threads:
    """Each kind of work has its own, so that no queue of callers' reads delays what is urgent."""

    def __init__(self) -> None:
        self.commit = Pool("commit", 1)
        self.urgent = Pool("urgent", 2)
        """For the check-in, deadlines and revocations."""
        self.quick = Pool("store", 3)
        """For reads of a few rows, such as loading a match."""
        self.slow = Pool("bulk", 2)
        """For listings, feeds and proofs."""
        self.follower = Pool("follower", 1)

    def close(self) -> None:
        for pool in (self.commit, self.urgent, self.quick, self.slow, self.follower):
            pool.close()
