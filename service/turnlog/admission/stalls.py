"""Notices a stream whose reader has stopped taking its messages."""

import asyncio
import time
from collections.abc import Awaitable


class StallTimer:
    """A timeout for each write of one stream. A timer for each would cost more than most writes,
    so one stays set, and looks at whichever write is under way when it goes off."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._timer: asyncio.TimerHandle | None = None
        self._writing: asyncio.Timeout | None = None
        self._began = 0.0

    async def limit(self, write: Awaitable[None]) -> None:
        """Raises TimeoutError if the write takes too long."""
        self._began = time.monotonic()
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(self._seconds, self._check)
        try:
            async with asyncio.timeout(None) as self._writing:
                await write
        finally:
            self._writing = None

    def close(self) -> None:
        if self._timer is not None:
            self._timer.cancel()

    def _check(self) -> None:
        self._timer = None
        if self._writing is None:
            return
        if (left := self._began + self._seconds - time.monotonic()) > 0:
            self._timer = asyncio.get_running_loop().call_later(left, self._check)
        else:
            self._writing.reschedule(0)
