"""Joins one HTTP call to the dispatcher.

The Connect library reads a request and then pulls the responses. The dispatcher says when a request
may be read, and pushes responses. So each runs in a task of its own, and they meet here.
"""

import asyncio
from collections.abc import AsyncIterator
from typing import TypeVar

from turnlog.server.rpc.dispatcher import Endpoint, Headers

T = TypeVar("T")


class Exchange:
    def __init__(self, endpoint: Endpoint, headers: Headers, is_json: bool) -> None:
        self._request: asyncio.Future[bytes] | None = None
        """Set once the dispatcher wants to read."""
        self._unsent: tuple[bytes, asyncio.Future[None]] | None = None
        """A response, and what its sender waits on."""
        self._news: asyncio.Future[None] | None = None
        self._call: asyncio.Task[bytes | None] = asyncio.create_task(
            endpoint.stream(headers, self._read, self._send, is_json)
            if endpoint.method.server_streaming
            else endpoint.call(headers, self._read, is_json)
        )
        self._call.add_done_callback(self._wake)

    async def admitted(self) -> None:
        """Wait until the request may be read. Raises the Failure of a call that is not let in."""
        if self._request is None:
            await self._wait()

    async def answer(self, request: bytes) -> bytes:
        _settle(self._request, request)
        return await self._call or b""

    async def answers(self, request: bytes) -> AsyncIterator[bytes]:
        _settle(self._request, request)
        while self._unsent or await self._wait():
            if self._unsent:
                (response, taken), self._unsent = self._unsent, None
                yield response
                _settle(taken, None)

    def close(self) -> None:
        if not self._call.cancel() and not self._call.cancelled():
            self._call.exception()
        del self._call  # Its error's traceback leads back here, and would keep the request.

    async def _wait(self) -> bool:
        """Until the call reads, sends or ends. False if it has ended. Raises its Failure."""
        if not self._call.done():
            self._news = asyncio.Future()
            await self._news
        if self._call.done():
            self._call.result()
        return not self._call.done()

    def _wake(self, _: object = None) -> None:
        _settle(self._news, None)

    async def _read(self) -> bytes:
        self._request = asyncio.Future()
        self._wake()
        return await self._request

    async def _send(self, response: bytes) -> None:
        self._unsent = response, (taken := asyncio.Future[None]())
        self._wake()
        await taken


def _settle(future: asyncio.Future[T] | None, result: T) -> None:
    if future is not None and not future.done():
        future.set_result(result)
