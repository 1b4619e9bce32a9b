"""A transport for asyncio."""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

import grpc

from turnlog.client.errors import stream_closed
from turnlog.client.transports.base import Metadata, Pack, Stream, Transport, TwoWay, Worker

T = TypeVar("T")


class AsyncioTransport(Transport):
    api = grpc.aio

    async def wait(self, answer: Any) -> Any:
        return await answer

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def offload(self, work: Callable[..., T], *args: Any) -> T:
        return await asyncio.to_thread(work, *args)

    def stream(self, call: Any) -> Stream:
        return _Stream(call)

    def two_way(self, stub: Any, metadata: Metadata, unsent: deque[Any], pack: Pack) -> TwoWay:
        return _TwoWay(stub(metadata=metadata), unsent, pack)

    def worker(self) -> Worker[Any]:
        return _Worker()


class _Stream(Stream):
    def __init__(self, call: Any) -> None:
        self._call = call

    async def read(self, seconds: float | None) -> Any:
        async with asyncio.timeout(seconds):
            response = await self._call.read()
        return None if response is grpc.aio.EOF else response

    async def headers(self) -> Any:
        return await self._call.initial_metadata()

    def cancel(self) -> None:
        self._call.cancel()


class _TwoWay(_Stream, TwoWay):
    def __init__(self, call: Any, unsent: deque[Any], pack: Pack) -> None:
        super().__init__(call)
        self._unsent, self._more = unsent, asyncio.Event()
        self._reading: asyncio.Task[Any] | None = None
        self._writer = asyncio.create_task(self._write_all(pack))

    async def read(self, seconds: float | None) -> Any:
        if self._reading is None:
            self._reading = asyncio.create_task(super().read(seconds))
        # Cancelling a gRPC read ends the call, so a caller that gives up waiting leaves it running.
        await asyncio.wait([self._reading])
        done, self._reading = self._reading, None
        return None if done.cancelled() else done.result()

    def write(self, item: object) -> None:
        self._unsent.append(item)
        self._more.set()

    def cancel(self) -> None:
        self._writer.cancel()
        super().cancel()

    async def _write_all(self, pack: Pack) -> None:
        # The reader meets the same break, and reconnects.
        with suppress(grpc.RpcError, asyncio.InvalidStateError):
            while True:
                while self._unsent:
                    await self._call.write(pack(self._unsent))
                self._more.clear()
                await self._more.wait()


class _Worker(Worker[T]):
    """A job's error ends the work, and `result` raises it."""

    def __init__(self) -> None:
        self._jobs = asyncio.Queue[Callable[[], Coroutine[Any, Any, T]]]()
        self._results = asyncio.Queue[T | None]()
        self._task = asyncio.create_task(self._work())
        self._task.add_done_callback(lambda _: self._results.put_nowait(None))

    def add(self, job: Callable[[], Coroutine[Any, Any, T]]) -> None:
        self._jobs.put_nowait(job)

    async def result(self) -> T:
        if (result := await self._results.get()) is not None:
            return result
        self._results.put_nowait(None)
        if not self._task.cancelled():
            self._task.result()
        raise stream_closed()

    def close(self) -> None:
        self._task.cancel()

    async def _work(self) -> None:
        while True:
            job = await self._jobs.get()
            self._results.put_nowait(await job())
