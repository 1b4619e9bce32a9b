"""Shares a few threads or processes, whose work cannot be interrupted once it has begun."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from turnlog.admission.fair_queue import FairQueue
from turnlog.admission.shares import Share, Tenant


class Slots:
    """A namespace that has rivals leaves one slot free, so that theirs never wait for its work."""

    def __init__(self, size: int) -> None:
        self._size = self.free = size
        self._held: Counter[Tenant] = Counter()
        self._waiting = FairQueue[Callable[[], bool]]()

    def request(self, share: Share | None, start: Callable[[], bool]) -> None:
        """Call `start` once there is a slot. It returns False if it no longer wants it."""
        self._waiting.push(share, start)
        self._hand_out()

    def release(self, share: Share | None) -> None:
        self._count(share, -1)
        self._hand_out()

    @asynccontextmanager
    async def taken(self, share: Share | None) -> AsyncIterator[None]:
        granted = asyncio.Future[None]()

        def grant() -> bool:
            if not granted.done():
                granted.set_result(None)
            return not granted.cancelled()

        self.request(share, grant)
        try:
            await granted
            yield
        finally:
            if not granted.cancel() and not granted.cancelled():
                self.release(share)

    def _hand_out(self) -> None:
        while self.free and self._waiting and (first := self._waiting.pop(self._may_take)):
            share, start = first
            if start():
                self._count(share, 1)

    def _may_take(self, tenant: Tenant) -> bool:
        leaves_one = self._held[tenant] < max(1, self._size - 1)
        return leaves_one or not tenant.has_rivals(time.monotonic())

    def _count(self, share: Share | None, taken: int) -> None:
        self.free -= taken
        if share is not None:
            self._held[share.tenant] += taken
