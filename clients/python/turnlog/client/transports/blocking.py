"""A transport whose coroutines block, and never suspend."""

import threading
import time
from collections import deque
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterator
from queue import SimpleQueue
from typing import Any, TypeVar

import grpc
from google.protobuf.message import Message

from turnlog.client.errors import stream_closed
from turnlog.client.heartbeats import WATCHDOG
from turnlog.client.transports.base import Metadata, Pack, Stream, Transport, TwoWay, Worker

T = TypeVar("T")


def finish(steps: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine that waits only through this transport."""
    try:
        steps.send(None)
    except StopIteration as end:
        result: T = end.value
        return result
    raise RuntimeError("The blocking client waited for an event loop.")


def iterate(messages: AsyncGenerator[T, None]) -> Iterator[T]:
    try:
        while True:
            yield finish(messages.asend(None))
    except StopAsyncIteration:
        return
    finally:
        finish(messages.aclose())


class BlockingTransport(Transport):
    api = grpc

    async def wait(self, answer: Any) -> Any:
        return answer

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def offload(self, work: Callable[..., T], *args: Any) -> T:
        return work(*args)

    def stream(self, call: Any) -> Stream:
        return _Stream(call)

    def two_way(self, stub: Any, metadata: Metadata, unsent: deque[Any], pack: Pack) -> TwoWay:
        return _TwoWay(stub, metadata, unsent, pack)

    def worker(self) -> Worker[Any]:
        return _Worker()


class _Stream(Stream):
    def __init__(self, call: Any) -> None:
        self._call = call

    async def read(self, seconds: float | None) -> Any:
        return WATCHDOG.read(self._call, seconds)

    async def headers(self) -> Any:
        return self._call.initial_metadata()

    def cancel(self) -> None:
        self._call.cancel()


class _TwoWay(_Stream, TwoWay):
    def __init__(self, stub: Any, metadata: Metadata, unsent: deque[Any], pack: Pack) -> None:
        self._unsent, self._changed = unsent, threading.Event()
        self._is_cancelled = False
        super().__init__(stub(self._messages(pack), metadata=metadata))

    def write(self, item: object) -> None:
        self._unsent.append(item)
        self._changed.set()

    def cancel(self) -> None:
        super().cancel()
        self._is_cancelled = True
        self._changed.set()

    def _messages(self, pack: Pack) -> Iterator[Message]:
        """gRPC reads these in a thread of its own."""
        while not self._is_cancelled:
            if self._unsent:
                yield pack(self._unsent)
            else:
                self._changed.wait()
                self._changed.clear()


class _Worker(Worker[T]):
    """`add` does its job before it returns."""

    def __init__(self) -> None:
        self._results = SimpleQueue[T | None]()
        self._lock = threading.Lock()
        self._is_closed = False

    def add(self, job: Callable[[], Coroutine[Any, Any, T]]) -> None:
        with self._lock:
            if self._is_closed:
                raise stream_closed()
            self._results.put(finish(job()))

    async def result(self) -> T:
        if self._is_closed or (result := self._results.get()) is None:
            raise stream_closed()
        return result

    def close(self) -> None:
        self._is_closed = True
        self._results.put(None)
