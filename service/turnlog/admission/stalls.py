"""Notices a stream whose reader has stopped taking its messages."""

import asyncio
import time


class StallTimer:
    """Ends a stream's `timeout` when one write takes too long. A timer for each write would cost
    more than most writes, so one stays set, and looks at whichever is under way when it rings."""

    def __init__(self, timeout: asyncio.Timeout, seconds: float) -> None:
        self._timeout, self._seconds = timeout, seconds
        self._timer: asyncio.TimerHandle | None = None
        self._began: float | None = None

    def begin_write(self) -> None:
        self._began = time.monotonic()
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(self._seconds, self._check)

    def end_write(self) -> None:
        self._began = None

    def close(self) -> None:
        if self._timer is not None:
            self._timer.cancel()

    def _check(self) -> None:
        self._timer = None
        if self._began is None:
            return
        if (left := self._began + self._seconds - time.monotonic()) > 0:
            self._timer = asyncio.get_running_loop().call_later(left, self._check)
        else:
            self._timeout.reschedule(0)
