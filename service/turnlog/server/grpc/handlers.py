"""Binds servicers to gRPC. Every call passes through here: token, role, quota, parsing, errors.

Messages are parsed and serialised here, not by grpcio. That turns garbage into INVALID_ARGUMENT,
and lets a watch hand the same bytes to many streams.
"""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from contextlib import aclosing
from typing import Any, NoReturn

import grpc
import structlog
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from turnlog.engine import Invalid
from turnlog.engine.proto_dict import snake_case
from turnlog.referee.failure import Failure, as_failure
from turnlog.server.auth.access import require_role
from turnlog.server.auth.tokens import Caller
from turnlog.server.node import Node, Servicer
from turnlog.server.statuses import status_of
from turnlog.v1 import errors_pb2 as reasons

Context = grpc.aio.ServicerContext[bytes, bytes]

_GRPC_CODES = {code.value[0]: code for code in grpc.StatusCode}

logger = structlog.get_logger()


def too_slow(**resume_from: object) -> Failure:
    message = "The stream went unread for too long, and was dropped. Resume it."
    return Failure(reasons.ERROR_REASON_READER_TOO_SLOW, message, **resume_from)


class Stalled(Exception):
    """Thrown into a stream whose last message could not be sent, so it can say where to resume."""


def failure_of(error: Exception, rpc: str) -> Failure:
    """Also logs the errors that need an operator."""
    failure = as_failure(error)
    if failure.reason == reasons.ERROR_REASON_SERVER_FAULT:
        logger.error("server_fault", rpc=rpc, exc_info=error)
    elif failure.reason == reasons.ERROR_REASON_GAME_FAULT:
        logger.error("game_fault", rpc=rpc, error=failure.message)
    return failure


def handlers(node: Node, service: ServiceDescriptor, servicers: Sequence[Servicer]) -> Any:
    methods = {}
    for method in service.methods:
        name = snake_case(method.name)
        [handle] = [getattr(servicer, name) for servicer in servicers if hasattr(servicer, name)]
        methods[method.name] = _Method(node, method, handle).handler()
    return methods


class _Method:
    def __init__(self, node: Node, method: MethodDescriptor, handle: Callable[..., Any]) -> None:
        self._node = node
        self._method = method
        self._name = method.name
        self._handle = handle
        self._request_type = GetMessageClass(method.input_type)

    def handler(self) -> Any:
        if self._method.client_streaming:
            return grpc.stream_stream_rpc_method_handler(self._stream)
        if self._method.server_streaming:
            return grpc.unary_stream_rpc_method_handler(self._stream)
        return grpc.unary_unary_rpc_method_handler(self._unary)

    async def _unary(self, data: bytes, context: Context) -> bytes:
        try:
            with self._node.telemetry.call(self._method, context):
                response: Message = await self._handle(self._admit(context), self._parse(data))
        except Exception as error:
            await self._abort(context, error)
        return response.SerializeToString()

    async def _stream(self, data: Any, context: Context) -> None:
        try:
            with self._node.telemetry.call(self._method, context):
                caller = self._admit(context)
                parse = self._parse_each if self._method.client_streaming else self._parse
                with self._node.quotas.stream(caller):
                    async with aclosing(self._handle(caller, parse(data))) as responses:
                        await self._send(caller, responses, context)
        except Exception as error:
            if not context.done():
                await self._abort(context, error)

    async def _send(
        self, caller: Caller, responses: AsyncGenerator[Message | bytes], context: Context
    ) -> None:
        async for response in responses:
            self._node.tokens.require_live(caller)
            data = response if isinstance(response, bytes) else response.SerializeToString()
            try:
                async with asyncio.timeout(self._node.settings.stall_seconds):
                    await context.write(data)
            except TimeoutError:
                logger.warning("reader_dropped", rpc=self._name, caller=caller.name)
                try:
                    await responses.athrow(Stalled())
                except Stalled:
                    raise too_slow() from None
            except grpc.aio.InternalError:
                return  # The caller has gone.

    def _admit(self, context: Context) -> Caller:
        authorization = ""
        for key, value in context.invocation_metadata() or ():
            if key == "authorization":
                authorization = str(value)
        caller = self._node.tokens.caller(authorization)
        require_role(caller, self._name)
        self._node.quotas.spend(caller)
        return caller

    def _parse(self, data: bytes) -> Message:
        try:
            return self._request_type.FromString(data or b"")
        except DecodeError:
            raise Invalid("request", f"is not a valid {self._method.input_type.name}") from None

    async def _parse_each(self, stream: AsyncIterator[bytes]) -> AsyncIterator[Message]:
        async for data in stream:
            yield self._parse(data)

    async def _abort(self, context: Context, error: Exception) -> NoReturn:
        status = status_of(failure_of(error, self._name))
        details = (("grpc-status-details-bin", status.SerializeToString()),)
        await context.abort(_GRPC_CODES[status.code], status.message, details)
