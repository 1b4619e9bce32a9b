"""Commands of a batch or a stream that have no final answer yet."""

from collections import deque
from collections.abc import Iterable
from typing import Any
from uuid import uuid4

from turnlog.client.channel import MAX_REPLY_BYTES
from turnlog.client.errors import TurnlogError, from_status
from turnlog.v1.match_service_pb2 import (
    PlayRequest,
    SubmitBatchRequest,
    SubmitRequest,
    SubmitResult,
)

COMMANDS_A_MESSAGE = 200
"""This many of the largest commands still fit in one message."""


def retryable_failure(result: SubmitResult) -> TurnlogError | None:
    error = from_status(result.error) if result.HasField("error") else None
    return error if error is not None and error.retryable else None


def give_id(request: Any) -> Any:
    """The id is made once, outside any retry loop: a new id would ask for a second move."""
    if getattr(request, "request_id", None) == "":
        request.request_id = str(uuid4())
    return request


def with_id(request: SubmitRequest) -> SubmitRequest:
    copy = SubmitRequest()
    copy.CopyFrom(request)
    give_id(copy)
    return copy


def next_message(unsent: deque[SubmitRequest]) -> PlayRequest:
    """Take the commands that have gathered since the last message of a stream."""
    number = min(len(unsent), COMMANDS_A_MESSAGE)
    return PlayRequest(requests=[unsent.popleft() for _ in range(number)])


class PendingBatch:
    def __init__(self, requests: Iterable[SubmitRequest]) -> None:
        self._requests = [with_id(request) for request in requests]
        self._open = list(range(len(self._requests)))
        self.results = [SubmitResult()] * len(self._requests)

    def request(self) -> SubmitBatchRequest:
        requests = [self._requests[index] for index in self._open]
        return SubmitBatchRequest(requests=requests, max_reply_bytes=MAX_REPLY_BYTES)

    def take(self, results: Iterable[SubmitResult]) -> TurnlogError | None:
        """Note the answers. If some commands should be sent again, returns why.

        A match's later commands go again too, since they were judged without the one that failed.
        """
        error, held, again = None, set(), []
        for index, result in zip(self._open, results, strict=True):
            self.results[index] = result
            match_id = self._requests[index].match_id
            if failure := retryable_failure(result):
                error = failure
                held.add(match_id)
            if match_id in held:
                again.append(index)
        self._open = again
        return error
