"""The store blocks, so the event loop hands its calls to threads."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

T = TypeVar("T")
Args = TypeVarTuple("Args")


class Threads:
    """Three pools, so that a long read never delays a commit or the loading of a match."""

    def __init__(self) -> None:
        self._commits = ThreadPoolExecutor(1, "commit")
        self._quick = ThreadPoolExecutor(3, "store")
        self._slow = ThreadPoolExecutor(2, "bulk")

    def commit(self, call: Callable[[*Args], T], *args: *Args) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._commits, call, *args)

    def quick(self, call: Callable[[*Args], T], *args: *Args) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._quick, call, *args)

    def slow(self, call: Callable[[*Args], T], *args: *Args) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._slow, call, *args)

    def close(self) -> None:
        for pool in (self._commits, self._quick, self._slow):
            pool.shutdown(cancel_futures=True)
