"""The blocking client."""

from collections.abc import Iterable
from typing import Self

from turnlog.client.calls import Calls
from turnlog.client.streams import Sending, Watching
from turnlog.client.transports.blocking import BlockingTransport, finish, iterate
from turnlog.v1.match_service_pb2 import SubmitRequest, SubmitResult, WatchResult
from turnlog.v1.services_pb2_calls import BlockingCalls


class PlayStream(Sending):
    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def receive(self) -> SubmitResult:
        return finish(self._stream.receive())


class WatchManyStream(Watching):
    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def receive(self) -> WatchResult:
        return finish(self._stream.receive())


class Client(Calls, BlockingCalls):
    """One method for each RPC. It makes request ids, and retries what is safe to retry."""

    _transport = BlockingTransport
    _answer, _messages = staticmethod(finish), staticmethod(iterate)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        finish(self._session.close())

    def submit_batch(self, requests: Iterable[SubmitRequest]) -> list[SubmitResult]:
        """One result for each request. `response_of` unwraps it."""
        return finish(self._session.submit_batch(requests))

    def play(self) -> PlayStream:
        """A stream to `send` commands on, for any matches, and `receive` their results from."""
        return PlayStream(self._session)

    def watch_many(self) -> WatchManyStream:
        """A stream to `start` and `stop` watches on, and `receive` their results from."""
        return WatchManyStream(self._session)
