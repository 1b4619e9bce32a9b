"""The limits on what a request may hold."""

import re
from collections.abc import Iterable, Mapping

from google.protobuf.duration_pb2 import Duration
from google.protobuf.timestamp_pb2 import Timestamp

from turnlog.engine import Invalid, quoted, require
from turnlog.match.model.times import LATEST_TIME, SECOND, millis, require_duration

MAX_MESSAGE_BYTES = 4 * 1024 * 1024
MAX_BATCH = 1000
MAX_ID = 128
MAX_NOTE = 2000
MAX_LABELS = 16
MAX_LABEL_VALUE = 256
MAX_COMMAND_BYTES = 16 * 1024
MAX_POSITION_BYTES = 64 * 1024

_LABEL_KEY = re.compile(r"[A-Za-z0-9_.-]{1,63}")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_LAYOUT = str.maketrans("", "", "\t\r\n")


def require_text(text: str, place: str, most: int = MAX_ID) -> None:
    if len(text) > most:
        raise Invalid(place, f"has {len(text):,} characters; the limit is {most:,}")
    require(not _CONTROL.search(text), place, "must hold no control characters")


def require_player_id(player_id: str, place: str = "player_id") -> None:
    require(player_id, place, "is required")
    require_text(player_id, place)


def require_note(note: str, place: str) -> None:
    require(
        len(note) <= MAX_NOTE, place, f"has {len(note):,} characters; the limit is {MAX_NOTE:,}"
    )
    require_text(note.translate(_LAYOUT), place, MAX_NOTE)


def require_size(size: int, most: int, place: str) -> None:
    if size > most:
        raise Invalid(place, f"has {size:,} bytes; the limit is {most:,}")


def checked_labels(labels: Mapping[str, str]) -> list[str]:
    """Each label as "key=value", in order of key."""
    require(len(labels) <= MAX_LABELS, "labels", f"holds at most {MAX_LABELS} labels")
    for key, value in labels.items():
        rule = 'is not 1 to 63 letters, digits, "_", "." or "-"'
        require(_LABEL_KEY.fullmatch(key), "labels", f"the key {quoted(key)} {rule}")
        require_text(value, f"labels.{key}", MAX_LABEL_VALUE)
    return [f"{key}={labels[key]}" for key in sorted(labels)]


def checked_lasting(labels: Mapping[str, str], keys: Iterable[str]) -> list[str]:
    """The labels with these keys, each as "key=value"."""
    for key in (unique := dict.fromkeys(keys)):
        require(key in labels, "lasting_labels", f"{quoted(key)} is not a key of labels")
    return checked_labels({key: labels[key] for key in unique})


def checked_time(time: Timestamp, place: str) -> int:
    require(abs(millis(time)) <= LATEST_TIME, place, "is not a time between the years 1 and 9999")
    return millis(time)


def checked_ttl(ttl: Duration) -> int:
    require(require_duration(ttl, "ttl") >= SECOND, "ttl", "must be at least one second")
    return millis(ttl)
