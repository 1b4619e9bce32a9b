"""What a client does around each call: request ids, retries, resuming and signing."""

import random
import time
from collections.abc import AsyncGenerator, Iterable
from typing import Any

import grpc

from turnlog.client.errors import TurnlogError, from_rpc_error
from turnlog.client.heartbeats import fell_silent, silence_limit
from turnlog.client.methods import METHODS, SUBMIT_BATCH, Method, Resumable
from turnlog.client.pending import PendingBatch, give_id, with_id
from turnlog.client.signing.protocol import Protocol
from turnlog.client.signing.steps import Steps, advance
from turnlog.client.transports.base import Metadata, Stream, Transport
from turnlog.v1.match_service_pb2 import SubmitRequest, SubmitResult, WatchRequest

ROUTING_HEADER = "turnlog-match-id"


class Session:
    def __init__(
        self,
        transport: Transport,
        token: str,
        timeout: float,
        retry_for: float,
        signing: Protocol | None,
        locale: str,
    ) -> None:
        self.transport, self.signing = transport, signing
        self.timeout, self.retry_for = timeout, retry_for
        self.server = transport.target.server
        self.is_closed = False
        self._headers: Metadata = (("authorization", f"Bearer {token}"),)
        if locale:
            self._headers += (("accept-language", locale),)

    def metadata(self, request: object = None) -> Metadata:
        match_id = getattr(request, "match_id", "")
        if 0 < len(match_id) <= 64 and match_id.isascii() and match_id.isprintable():
            return *self._headers, (ROUTING_HEADER, match_id)
        return self._headers

    async def close(self) -> None:
        self.is_closed = True
        if self.transport.channel is not None:
            await self.transport.wait(self.transport.channel.close())

    async def unary(self, method: Method[..., Any], request: Any) -> Any:
        give_id(request)
        if self.signing is None:
            return await self.call(method, request)
        return await self._run(self.signing.call(request))

    async def call(self, method: Method[..., Any], request: Any) -> Any:
        """Send the request as it is, and again while its failure is retryable."""
        stub, retries = self.transport.stub(method, "unary_unary"), Retries(self)
        while True:
            try:
                answer = stub(request, metadata=self.metadata(request), timeout=self.timeout)
                return await self.transport.wait(answer)
            except grpc.RpcError as error:
                await retries.pause_after(error)

    async def submit_batch(self, requests: Iterable[SubmitRequest]) -> list[SubmitResult]:
        if self.signing is not None:
            steps = self.signing.batch([with_id(request) for request in requests])
            results: list[SubmitResult] = await self._run(steps)
            return results
        batch, retries = PendingBatch(requests), Retries(self)
        while error := batch.take((await self.call(SUBMIT_BATCH, batch.request())).results):
            try:
                await retries.pause_after(error)
            except TurnlogError:
                break
        return batch.results

    async def download(self, method: Method[..., Any], request: Any) -> bytes:
        retries = Retries(self)
        while True:
            stream, parts = self._open(method, request), []
            try:
                while (part := await stream.read(None)) is not None:
                    parts.append(part.data)
                return b"".join(parts)
            except grpc.RpcError as error:
                await retries.pause_after(error)
            finally:
                stream.cancel()

    async def follow(self, method: Resumable[..., Any], request: Any) -> AsyncGenerator[Any, None]:
        retries, limit = Retries(self), None
        signing = self.signing if isinstance(request, WatchRequest) else None
        if signing is not None:
            request.with_header_bytes = True
        while True:
            stream = self._open(method, request)
            try:
                while (response := await stream.read(limit)) is not None:
                    limit = silence_limit(await stream.headers())
                    retries.reset()
                    if signing is not None:
                        await self._run(signing.watched(request.match_id, response))
                    method.resume(request, response)
                    yield response
                return
            except (grpc.RpcError, TimeoutError) as error:
                await retries.pause_after(error)
            finally:
                stream.cancel()

    def _open(self, method: Method[..., Any], request: Any) -> Stream:
        stub = self.transport.stub(method, "unary_stream")
        return self.transport.stream(stub(request, metadata=self.metadata(request)))

    async def _run(self, steps: Steps[Any]) -> Any:
        answer = None
        while True:
            is_done, value = await self.transport.offload(advance, steps, answer)
            if is_done:
                return value
            try:
                answer = await self.call(METHODS[type(value)], give_id(value))
            except TurnlogError as error:
                answer = error


class Retries:
    """Growing pauses, with jitter, for as long as the client allows."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.reset()

    def reset(self) -> None:
        self._since: float | None = None
        self._longest = 0.05

    async def pause_after(self, error: Exception) -> None:
        """Wait for the next attempt. Raises the typed error if there is to be none."""
        session = self._session
        if isinstance(error, TimeoutError):
            error = fell_silent(session.server)
        typed = error if isinstance(error, TurnlogError) else from_rpc_error(error, session.server)
        self._since = self._since or time.monotonic()
        spent = time.monotonic() - self._since
        if not typed.retryable or spent >= session.retry_for or session.is_closed:
            raise typed from None
        self._longest = min(self._longest * 2, 1.0)
        await session.transport.sleep(random.uniform(self._longest / 2, self._longest))
