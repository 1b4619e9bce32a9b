"""The blocking client."""

import time
from collections.abc import Iterable, Iterator
from typing import Any, Self

import grpc

from turnlog.client import calls
from turnlog.client.calls import Calls, Method, Resumable, Retries, give_id
from turnlog.client.errors import TurnlogError
from turnlog.client.heartbeats import WATCHDOG, fell_silent, silence_limit
from turnlog.client.pending import PendingBatch, with_id
from turnlog.client.signing.protocol import Steps, advance
from turnlog.client.sync_streams import PlayStream as PlayStream
from turnlog.client.sync_streams import SigningPlayStream, WatchManyStream
from turnlog.v1.audit_service_pb2 import ExportRecordRequest
from turnlog.v1.match_service_pb2 import SubmitRequest, SubmitResult, WatchRequest


class Client(Calls):
    """One method for each RPC. It makes request ids, and retries what is safe to retry."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed = True
        if self._channel is not None:
            self._channel.close()

    def submit_batch(self, requests: Iterable[SubmitRequest]) -> list[SubmitResult]:
        """One result for each request. `response_of` unwraps it."""
        if self._signing is not None:
            results: list[SubmitResult] = self._run(self._signing.batch(map(with_id, requests)))
            return results
        batch, retries = PendingBatch(requests), Retries(self)
        while error := batch.take(self._call(calls.SUBMIT_BATCH, batch.request()).results):
            try:
                time.sleep(retries.pause_after(error))
            except TurnlogError:
                break
        return batch.results

    def play(self) -> PlayStream:
        return PlayStream(self) if self._signing is None else SigningPlayStream(self.submit_batch)

    def watch_many(self) -> WatchManyStream:
        return WatchManyStream(self)

    def export_record(
        self, *, match_id: str, seat: int = 0, referee: bool = False, anonymous: bool = False
    ) -> bytes:
        """The match's whole record."""
        request = ExportRecordRequest(
            match_id=match_id, seat=seat, referee=referee, anonymous=anonymous
        )
        stub, retries = self._stub(grpc, calls.EXPORT_RECORD, "unary_stream"), Retries(self)
        while True:
            try:
                return b"".join(
                    part.data for part in stub(request, metadata=self._metadata(request))
                )
            except grpc.RpcError as error:
                time.sleep(retries.pause_after(error))

    def _unary(self, method: Method[..., Any], request: Any) -> Any:
        if self._signing is None:
            return self._call(method, request)
        return self._run(self._signing.call(give_id(request)))

    def _run(self, steps: Steps[Any]) -> Any:
        answer = None
        while True:
            is_done, value = advance(steps, answer)
            if is_done:
                return value
            try:
                answer = self._call(calls.METHODS[type(value)], value)
            except TurnlogError as error:
                answer = error

    def _call(self, method: Method[..., Any], request: Any) -> Any:
        stub, retries = self._stub(grpc, method, "unary_unary"), Retries(self)
        give_id(request)
        while True:
            try:
                return stub(request, metadata=self._metadata(request), timeout=self.timeout)
            except grpc.RpcError as error:
                time.sleep(retries.pause_after(error))

    def _stream(self, method: Resumable[..., Any], request: Any) -> Iterator[Any]:
        stub, retries = self._stub(grpc, method, "unary_stream"), Retries(self)
        limit, signing = None, self._signing if isinstance(request, WatchRequest) else None
        if signing is not None:
            request.with_header_bytes = True
        while True:
            call = stub(request, metadata=self._metadata(request))
            try:
                while (response := WATCHDOG.read(call, limit)) is not None:
                    limit = silence_limit(call.initial_metadata())
                    retries.reset()
                    if signing is not None:
                        self._run(signing.watched(request.match_id, response))
                    method.resume(request, response)
                    yield response
                return
            except TimeoutError:
                time.sleep(retries.pause_after(fell_silent(self.server)))
            except grpc.RpcError as error:
                time.sleep(retries.pause_after(error))
            finally:
                call.cancel()
