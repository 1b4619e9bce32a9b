"""What stock clients do to a request unasked: gzip, and gRPC-Web's base64 text."""

import re
import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable

from connectrpc.code import Code
from connectrpc.compression.gzip import GzipCompression
from connectrpc.errors import ConnectError
from starlette.types import Message, Receive, Send

GRPC_WEB, GRPC_WEB_TEXT = "application/grpc-web", "application/grpc-web-text"
MOST_PADDED_PARTS = 16
"""In one read. A sender may encode each part of a body on its own."""


class Gzip(GzipCompression):
    """The library's has one limit for all callers, and takes quadratic time over many members."""

    def __init__(self, limit: Callable[[], int]) -> None:
        super().__init__()
        self._limit = limit

    def decompress(
        self, data: bytes | bytearray | memoryview, read_max_bytes: int | None = None
    ) -> bytes:
        stream, limit = zlib.decompressobj(wbits=16 + zlib.MAX_WBITS), self._limit()
        message = stream.decompress(data, limit + 1)
        if len(message) > limit:
            too_large = f"The request is too large once decompressed; the limit is {limit:,} bytes."
            raise ConnectError(Code.RESOURCE_EXHAUSTED, too_large)
        if data and (stream.unused_data or not stream.eof):
            raise ConnectError(Code.INVALID_ARGUMENT, "The request is not one whole gzip stream.")
        return message


def from_base64(receive: Receive) -> Receive:
    rest = b""

    async def decoded() -> Message:
        nonlocal rest
        if (message := await receive())["type"] != "http.request":
            return message
        text = rest + message["body"]
        whole = len(text) // 4 * 4 if message["more_body"] else len(text)
        parts, rest = (
            re.split(rb"(?<==)(?!=)", text[:whole], maxsplit=MOST_PADDED_PARTS),
            text[whole:],
        )
        try:
            return {**message, "body": b"".join(b64decode(part, validate=True) for part in parts)}
        except ValueError:
            raise ConnectError(Code.INVALID_ARGUMENT, "The request is not base64.") from None

    return decoded


def as_base64(send: Send) -> Send:
    async def encoded(message: Message) -> None:
        if message["type"] == "http.response.start":
            binary, text = GRPC_WEB.encode(), GRPC_WEB_TEXT.encode()
            message["headers"] = [
                (name, value.replace(binary, text) if name == b"content-type" else value)
                for name, value in message["headers"]
            ]
        else:
            message["body"] = b64encode(message["body"])
        await send(message)

    return encoded
