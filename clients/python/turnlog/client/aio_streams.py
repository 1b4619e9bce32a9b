"""The asyncio client's two-way streams."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from itertools import count
from typing import Any, Self, TypeVar

import grpc
from google.protobuf.message import Message

from turnlog.client import calls
from turnlog.client.calls import Calls, Retries
from turnlog.client.errors import TurnlogError, Unavailable
from turnlog.client.heartbeats import fell_silent, read_within, silence_limit
from turnlog.client.pending import next_message, passing_failure, with_id
from turnlog.client.watches import OpenWatches, next_change, stream_closed
from turnlog.v1.match_service_pb2 import SubmitRequest, SubmitResult, WatchRequest, WatchResult

T = TypeVar("T")


class AsyncPlayStream:
    """`send` commands, and `receive` their results in the same order.

    If the stream breaks, the unanswered commands go again on a new one.
    """

    def __init__(self, client: Calls) -> None:
        self._client = client
        self._unanswered: deque[SubmitRequest] = deque()
        self._connect()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    def send(self, request: SubmitRequest) -> None:
        request = with_id(request)
        self._unanswered.append(request)
        self._unsent.append(request)
        self._more.set()

    async def receive(self) -> SubmitResult:
        retries = Retries(self._client)
        while True:
            try:
                while not self._results:
                    response = await self._call.read()
                    if response is grpc.aio.EOF:
                        raise Unavailable("The stream ended early.", grpc.StatusCode.UNAVAILABLE)
                    self._results.extend(response.results)
                result = self._results.popleft()
                if error := passing_failure(result):
                    raise error
            except (grpc.RpcError, TurnlogError) as failure:
                self.close()
                await asyncio.sleep(retries.pause_after(failure))
                self._connect()
            else:
                self._unanswered.popleft()
                return result

    def close(self) -> None:
        self._writer.cancel()
        self._call.cancel()

    def _connect(self) -> None:
        self._unsent, self._more = self._unanswered.copy(), asyncio.Event()
        self._results: deque[SubmitResult] = deque()
        stub = self._client._stub(grpc.aio, calls.PLAY, "stream_stream")
        self._call = stub(metadata=self._client._metadata())
        self._writer = asyncio.create_task(
            _write(self._call, self._unsent, self._more, next_message)
        )


class AsyncSigningPlayStream(AsyncPlayStream):
    """With `seat_keys`, each command is signed and submitted once the last has its answer."""

    def __init__(
        self, submit_batch: Callable[[list[SubmitRequest]], Awaitable[list[SubmitResult]]]
    ) -> None:
        self._waiting = asyncio.Queue[SubmitRequest]()
        self._answered = asyncio.Queue[SubmitResult | None]()
        self._writer = asyncio.create_task(self._submit_each(submit_batch))
        self._writer.add_done_callback(lambda _: self._answered.put_nowait(None))

    def send(self, request: SubmitRequest) -> None:
        self._waiting.put_nowait(with_id(request))

    async def receive(self) -> SubmitResult:
        if (result := await self._answered.get()) is not None:
            return result
        self._answered.put_nowait(None)
        if not self._writer.cancelled():
            self._writer.result()
        raise stream_closed()

    def close(self) -> None:
        self._writer.cancel()

    async def _submit_each(
        self, submit_batch: Callable[[list[SubmitRequest]], Awaitable[list[SubmitResult]]]
    ) -> None:
        while True:
            self._answered.put_nowait((await submit_batch([await self._waiting.get()]))[0])


class AsyncWatchManyStream:
    """`start` and `stop` watches, and `receive` their results.

    If the stream breaks or falls silent, each watch goes on from its last result on a new one.
    """

    def __init__(self, client: Calls) -> None:
        self._client = client
        self._watches = OpenWatches()
        self._limit: float | None = None
        self._is_closed = False
        self._reading: asyncio.Task[Any] | None = None
        self._connect()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    def start(self, request: WatchRequest) -> int:
        """Returns the `watch_id` that its results will have."""
        self._unsent.append(change := self._watches.start(request))
        self._more.set()
        return change.start[0].watch_id

    def stop(self, watch_id: int) -> None:
        self._unsent.append(self._watches.stop(watch_id))
        self._more.set()

    async def receive(self) -> WatchResult:
        """`response_of` unwraps it. A watch has ended after `over` or an error."""
        retries = Retries(self._client)
        while True:
            try:
                while not self._results:
                    self._results.extend((await self._read()).results)
                    if not self._results and next(self._heartbeats):
                        retries.reset()  # The stream has outlasted a whole interval.
                if self._watches.take(result := self._results.popleft()):
                    return result
            except (grpc.RpcError, TurnlogError) as failure:
                self._hang_up()
                if self._is_closed:
                    raise stream_closed() from None
                await asyncio.sleep(retries.pause_after(failure))
                self._connect()

    def close(self) -> None:
        self._is_closed = True
        self._hang_up()

    async def _read(self) -> Any:
        if self._reading is None:
            self._reading = asyncio.create_task(self._next_message())
        # Cancelling a gRPC read ends the call, so a caller that gives up waiting leaves it running.
        await asyncio.wait([self._reading])
        done, self._reading = self._reading, None
        if done.cancelled() or done.result() is None:
            raise fell_silent(self._client.server)
        return done.result()

    async def _next_message(self) -> Any:
        try:
            response = await read_within(self._call, self._limit)
        except TimeoutError:
            return None
        self._limit = silence_limit(await self._call.initial_metadata())
        return None if response is grpc.aio.EOF else response

    def _hang_up(self) -> None:
        self._writer.cancel()
        self._call.cancel()

    def _connect(self) -> None:
        self._unsent, self._more = deque(self._watches.starts()), asyncio.Event()
        self._results: deque[WatchResult] = deque()
        self._heartbeats = count()
        self._reading = None
        stub = self._client._stub(grpc.aio, calls.WATCH_MANY, "stream_stream")
        self._call = stub(metadata=self._client._metadata())
        self._writer = asyncio.create_task(
            _write(self._call, self._unsent, self._more, next_change)
        )


async def _write(
    call: Any, unsent: deque[T], more: asyncio.Event, pack: Callable[[deque[T]], Message]
) -> None:
    try:
        while True:
            while unsent:
                await call.write(pack(unsent))
            more.clear()
            await more.wait()
    except (grpc.RpcError, asyncio.InvalidStateError):
        pass  # `receive` meets the same break, and reconnects.
