"""The asyncio client."""

from collections.abc import Iterable
from typing import Self

from turnlog.client.calls import Calls
from turnlog.client.streams import Sending, Watching
from turnlog.client.transports.awaited import AsyncioTransport
from turnlog.v1.match_service_pb2 import SubmitRequest, SubmitResult, WatchResult
from turnlog.v1.services_pb2_calls import AwaitedCalls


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


class AsyncClient(Calls, AwaitedCalls):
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
        """A stream to `send` commands on, for any matches, and `receive` their results from."""
        return AsyncPlayStream(self._session)

    def watch_many(self) -> AsyncWatchManyStream:
        """A stream to `start` and `stop` watches on, and `receive` their results from."""
        return AsyncWatchManyStream(self._session)
