"""The RPCs by the Connect protocol and gRPC-Web. The library frames them; the dispatcher parses."""

import math
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import partial
from http import HTTPStatus
from typing import Any

import google.rpc.code_pb2 as codes
import h11
from connectrpc.code import Code
from connectrpc.errors import ConnectError, ErrorDetail
from connectrpc.method import IdempotencyLevel, MethodInfo, StreamType
from connectrpc.request import RequestContext
from connectrpc.server import ConnectASGIApplication
from connectrpc.server import Endpoint as ConnectEndpoint
from google.protobuf import json_format
from google.rpc.error_details_pb2 import ErrorInfo, LocalizedMessage
from protobuf import wkt
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import Message, Receive, Scope, Send

from turnlog.admission.limits import MAX_PLAYER_BATCH_BYTES
from turnlog.common.connections import HEARTBEAT_HEADER
from turnlog.failures import Failure
from turnlog.server.node import Node
from turnlog.server.rpc.checks import MAX_MESSAGE_BYTES
from turnlog.server.rpc.dispatcher import Endpoint
from turnlog.server.rpc.statuses import accepted_language, status_of
from turnlog.server.transport.http.encodings import (
    GRPC_WEB,
    GRPC_WEB_TEXT,
    Gzip,
    as_base64,
    from_base64,
)
from turnlog.server.transport.http.exchange import Exchange

GRPC_ITSELF = ("application/grpc", "application/grpc+proto", "application/grpc+json")
ACCEPTED_COMPRESSION = (b"accept-encoding", b"connect-accept-encoding", b"grpc-accept-encoding")
"""Answers are never compressed: the work would be done where no caller is charged for it."""

_authorization: ContextVar[str] = ContextVar("authorization")
_exchange: ContextVar[Exchange] = ContextVar("exchange")
_errors: ContextVar[list[Exception]] = ContextVar("errors")


class _Unparsed:
    """A codec that leaves the bytes to the dispatcher, which charges the caller for parsing."""

    def __init__(self, name: str) -> None:
        self._name = name

    def name(self) -> str:
        return self._name

    def encode(self, message: bytes) -> bytes:
        return message

    def decode(self, data: bytes | bytearray, message_class: object) -> bytes:
        return bytes(data)


class _ReadableDetail(ErrorDetail):
    """The library adds a detail's fields in JSON, as `debug`, if it can read them."""

    def value(self, *_: Any) -> Any:
        is_localized = self.type_name == LocalizedMessage.DESCRIPTOR.full_name
        detail = (LocalizedMessage if is_localized else ErrorInfo).FromString(self.message_bytes)
        return wkt.Struct.from_json(json_format.MessageToJson(detail))


@contextmanager
def _as_connect_errors() -> Iterator[None]:
    try:
        yield
    except Failure as failure:
        status = status_of(failure)
        details = [
            _ReadableDetail(wkt.Any(type_url=detail.type_url, value=detail.value))
            for detail in status.details
        ]
        error = ConnectError(Code[codes.Code.Name(status.code)], status.message, details)
        _errors.get().extend((failure, error))
        raise error from None


@contextmanager
def _freeing_errors() -> Iterator[None]:
    """The library's frames hold a call's error, whose traceback holds them and the request."""
    errors: list[Exception] = []
    _errors.set(errors)
    try:
        yield
    finally:
        for error in errors:
            error.__traceback__ = error.__context__ = None


def _for_the_library(headers: Headers, content_type: str) -> Iterator[tuple[bytes, bytes]]:
    """It takes every value for UTF-8, though HTTP allows any byte."""
    for name, value in headers.raw:
        if name == b"content-type":
            yield name, content_type.encode()
        elif name not in ACCEPTED_COMPRESSION:
            yield name, value.decode("latin-1").encode()


class Rpcs(ConnectASGIApplication[None]):
    """Every RPC but the two-way streams, which HTTP/1.1 cannot carry."""

    def __init__(self, node: Node, endpoints: Mapping[str, Endpoint]) -> None:
        self._by_path = {
            path: endpoint
            for path, endpoint in endpoints.items()
            if not endpoint.method.client_streaming
        }
        self._tokens, self._languages = node.tokens, node.languages
        self._heartbeat = str(math.ceil(node.settings.heartbeat_seconds * 1000))
        super().__init__(
            service=None,
            endpoints=lambda _: {path: self._bind(each) for path, each in self._by_path.items()},
            read_max_bytes=MAX_MESSAGE_BYTES,
            compressions=[Gzip(self._most_bytes)],
            codecs=[_Unparsed("proto"), _Unparsed("json")],
        )

    @property
    def path(self) -> str:
        return "/"

    def has_token(self, request: h11.Request) -> bool:
        """Whether it is a call that the dispatcher will charge to a caller."""
        if request.method != b"POST" or request.target.decode() not in self._by_path:
            return False
        authorization = Headers(raw=list(request.headers)).get("authorization", "")
        return self._tokens.caller_if_valid(authorization) is not None

    def _most_bytes(self) -> int:
        caller = self._tokens.caller_if_valid(_authorization.get())
        return MAX_MESSAGE_BYTES if caller and not caller.match_id else MAX_PLAYER_BATCH_BYTES

    async def serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, endpoint = Headers(scope=scope), self._by_path.get(scope["path"])
        content_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        if endpoint is None or content_type in GRPC_ITSELF:
            advice = (
                "There is no such RPC here. gRPC has its own port, and two-way streams /socket."
            )
            await PlainTextResponse(f"{advice}\n", HTTPStatus.NOT_FOUND)(scope, receive, send)
            return
        if content_type.startswith(GRPC_WEB_TEXT):
            content_type = content_type.replace(GRPC_WEB_TEXT, GRPC_WEB)
            receive, send = from_base64(receive), as_base64(send)
        scope = {**scope, "headers": list(_for_the_library(headers, content_type))}
        _authorization.set(headers.get("authorization", ""))
        # The call runs in a task of its own, but its failure is put into words in this one.
        wanted = headers.get("accept-language")
        accepted_language.set(partial(self._languages.accepted, wanted) if wanted else None)
        exchange = Exchange(endpoint, headers, content_type.endswith("json"))
        with _freeing_errors(), closing(exchange):

            async def receive_once_admitted() -> Message:
                with _as_connect_errors():
                    await exchange.admitted()
                return await receive()

            _exchange.set(exchange)
            await self(scope, receive_once_admitted, send)

    def _bind(self, endpoint: Endpoint) -> Any:
        async def unary(request: bytes, context: RequestContext[bytes, bytes]) -> bytes:
            with _as_connect_errors():
                return await _exchange.get().answer(request)

        async def stream(
            request: bytes, context: RequestContext[bytes, bytes]
        ) -> AsyncIterator[bytes]:
            context.response_headers[HEARTBEAT_HEADER] = self._heartbeat
            context.response_headers["x-accel-buffering"] = "no"  # Asks a proxy to pass it on.
            with _as_connect_errors():
                async for response in _exchange.get().answers(request):
                    yield response

        method = endpoint.method
        info = MethodInfo(
            name=method.name,
            service_name=method.service,
            input=bytes,
            output=bytes,
            idempotency_level=IdempotencyLevel.UNKNOWN,
            stream_type=StreamType.SERVER_STREAM if method.server_streaming else StreamType.UNARY,
        )
        if method.server_streaming:
            return ConnectEndpoint.server_stream(info, stream)
        return ConnectEndpoint.unary(info, unary)
