"""Every call passes through here, whichever port it came to: token, share, role, parsing, errors.

A port hands over a call's headers and bytes, and gets back bytes or a Failure. Parsing here turns
garbage into INVALID_ARGUMENT, and serialising here lets a watch give the same bytes to many.
"""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import aclosing
from typing import Any

import structlog
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from turnlog.engine import Invalid
from turnlog.server.auth.access import Roles, require_role
from turnlog.server.auth.tokens import Caller
from turnlog.server.checks import MAX_PLAYER_MESSAGE_BYTES, require_size
from turnlog.server.node import Node
from turnlog.server.servicer import Servicer, Stalled, failure_of, too_slow
from turnlog.v1 import admin_service_pb2, audit_service_pb2, catalog_service_pb2, match_service_pb2

SERVICES = [
    service
    for module in (catalog_service_pb2, match_service_pb2, audit_service_pb2, admin_service_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
]

Headers = Mapping[str, Any]
"""By their names in lower case."""

Send = Callable[[bytes], Awaitable[None]]
"""Returns once the caller has room for another message. Raises CallerGone if it has left."""

logger = structlog.get_logger()


class CallerGone(Exception):
    """The caller has hung up, so there is nobody to answer."""


class Endpoint:
    """One RPC. Its calls raise Failure, and nothing else unless they are cancelled."""

    def __init__(
        self, node: Node, method: MethodDescriptor, roles: Roles, handle: Callable[..., Any]
    ) -> None:
        self.method = method
        self._node = node
        self._name = method.name
        self._roles = roles
        self._handle = handle
        node.telemetry.expect_calls(method.name)
        self._request_type = GetMessageClass(method.input_type)

    async def call(self, headers: Headers, data: bytes) -> bytes:
        try:
            with self._node.telemetry.call(self.method, headers):
                caller = self._node.tokens.caller(headers.get("authorization", ""))
                if (share := self._node.shares.of(caller)) is None:
                    return await self._call(caller, data)
                async with share.call(self._name, len(data)):
                    return await share.metered(self._call(caller, data))
        except Exception as error:
            raise failure_of(error, self._name) from None

    async def stream(
        self, headers: Headers, data: bytes | AsyncIterator[bytes], send: Send
    ) -> None:
        try:
            with self._node.telemetry.call(self.method, headers):
                caller = self._node.tokens.caller(headers.get("authorization", ""))
                with self._node.quotas.stream(caller):
                    if (share := self._node.shares.of(caller)) is None:
                        await self._stream(caller, data, send)
                    else:
                        size = len(data) if isinstance(data, bytes) else 0
                        with share.stream(size, is_watch=self._name == "Watch"):
                            await share.metered(self._stream(caller, data, send))
        except Exception as error:
            raise failure_of(error, self._name) from None

    async def _call(self, caller: Caller, data: bytes) -> bytes:
        self._admit(caller)
        response: Message = await self._handle(caller, self._parse(caller, data))
        return response.SerializeToString()

    async def _stream(self, caller: Caller, data: bytes | AsyncIterator[bytes], send: Send) -> None:
        self._admit(caller)
        request = self._parse(caller, data) if isinstance(data, bytes) else self._each(caller, data)
        async with aclosing(self._handle(caller, request)) as responses:
            await self._send_each(caller, responses, send)

    async def _send_each(
        self, caller: Caller, responses: AsyncGenerator[Message | bytes], send: Send
    ) -> None:
        async for response in responses:
            self._node.tokens.require_live(caller)
            data = response if isinstance(response, bytes) else response.SerializeToString()
            try:
                async with asyncio.timeout(self._node.settings.stall_seconds):
                    await send(data)
            except TimeoutError:
                logger.warning("reader_dropped", rpc=self._name, caller=caller.name)
                try:
                    await responses.athrow(Stalled())
                except Stalled:
                    raise too_slow() from None
            except CallerGone:
                return

    def _admit(self, caller: Caller) -> None:
        require_role(caller, self._roles, self._name)
        self._node.quotas.spend(caller)

    def _parse(self, caller: Caller, data: bytes) -> Message:
        if caller.match_id:
            require_size(len(data), MAX_PLAYER_MESSAGE_BYTES, "request")
        try:
            return self._request_type.FromString(data)
        except DecodeError:
            raise Invalid("request", f"is not a valid {self.method.input_type.name}") from None

    async def _each(self, caller: Caller, stream: AsyncIterator[bytes]) -> AsyncIterator[Message]:
        async for data in stream:
            yield self._parse(caller, data)


class Dispatcher:
    """Finds the endpoint of every RPC in the contracts. One without a handler stops the start."""

    def __init__(self, node: Node, servicers: Iterable[type[Servicer]]) -> None:
        handlers = {
            declared.name: (declared.roles, handle)
            for servicer in servicers
            for declared, handle in servicer(node).handlers()
        }
        self.endpoints = {
            f"/{service.full_name}/{method.name}": Endpoint(node, method, *handlers[method.name])
            for service in SERVICES
            for method in service.methods
        }
        """By path, such as /turnlog.v1.MatchService/GetView."""
