"""The asyncio client."""

from collections.abc import Iterable
from typing import Self

from turnlog.client.calls import Calls
from turnlog.client.methods import Awaited
from turnlog.client.streams import Sending, Watching
from turnlog.client.transports.awaited import AsyncioTransport
from turnlog.v1.match_service_pb2 import SubmitRequest, SubmitResult, WatchResult


class AsyncPlayStream(Sending):
    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    async def receive(self) -> SubmitResult:
        return await self._stream.receive()


class AsyncWatchManyStream(Watching):
    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    async def receive(self) -> WatchResult:
        return await self._stream.receive()


class AsyncClient(Calls, Awaited):
    """The same methods as Client, to be awaited."""

    _transport = AsyncioTransport
    _answer = _messages = staticmethod(lambda steps: steps)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._session.close()

    async def submit_batch(self, requests: Iterable[SubmitRequest]) -> list[SubmitResult]:
        """One result for each request. `response_of` unwraps it."""
        return await self._session.submit_batch(requests)

    def play(self) -> AsyncPlayStream:
        return AsyncPlayStream(self._session)

    def watch_many(self) -> AsyncWatchManyStream:
        return AsyncWatchManyStream(self._session)
