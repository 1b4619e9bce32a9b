"""Time is passed into the engine as whole milliseconds since 1970, UTC."""

from google.protobuf.duration_pb2 import Duration
from google.protobuf.timestamp_pb2 import Timestamp

from turnlog.engine.errors import require
from turnlog.engine.words import count, say

SECOND = 1000
DAY = 86_400 * SECOND
LONGEST = 366 * DAY
LATEST_TIME = 253_402_300_799_999
"""The end of the year 9999."""


def millis(value: Timestamp | Duration) -> int:
    return value.seconds * SECOND + value.nanos // 1_000_000


def set_millis(target: Timestamp | Duration, value: int) -> None:
    target.seconds = value // SECOND
    target.nanos = value % SECOND * 1_000_000


def timestamp(value: int) -> Timestamp:
    return Timestamp(seconds=value // SECOND, nanos=value % SECOND * 1_000_000)


def duration(value: int) -> Duration:
    return Duration(seconds=value // SECOND, nanos=value % SECOND * 1_000_000)


def require_duration(value: Duration, place: str) -> int:
    whole = 0 <= value.nanos < 10**9 and value.nanos % 1_000_000 == 0
    require(
        whole and 0 <= millis(value) <= LONGEST,
        place,
        "must be from 0 to 366 days, in whole milliseconds",
    )
    return millis(value)


def span(value: int) -> str:
    """A length of time in its largest sensible unit."""
    if value >= 2 * DAY:
        return count(round(value / DAY), "day")
    if value >= 2 * 3600 * SECOND:
        return count(round(value / 3600 / SECOND), "hour")
    if value >= 2 * 60 * SECOND:
        return count(round(value / 60 / SECOND), "minute")
    if value % SECOND:
        return say("{seconds} seconds", seconds=value / SECOND)
    return count(value // SECOND, "second")
