"""Page sizes, page tokens and cursors. Tokens are opaque to callers, and name what they page."""

from base64 import b64decode, urlsafe_b64encode
from collections.abc import Iterable
from hashlib import sha256
from typing import TypeVar

from google.protobuf.message import Message

from turnlog.engine import Invalid, require

M = TypeVar("M", bound=Message)

MAX_PAGE = 1000
PAGE_BYTES = 2 * 1024 * 1024
"""A page ends with the item that passes this, well within the 4 MiB that gRPC clients accept."""
_CHECK_BYTES = 6
_FROM_URL_SAFE = str.maketrans("-_", "+/")


def page_size(wanted: int, default: int = 100) -> int:
    require(wanted >= 0, "page_size", "must not be negative")
    return min(wanted or default, MAX_PAGE)


def fitting(items: Iterable[M]) -> list[M]:
    """As many of the first items as make one page by their bytes."""
    page, size = [], 0
    for item in items:
        page.append(item)
        if (size := size + item.ByteSize()) > PAGE_BYTES:
            break
    return page


def make_token(scope: bytes, number: int, name: str = "") -> str:
    payload = number.to_bytes(8) + name.encode()
    return urlsafe_b64encode(_check(scope, payload) + payload).decode().rstrip("=")


def read_token(scope: bytes, token: str, place: str = "page_token") -> tuple[int, str]:
    try:
        data = b64decode(token.translate(_FROM_URL_SAFE) + "=" * (-len(token) % 4), validate=True)
        check, payload = data[:_CHECK_BYTES], data[_CHECK_BYTES:]
        number, name = int.from_bytes(payload[:8]), payload[8:].decode("ascii")
        if check == _check(scope, payload) and number < 2**62 and name.isprintable():
            return number, name
    except ValueError:
        pass
    raise Invalid(place, "is damaged, or came from a request with other filters")


def _check(scope: bytes, payload: bytes) -> bytes:
    return sha256(scope + b"\x00" + payload).digest()[:_CHECK_BYTES]
