"""What a client does around each call: request ids, retries, resuming and signing."""

import math
import random
import time
from collections.abc import AsyncGenerator, Iterable
from copy import copy
from typing import Any

import grpc

from turnlog.client.errors import TurnlogError, from_rpc_error, invalid
from turnlog.client.heartbeats import fell_silent, silence_limit
from turnlog.client.methods import METHODS, SUBMIT_BATCH, Method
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
        self._deadline = math.inf
        self._headers: Metadata = (("authorization", f"Bearer {token}"),)
        if locale:
            self._headers += (("accept-language", locale),)

    def within(self, seconds: float) -> "Session":
        """For one call, which must end by then."""
        if not seconds > 0:
            raise invalid("timeout must be more than 0 seconds.")
        bounded = copy(self)
        bounded._deadline = time.monotonic() + seconds
        bounded.timeout = bounded.retry_for = seconds
        return bounded

    def time_left(self) -> float:
        return max(0, self._deadline - time.monotonic())

    def metadata(self, request: object = None) -> Metadata:
        match_id = getattr(request, "match_id", "")
        if 0 < len(match_id) <= 64 and match_id.isascii() and match_id.isprintable():
            return *self._headers, (ROUTING_HEADER, match_id)
        return self._headers

    async def close(self) -> None:
        self.is_closed = True
        if self.transport.channel is not None:
            await self.transport.wait(self.transport.channel.close())

    async def unary(self, method: Method, request: Any) -> Any:
        give_id(request)
        if self.signing is None:
            return await self.call(method, request)
        return await self._run(self.signing.call(request))

    async def call(self, method: Method, request: Any) -> Any:
        """Send the request as it is, and again while its failure is retryable."""
        stub, retries = self.transport.stub(method, "unary_unary"), Retries(self)
        while True:
            try:
                timeout = min(self.timeout, self.time_left())
                answer = stub(request, metadata=self.metadata(request), timeout=timeout)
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

    async def download(self, method: Method, request: Any) -> bytes:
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

    async def follow(self, method: Method, request: Any) -> AsyncGenerator[Any, None]:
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
                    _resume(request, response)
                    yield response
                return
            except (grpc.RpcError, TimeoutError) as error:
                await retries.pause_after(error)
            finally:
                stream.cancel()

    def _open(self, method: Method, request: Any) -> Stream:
        stub = self.transport.stub(method, "unary_stream")
        timeout = None if self._deadline == math.inf else self.time_left()
        return self.transport.stream(
            stub(request, metadata=self.metadata(request), timeout=timeout)
        )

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


def _resume(request: Any, last: Any) -> None:
    if isinstance(request, WatchRequest):
        request.after_seq, request.after_hash = last.receipt.seq, last.receipt.hash
    else:
        request.cursor = last.cursor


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
        self._longest = min(self._longest * 2, 1.0)
        pause = random.uniform(self._longest / 2, self._longest)
        is_too_late = spent >= session.retry_for or pause >= session.time_left()
        if not typed.retryable or is_too_late or session.is_closed:
            raise typed from None
        await session.transport.sleep(pause)
