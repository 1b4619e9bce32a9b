"""Joins one HTTP call to the dispatcher.

The Connect library reads a request and then pulls the responses. The dispatcher says when a request
may be read, and pushes responses. So each runs in a task of its own, and they meet here.
"""

import asyncio
from collections.abc import AsyncIterator

from turnlog.server.dispatcher import Endpoint, Headers


class Exchange:
    def __init__(self, endpoint: Endpoint, headers: Headers, is_json: bool) -> None:
        self._wanted = asyncio.Future[None]()
        self._request = asyncio.Future[bytes]()
        self._response = asyncio.Future[bytes]()
        self._taken = asyncio.Event()
        self._call: asyncio.Task[bytes | None] = asyncio.create_task(
            endpoint.stream(headers, self._read, self._send, is_json)
            if endpoint.method.server_streaming
            else endpoint.call(headers, self._read, is_json)
        )

    async def admitted(self) -> None:
        """Wait until the request may be read. Raises the Failure of a call that is not let in."""
        await self._until(self._wanted)

    async def answer(self, request: bytes) -> bytes:
        self._request.set_result(request)
        return await self._call or b""

    async def answers(self, request: bytes) -> AsyncIterator[bytes]:
        self._request.set_result(request)
        while await self._until(self._response):
            response, self._response = self._response, asyncio.Future()
            yield response.result()
            self._taken.set()

    def close(self) -> None:
        if not self._call.cancel() and not self._call.cancelled():
            self._call.exception()

    async def _until(self, event: asyncio.Future[bytes] | asyncio.Future[None]) -> bool:
        """False if the call ended first. If it failed, this raises its Failure."""
        if not event.done():
            await asyncio.wait([event, self._call], return_when=asyncio.FIRST_COMPLETED)
        if not event.done():
            self._call.result()
        return event.done()

    async def _read(self) -> bytes:
        self._wanted.set_result(None)
        return await asyncio.shield(self._request)

    async def _send(self, response: bytes) -> None:
        self._taken.clear()
        self._response.set_result(response)
        await self._taken.wait()
