"""The blocking client's two-way streams."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from queue import SimpleQueue
from typing import Any, Generic, Self, TypeVar

import grpc
from google.protobuf.message import Message

from turnlog.client import calls
from turnlog.client.calls import Calls, Retries
from turnlog.client.errors import TurnlogError
from turnlog.client.heartbeats import WATCHDOG, fell_silent, silence_limit
from turnlog.client.pending import next_message, passing_failure, with_id
from turnlog.client.watches import OpenWatches, next_change, stream_closed
from turnlog.v1.match_service_pb2 import SubmitRequest, SubmitResult, WatchRequest, WatchResult

T = TypeVar("T")


class PlayStream:
    """`send` commands, and `receive` their results in the same order.

    If the stream breaks, the unanswered commands go again on a new one.
    """

    def __init__(self, client: Calls) -> None:
        self._client = client
        self._unanswered: deque[SubmitRequest] = deque()
        self._lock = threading.Lock()
        self._connect()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def send(self, request: SubmitRequest) -> None:
        request = with_id(request)
        with self._lock:
            self._unanswered.append(request)
            self._outbox.add(request)

    def receive(self) -> SubmitResult:
        retries = Retries(self._client)
        while True:
            try:
                while not self._results:
                    self._results.extend(next(self._call).results)
                result = self._results.popleft()
                if error := passing_failure(result):
                    raise error
            except (grpc.RpcError, TurnlogError) as failure:
                self.close()
                time.sleep(retries.pause_after(failure))
                self._connect()
            else:
                with self._lock:
                    self._unanswered.popleft()
                return result

    def close(self) -> None:
        self._call.cancel()
        self._outbox.close()

    def _connect(self) -> None:
        with self._lock:
            self._outbox = _Outbox(self._unanswered, next_message)
        self._results: deque[SubmitResult] = deque()
        stub = self._client._stub(grpc, calls.PLAY, "stream_stream")
        self._call = stub(self._outbox.messages(), metadata=self._client._metadata())


class SigningPlayStream(PlayStream):
    """With `seat_keys`, `send` signs and submits its command before it returns."""

    def __init__(self, submit_batch: Callable[[list[SubmitRequest]], list[SubmitResult]]) -> None:
        self._submit_batch = submit_batch
        self._answered = SimpleQueue[SubmitResult | None]()
        self._lock = threading.Lock()
        self._is_closed = False

    def send(self, request: SubmitRequest) -> None:
        with self._lock:
            if self._is_closed:
                raise stream_closed()
            self._answered.put(self._submit_batch([request])[0])

    def receive(self) -> SubmitResult:
        if self._is_closed or (result := self._answered.get()) is None:
            raise stream_closed()
        return result

    def close(self) -> None:
        self._is_closed = True
        self._answered.put(None)


class WatchManyStream:
    """`start` and `stop` watches from any thread, and `receive` their results in one.

    If the stream breaks or falls silent, each watch goes on from its last result on a new one.
    """

    def __init__(self, client: Calls) -> None:
        self._client = client
        self._watches = OpenWatches()
        self._lock = threading.Lock()
        self._limit: float | None = None
        self._is_closed = False
        self._connect()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self, request: WatchRequest) -> int:
        """Returns the `watch_id` that its results will have."""
        with self._lock:
            change = self._watches.start(request)
            watch_id = change.start[0].watch_id
            self._outbox.add(change)
        return watch_id

    def stop(self, watch_id: int) -> None:
        with self._lock:
            self._outbox.add(self._watches.stop(watch_id))

    def receive(self) -> WatchResult:
        """`response_of` unwraps it. A watch has ended after `over` or an error."""
        retries = Retries(self._client)
        while True:
            try:
                while not self._results:
                    self._results.extend(self._read().results)
                    if not self._results and next(self._heartbeats):
                        retries.reset()  # The stream has outlasted a whole interval.
                with self._lock:
                    if self._watches.take(result := self._results.popleft()):
                        return result
            except (grpc.RpcError, TurnlogError) as failure:
                self._hang_up()
                if self._is_closed:
                    raise stream_closed() from None
                time.sleep(retries.pause_after(failure))
                self._connect()

    def close(self) -> None:
        self._is_closed = True
        self._hang_up()

    def _read(self) -> Any:
        try:
            response = WATCHDOG.read(self._call, self._limit)
        except TimeoutError:
            response = None
        if response is None:
            raise fell_silent(self._client.server)
        self._limit = silence_limit(self._call.initial_metadata())
        return response

    def _hang_up(self) -> None:
        self._call.cancel()
        self._outbox.close()

    def _connect(self) -> None:
        with self._lock:
            self._outbox = _Outbox(self._watches.starts(), next_change)
        self._results: deque[WatchResult] = deque()
        self._heartbeats = count()
        stub = self._client._stub(grpc, calls.WATCH_MANY, "stream_stream")
        self._call = stub(self._outbox.messages(), metadata=self._client._metadata())


class _Outbox(Generic[T]):
    """The requests that gRPC's thread has yet to write."""

    def __init__(self, requests: Iterable[T], pack: Callable[[deque[T]], Message]) -> None:
        self._unsent, self._pack = deque(requests), pack
        self._closed = False
        self._changed = threading.Event()

    def add(self, request: T) -> None:
        self._unsent.append(request)
        self._changed.set()

    def close(self) -> None:
        self._closed = True
        self._changed.set()

    def messages(self) -> Iterator[Message]:
        while not self._closed:
            if self._unsent:
                yield self._pack(self._unsent)
            else:
                self._changed.wait()
                self._changed.clear()
