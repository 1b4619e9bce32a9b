"""The two-way streams, which go on over a new call when theirs breaks."""

import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable
from functools import partial
from typing import Generic, TypeVar

import grpc

from turnlog.client.errors import TurnlogError, Unavailable, stream_closed
from turnlog.client.heartbeats import silence_limit
from turnlog.client.methods import PLAY, WATCH_MANY, Method
from turnlog.client.pending import next_message, retryable_failure, with_id
from turnlog.client.session import Retries, Session
from turnlog.client.transports.base import Pack, Worker
from turnlog.client.watches import OpenWatches, next_change
from turnlog.v1.match_service_pb2 import SubmitRequest, SubmitResult, WatchRequest, WatchResult

R = TypeVar("R")


class _Reconnecting(ABC, Generic[R]):
    """Any thread may write, and one receives. The lock is never held during a wait."""

    def __init__(self, session: Session, method: Method, pack: Pack) -> None:
        self._session, self._method, self._pack = session, method, pack
        self._lock = threading.Lock()
        self._limit: float | None = None
        self._is_closed = False
        self._connect()

    @abstractmethod
    def _outstanding(self) -> Iterable[object]:
        """What a new call must be told."""

    @abstractmethod
    def _take(self, result: R) -> bool:
        """Note a result, and say whether the caller gets it. Raises a retryable error."""

    async def receive(self) -> R:
        retries = Retries(self._session)
        while not self._is_closed:
            try:
                while not self._results:
                    await self._read(retries)
                with self._lock:
                    if self._take(result := self._results.popleft()):
                        return result
            except (grpc.RpcError, TurnlogError, TimeoutError) as failure:
                self._call.cancel()
                self._results.clear()
                if not self._is_closed:
                    await retries.pause_after(failure)
                    self._connect()
        raise stream_closed()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._call.cancel()

    async def _read(self, retries: Retries) -> None:
        if (response := await self._call.read(self._limit)) is None:
            raise Unavailable("The stream ended early.", grpc.StatusCode.UNAVAILABLE)
        self._results.extend(response.results)
        self._limit = silence_limit(await self._call.headers())
        if not response.results:
            self._heartbeats += 1
            if self._heartbeats > 1:
                retries.reset()  # The call has outlasted a whole interval.

    def _connect(self) -> None:
        transport, metadata = self._session.transport, self._session.metadata()
        self._results, self._heartbeats = deque[R](), 0
        with self._lock:
            if not self._is_closed:
                stub, unsent = transport.stub(self._method, "stream_stream"), self._outstanding()
                self._call = transport.two_way(stub, metadata, deque(unsent), self._pack)


class Play(_Reconnecting[SubmitResult]):
    def __init__(self, session: Session) -> None:
        self._unanswered: deque[SubmitRequest] = deque()
        super().__init__(session, PLAY, next_message)

    def send(self, request: SubmitRequest) -> None:
        request = with_id(request)
        with self._lock:
            if self._is_closed:
                raise stream_closed()
            self._unanswered.append(request)
            self._call.write(request)

    def _outstanding(self) -> Iterable[object]:
        return self._unanswered

    def _take(self, result: SubmitResult) -> bool:
        if error := retryable_failure(result):
            raise error
        self._unanswered.popleft()
        return True


class SignedPlay:
    """A signature names the entry before, so each command waits for the last one's answer."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._worker: Worker[list[SubmitResult]] = session.transport.worker()

    def send(self, request: SubmitRequest) -> None:
        self._worker.add(partial(self._session.submit_batch, [with_id(request)]))

    async def receive(self) -> SubmitResult:
        return (await self._worker.result())[0]

    def close(self) -> None:
        self._worker.close()


class WatchMany(_Reconnecting[WatchResult]):
    def __init__(self, session: Session) -> None:
        self._watches = OpenWatches()
        super().__init__(session, WATCH_MANY, next_change)

    def start(self, request: WatchRequest) -> int:
        with self._lock:
            change = self._watches.start(request)
            watch_id = change.start[0].watch_id
            self._call.write(change)
        return watch_id

    def stop(self, watch_id: int) -> None:
        with self._lock:
            self._call.write(self._watches.stop(watch_id))

    def _outstanding(self) -> Iterable[object]:
        return self._watches.starts()

    def _take(self, result: WatchResult) -> bool:
        return self._watches.take(result)


class Sending:
    """`send` commands, and `receive` their results in the same order.

    If the stream breaks, the unanswered commands go again on a new one.
    """

    def __init__(self, session: Session) -> None:
        self._stream = Play(session) if session.signing is None else SignedPlay(session)
        self.send, self.close = self._stream.send, self._stream.close


class Watching:
    """`start` and `stop` watches, and `receive` their results, which `response_of` unwraps.

    `start` returns the `watch_id` that its results will have. A watch has ended after `over` or an
    error. If the stream breaks or falls silent, each goes on from its last result on a new one.
    """

    def __init__(self, session: Session) -> None:
        self._stream = stream = WatchMany(session)
        self.start, self.stop, self.close = stream.start, stream.stop, stream.close
