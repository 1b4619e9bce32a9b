"""The watches of one WatchMany stream, each with its place to resume from."""

from collections import deque
from collections.abc import Iterable
from itertools import count

from turnlog.client.errors import from_status
from turnlog.v1.match_service_pb2 import (
    WatchManyRequest,
    WatchRequest,
    WatchResult,
    WatchStart,
)

CHANGES_A_MESSAGE = 100
"""This many of the largest requests still fit in one message."""


class OpenWatches:
    def __init__(self) -> None:
        self._open: dict[int, WatchRequest] = {}
        self._ids = count(1)

    def start(self, request: WatchRequest) -> WatchManyRequest:
        change = WatchManyRequest(start=[WatchStart(watch_id=next(self._ids), request=request)])
        self._open[change.start[0].watch_id] = WatchRequest.FromString(request.SerializeToString())
        return change

    def stop(self, watch_id: int) -> WatchManyRequest:
        self._open.pop(watch_id, None)
        return WatchManyRequest(stop=[watch_id])

    def starts(self) -> Iterable[WatchManyRequest]:
        """What a new stream must be told."""
        return [
            WatchManyRequest(start=[WatchStart(watch_id=watch_id, request=request)])
            for watch_id, request in self._open.items()
        ]

    def take(self, result: WatchResult) -> bool:
        """Note a result. False if its watch has been stopped. Raises a retryable error."""
        if (request := self._open.get(result.watch_id)) is None:
            return False
        error = from_status(result.error) if result.HasField("error") else None
        # One watch over the caller's limit must not make all the others start again.
        if error is not None and error.retryable and error.reason != "RATE_LIMITED":
            raise error
        if error is not None or result.response.HasField("over"):
            del self._open[result.watch_id]
        else:
            receipt = result.response.receipt
            request.after_seq, request.after_hash = receipt.seq, receipt.hash
        return True


def next_change(unsent: deque[WatchManyRequest]) -> WatchManyRequest:
    """Join the changes that wait. A message's stops come first, so none may follow a start."""
    message = unsent.popleft()
    for _ in range(CHANGES_A_MESSAGE - 1):
        if not unsent or (unsent[0].stop and message.start):
            break
        message.MergeFrom(unsent.popleft())
    return message
