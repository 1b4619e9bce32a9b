"""The store blocks, so the event loop hands its calls to threads."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from typing import TypeVar, TypeVarTuple

T = TypeVar("T")
Args = TypeVarTuple("Args")

Charge = Callable[[float], None]
"""Bills a caller for so many seconds of processor time."""

charge_to: ContextVar[Charge | None] = ContextVar("charge_to", default=None)
"""Whoever pays for what the current task has threads do."""


class Pool:
    def __init__(self, name: str, size: int) -> None:
        self._executor = ThreadPoolExecutor(size, name)

    def __call__(self, call: Callable[[*Args], T], *args: *Args) -> asyncio.Future[T]:
        loop, charge = asyncio.get_running_loop(), charge_to.get()
        if charge is None:
            return loop.run_in_executor(self._executor, call, *args)

        def timed() -> T:
            began = time.thread_time()
            try:
                return call(*args)
            finally:
                loop.call_soon_threadsafe(charge, time.thread_time() - began)

        return loop.run_in_executor(self._executor, timed)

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
