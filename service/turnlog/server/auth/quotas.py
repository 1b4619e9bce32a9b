"""How much each caller may ask of this node."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from turnlog.referee.failure import Failure
from turnlog.server.auth.tokens import Caller
from turnlog.v1.errors_pb2 import ERROR_REASON_RATE_LIMITED


class Quotas:
    """Requests are counted by the second, so a caller that falls silent leaves nothing behind."""

    def __init__(self, max_rate: int, max_streams: int) -> None:
        self._max_rate = max_rate
        self._max_streams = max_streams
        self._second = 0
        self._requests: Counter[tuple[int, str]] = Counter()
        self._streams: Counter[tuple[int, str]] = Counter()

    @property
    def open_streams(self) -> int:
        return self._streams.total()

    def spend(self, caller: Caller) -> None:
        if (second := int(time.monotonic())) != self._second:
            self._second, self._requests = second, Counter()
        who = caller.role, caller.subject
        self._requests[who] += 1
        if self._requests[who] > self._max_rate:
            message = f"The limit is {self._max_rate:,} requests a second. Slow down."
            raise Failure(ERROR_REASON_RATE_LIMITED, message)

    @contextmanager
    def stream(self, caller: Caller) -> Iterator[None]:
        who = caller.role, caller.subject
        if self._streams[who] >= self._max_streams:
            message = f"The limit is {self._max_streams:,} open streams. Close some."
            raise Failure(ERROR_REASON_RATE_LIMITED, message)
        self._streams[who] += 1
        try:
            yield
        finally:
            self._streams[who] -= 1
            if not self._streams[who]:
                del self._streams[who]
