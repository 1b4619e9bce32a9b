"""The operator's rate limits: for each caller, and for each namespace with all its callers."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from turnlog.admission.shares import Payer
from turnlog.failures import Failure
from turnlog.store.namespaces import EVERY
from turnlog.v1.errors_pb2 import ERROR_REASON_RATE_LIMITED


class Counts:
    """One namespace's."""

    __slots__ = ("admitted", "limited", "streams", "this_second")

    def __init__(self) -> None:
        self.admitted = self.limited = self.streams = self.this_second = 0

    def over_limit(self, message: str) -> Failure:
        self.limited += 1
        return Failure(ERROR_REASON_RATE_LIMITED, message)


class Quotas:
    """Requests are counted by the second, so a caller that falls silent leaves nothing behind."""

    def __init__(
        self, rate: int, streams: int, namespace_rate: int, namespace_streams: int
    ) -> None:
        self._max_rate, self._max_streams = rate, streams
        self._namespace_rate, self._namespace_streams = namespace_rate, namespace_streams
        self._second = 0
        self._requests: Counter[str] = Counter()
        self._streams: Counter[str] = Counter()
        self.by_namespace: dict[str, Counts] = {}

    @property
    def open_streams(self) -> int:
        return self._streams.total()

    def spend(self, caller: Payer) -> None:
        if (second := int(time.monotonic())) != self._second:
            self._second, self._requests = second, Counter()
            for each in self.by_namespace.values():
                each.this_second = 0
        usage = self.by_namespace.get(caller.namespace) or self._new_counts(caller)
        count = self._requests[caller.name] = self._requests[caller.name] + 1
        if count > self._max_rate:
            raise usage.over_limit(f"The limit is {self._max_rate:,} requests a second. Slow down.")
        if 0 < (most := self._namespace_rate) <= usage.this_second and caller.namespace != EVERY:
            message = f"The namespace's limit is {most:,} requests a second. Slow down."
            raise usage.over_limit(message)
        usage.this_second += 1
        usage.admitted += 1

    @contextmanager
    def stream(self, caller: Payer) -> Iterator[None]:
        who, usage = (
            caller.name,
            self.by_namespace.get(caller.namespace) or self._new_counts(caller),
        )
        if self._streams[who] >= self._max_streams:
            raise usage.over_limit(f"The limit is {self._max_streams:,} open streams. Close some.")
        if 0 < (most := self._namespace_streams) <= usage.streams and caller.namespace != EVERY:
            raise usage.over_limit(f"The namespace's limit is {most:,} open streams. Close some.")
        self._streams[who] += 1
        usage.streams += 1
        try:
            yield
        finally:
            usage.streams -= 1
            self._streams[who] -= 1
            if not self._streams[who]:
                del self._streams[who]

    def _new_counts(self, caller: Payer) -> Counts:
        return self.by_namespace.setdefault(caller.namespace, Counts())
