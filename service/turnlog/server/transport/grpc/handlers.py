"""Carries gRPC calls to the dispatcher's endpoints, and their failures back as statuses."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, NoReturn

import grpc

from turnlog.common.connections import HEARTBEAT_HEADER
from turnlog.failures import Failure
from turnlog.server.node import Node
from turnlog.server.rpc.dispatcher import CallerGone, Dispatcher, Endpoint, Headers
from turnlog.server.rpc.statuses import status_of
from turnlog.server.transport.grpc.strangers import Strangers

Context = grpc.aio.ServicerContext[bytes, bytes]

WITH_HEARTBEATS = ("Watch", "WatchMany", "ReadLog")
_GRPC_CODES = {code.value[0]: code for code in grpc.StatusCode}


def rpc_handlers(dispatcher: Dispatcher, node: Node, strangers: Strangers) -> dict[str, Any]:
    """By path."""
    heartbeat = ((HEARTBEAT_HEADER, str(math.ceil(node.settings.heartbeat_seconds * 1000))),)

    async def admitted(context: Context) -> Headers:
        headers: Headers = dict(context.invocation_metadata() or ())
        caller = node.tokens.caller_if_valid(headers.get("authorization", ""))
        await strangers.admit(context, has_token=caller is not None)
        return headers

    return {
        path: _handler(endpoint, admitted, heartbeat)
        for path, endpoint in dispatcher.endpoints.items()
    }


def _handler(
    endpoint: Endpoint,
    admitted: Callable[[Context], Awaitable[Headers]],
    heartbeat: tuple[tuple[str, str]],
) -> Any:
    async def unary(requests: object, context: Context) -> bytes:
        try:
            return await endpoint.call(await admitted(context), partial(_read, context))
        except Failure as failure:
            await abort(context, failure)

    async def stream(requests: object, context: Context) -> None:
        async def send(message: bytes) -> None:
            try:
                await context.write(message)
            except (grpc.aio.InternalError, asyncio.InvalidStateError):
                raise CallerGone from None

        headers = await admitted(context)
        if endpoint.method.name in WITH_HEARTBEATS:
            try:
                await context.send_initial_metadata(heartbeat)
            except grpc.aio.InternalError:
                return  # The caller has gone.
        try:
            await endpoint.stream(headers, partial(_read, context), send)
        except Failure as failure:
            if not context.done():
                await abort(context, failure)

    # gRPC would read a unary request at once. As a stream, it is read when the dispatcher asks.
    if endpoint.method.server_streaming:
        return grpc.stream_stream_rpc_method_handler(stream)
    return grpc.stream_unary_rpc_method_handler(unary)


async def _read(context: Context) -> bytes | None:
    data = await context.read()
    return data if isinstance(data, bytes) else None


async def abort(context: Context, failure: Failure) -> NoReturn:
    status = status_of(failure)
    details = (("grpc-status-details-bin", status.SerializeToString()),)
    await context.abort(_GRPC_CODES[status.code], status.message, details)
