"""The asyncio client."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from typing import Any, Self

import grpc

from turnlog.client import calls
from turnlog.client.aio_streams import AsyncPlayStream as AsyncPlayStream
from turnlog.client.aio_streams import AsyncSigningPlayStream, AsyncWatchManyStream
from turnlog.client.calls import Calls, Method, Resumable, Retries, give_id
from turnlog.client.errors import TurnlogError
from turnlog.client.heartbeats import fell_silent, read_within, silence_limit
from turnlog.client.pending import PendingBatch, with_id
from turnlog.client.signing.protocol import Steps, advance
from turnlog.v1.audit_service_pb2 import ExportRecordRequest
from turnlog.v1.match_service_pb2 import SubmitRequest, SubmitResult, WatchRequest


class AsyncClient(Calls):
    """The same methods as Client, to be awaited."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        self._closed = True
        if self._channel is not None:
            await self._channel.close()

    async def submit_batch(self, requests: Iterable[SubmitRequest]) -> list[SubmitResult]:
        """One result for each request. `response_of` unwraps it."""
        if self._signing is not None:
            steps = self._signing.batch([with_id(request) for request in requests])
            results: list[SubmitResult] = await self._run(steps)
            return results
        batch, retries = PendingBatch(requests), Retries(self)
        while error := batch.take((await self._call(calls.SUBMIT_BATCH, batch.request())).results):
            try:
                await asyncio.sleep(retries.pause_after(error))
            except TurnlogError:
                break
        return batch.results

    def play(self) -> AsyncPlayStream:
        if self._signing is not None:
            return AsyncSigningPlayStream(self.submit_batch)
        return AsyncPlayStream(self)

    def watch_many(self) -> AsyncWatchManyStream:
        return AsyncWatchManyStream(self)

    async def export_record(
        self, *, match_id: str, seat: int = 0, referee: bool = False, anonymous: bool = False
    ) -> bytes:
        """The match's whole record."""
        request = ExportRecordRequest(
            match_id=match_id, seat=seat, referee=referee, anonymous=anonymous
        )
        stub, retries = self._stub(grpc.aio, calls.EXPORT_RECORD, "unary_stream"), Retries(self)
        while True:
            try:
                call = stub(request, metadata=self._metadata(request))
                return b"".join([part.data async for part in call])
            except grpc.RpcError as error:
                await asyncio.sleep(retries.pause_after(error))

    async def _unary(self, method: Method[..., Any], request: Any) -> Any:
        if self._signing is None:
            return await self._call(method, request)
        return await self._run(self._signing.call(give_id(request)))

    async def _run(self, steps: Steps[Any]) -> Any:
        answer = None
        while True:
            is_done, value = await asyncio.to_thread(advance, steps, answer)
            if is_done:
                return value
            try:
                answer = await self._call(calls.METHODS[type(value)], value)
            except TurnlogError as error:
                answer = error

    async def _call(self, method: Method[..., Any], request: Any) -> Any:
        stub, retries = self._stub(grpc.aio, method, "unary_unary"), Retries(self)
        give_id(request)
        while True:
            try:
                return await stub(request, metadata=self._metadata(request), timeout=self.timeout)
            except grpc.RpcError as error:
                await asyncio.sleep(retries.pause_after(error))

    async def _stream(self, method: Resumable[..., Any], request: Any) -> AsyncIterator[Any]:
        stub, retries = self._stub(grpc.aio, method, "unary_stream"), Retries(self)
        limit, signing = None, self._signing if isinstance(request, WatchRequest) else None
        if signing is not None:
            request.with_header_bytes = True
        while True:
            call = stub(request, metadata=self._metadata(request))
            try:
                while (response := await read_within(call, limit)) is not grpc.aio.EOF:
                    limit = silence_limit(await call.initial_metadata())
                    retries.reset()
                    if signing is not None:
                        await self._run(signing.watched(request.match_id, response))
                    method.resume(request, response)
                    yield response
                return
            except TimeoutError:
                await asyncio.sleep(retries.pause_after(fell_silent(self.server)))
            except grpc.RpcError as error:
                await asyncio.sleep(retries.pause_after(error))
            finally:
                call.cancel()
