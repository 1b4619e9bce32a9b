"""Every call passes through here, whichever port it came to: token, share, role, parsing, errors.

A port hands over a call's headers and a way to read it, and gets back bytes or a Failure. Parsing
here turns garbage into INVALID_ARGUMENT, and serialising here lets many watches share their bytes.
"""

import asyncio
from collections.abc import (
    AsyncGenerator,
    AsyncIterator,
    Awaitable,
    Callable,
    Coroutine,
    Iterable,
    Mapping,
)
from contextlib import aclosing, closing, suppress
from functools import partial
from typing import Any, NoReturn

import structlog
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from turnlog.admission import limits
from turnlog.admission.shares import Share
from turnlog.admission.stalls import StallTimer
from turnlog.engine import Invalid
from turnlog.match.wire import serialised
from turnlog.server.auth.access import Roles, require_role
from turnlog.server.auth.tokens import Caller
from turnlog.server.methods import SOCKET, Method
from turnlog.server.node import Node
from turnlog.server.rpc.checks import MAX_MESSAGE_BYTES, require_size
from turnlog.server.rpc.json_codec import JsonCodec
from turnlog.server.rpc.servicer import Outlet, Servicer, Stalled, failure_of, too_slow
from turnlog.server.rpc.statuses import accepted_language
from turnlog.v1 import admin_service_pb2, audit_service_pb2, catalog_service_pb2, match_service_pb2

SERVICES = [
    service
    for module in (catalog_service_pb2, match_service_pb2, audit_service_pb2, admin_service_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
]

MOVES = frozenset({
    "Submit", "SubmitBatch", "Play", "JoinMatch", "StartMatch", "ReclaimSeat", "RevealLink",
    "Propose", "AnswerProposal", "PauseMatch",
})  # fmt: skip
"""The RPCs that may be racing a clock."""
BATCHES = frozenset({"SubmitBatch", "Play", SOCKET.name})

Headers = Mapping[str, Any]
"""By their names in lower case."""

Read = Callable[[], Awaitable[bytes | None]]
"""Gives the request's next message, or None after the last. Nothing is read before the token has
been checked and it is the caller's turn, so requests that wait take little memory."""

Send = Callable[[bytes], Awaitable[None]]
"""Returns once the caller has room for another message. Raises CallerGone if it has left."""

logger = structlog.get_logger()


class CallerGone(Exception):
    """The caller has hung up, so there is nobody to answer."""


class Endpoint:
    """One RPC. Its calls raise Failure, and nothing else unless they are cancelled."""

    def __init__(
        self, node: Node, method: Method, roles: Roles, handle: Callable[..., Any]
    ) -> None:
        self.method = method
        self._node = node
        self._name = method.name
        self._roles = roles
        self._json = JsonCodec(node.history)
        self._handle = handle
        self._is_move = method.name in MOVES
        node.telemetry.expect_calls(method.name)
        self._request_type = GetMessageClass(method.input_type)

    async def call(self, headers: Headers, read: Read, is_json: bool = False) -> bytes:
        self._note_language(headers)
        try:
            with self._node.telemetry.call(self.method, headers):
                caller = self._node.tokens.caller(headers.get("authorization", ""))
                share, turns = self._node.shares.of(caller), self._node.turns
                read = self._charged(read, caller, share)
                if share.is_player:
                    async with limits.player_call(share, self._name):
                        return await turns.call(
                            share, self._call(caller, read, is_json), self._is_move
                        )
                with limits.opened(share, "calls"):
                    if self._is_move:
                        return await self._services_move(share, caller, read, is_json)
                    read = partial(_in_place, share, read)
                    return await turns.call(share, self._call(caller, read, is_json))
        except Exception as error:
            raise failure_of(error, self._name) from None

    def stream(
        self, headers: Headers, read: Read, send: Send, is_json: bool = False
    ) -> Coroutine[Any, Any, None]:
        return self._open(headers, read, partial(self._stream, send=send, is_json=is_json))

    async def connect(self, headers: Headers, read: Read, outlet: Outlet) -> None:
        """A stream whose handler writes to the connection itself."""
        await self._open(headers, read, partial(self._connect, outlet=outlet))

    def most_bytes(self, caller: Caller) -> int:
        """Of one request."""
        if not caller.match_id:
            return MAX_MESSAGE_BYTES
        has_batches = self._name in BATCHES and caller.seat
        return limits.MAX_PLAYER_BATCH_BYTES if has_batches else limits.MAX_PLAYER_MESSAGE_BYTES

    async def _open(
        self,
        headers: Headers,
        read: Read,
        serve: Callable[[Caller, Read], Coroutine[Any, Any, None]],
    ) -> None:
        self._note_language(headers)
        try:
            with self._node.telemetry.call(self.method, headers):
                caller = self._node.tokens.caller(headers.get("authorization", ""))
                share = self._node.shares.of(caller)
                only_watches = self._name == "Watch" or (self.method is SOCKET and not caller.seat)
                kind = "watches" if only_watches else "streams"
                with self._node.quotas.stream(caller), limits.opened(share, kind):
                    read = self._charged(read, caller, share)
                    if share.is_player and not self.method.client_streaming:
                        read = partial(_in_lane, limits.lane(share, self._name), read)
                    elif not self.method.client_streaming:
                        read = partial(_in_place, share, read)
                    await self._node.turns.run(share, serve(caller, read), self._is_move)
        except Exception as error:
            raise failure_of(error, self._name) from None

    async def _services_move(
        self, share: Share, caller: Caller, read: Read, is_json: bool
    ) -> bytes:
        """A service speaks for many players, who must not pay for its waiting. So the clocks are
        held from the call's arrival, except while its request is slow to come."""
        require_role(caller, self._roles, self._name)
        tenant, place = share.tenant, limits.Place(share)

        async def take_request() -> bytes | None:
            place.leave()
            return request.pop()

        tenant.hold(place)
        self._node.turns.note_arrival(share)
        try:
            await place.take()
            place.on_slow = partial(tenant.release, place)
            request = [await read()]
            place.on_slow = None
            tenant.hold(place)
            work = self._call(caller, take_request, is_json)
            return await self._node.turns.call(share, work, True)
        finally:
            place.leave()
            tenant.release(place)

    async def _call(self, caller: Caller, read: Read, is_json: bool) -> bytes:
        self._admit(caller)
        data = await (self._read_json(caller, read) if is_json else read())
        response = serialised(await self._handle(caller, self._parse(data)))
        return await self._as_json(caller, response) if is_json else response

    async def _stream(self, caller: Caller, read: Read, send: Send, is_json: bool) -> None:
        self._admit(caller)
        if is_json:
            read = partial(self._read_json, caller, read)
        request = self._each(read) if self.method.client_streaming else self._parse(await read())
        async with aclosing(self._handle(caller, request)) as responses:
            try:
                async with asyncio.timeout(None) as timeout:
                    with closing(StallTimer(timeout, self._node.settings.stall_seconds)) as timer:
                        async for response in responses:
                            self._node.tokens.require_live(caller)
                            data = serialised(response)
                            if is_json:
                                data = await self._as_json(caller, data)
                            timer.begin_write()
                            await send(data)
                            timer.end_write()
            except TimeoutError:
                if not timeout.expired():
                    raise
                await self._drop_reader(caller, responses)
            except CallerGone:
                return

    async def _drop_reader(self, caller: Caller, responses: AsyncGenerator[Any]) -> NoReturn:
        """The handler may raise a Failure of its own, which says where to resume."""
        logger.warning("reader_dropped", rpc=self._name, caller=caller.name)
        with suppress(Stalled, StopAsyncIteration):
            await responses.athrow(Stalled())
        raise too_slow()

    async def _connect(self, caller: Caller, read: Read, outlet: Outlet) -> None:
        self._admit(caller)
        try:
            await self._handle(caller, self._each(read), outlet)
        except Stalled:
            logger.warning("reader_dropped", rpc=self._name, caller=caller.name)
            raise too_slow() from None

    async def _read_json(self, caller: Caller, read: Read) -> bytes | None:
        data, type_name = await read(), self.method.input_type.full_name
        return data and await self._json.to_protobuf(caller, type_name, data)

    async def _as_json(self, caller: Caller, data: bytes) -> bytes:
        return await self._json.from_protobuf(caller, self.method.output_type.full_name, data)

    def _note_language(self, headers: Headers) -> None:
        header = headers.get("accept-language")
        accepted_language.set(partial(self._node.languages.accepted, header) if header else None)

    def _admit(self, caller: Caller) -> None:
        require_role(caller, self._roles, self._name)
        self._node.quotas.spend(caller)

    def _parse(self, data: bytes | None) -> Message:
        try:
            return self._request_type.FromString(data or b"")
        except DecodeError:
            raise Invalid("request", f"is not a valid {self.method.input_type.name}") from None

    async def _each(self, read: Read) -> AsyncIterator[Message]:
        while (data := await read()) is not None:
            yield self._parse(data)

    def _charged(self, read: Read, caller: Caller, share: Share) -> Read:
        most = self.most_bytes(caller)

        async def read_within_limit() -> bytes | None:
            data = await read()
            limits.charge_for_message(share, size := len(data or b""))
            if share.is_player and size > most:
                data = None  # An error's traceback would keep it until the next garbage collection.
                require_size(size, most, "request")
            return data

        return read_within_limit


async def _in_place(share: Share, read: Read) -> bytes | None:
    place = limits.Place(share)
    try:
        await place.take()
        return await read()
    finally:
        place.leave()


async def _in_lane(lane: asyncio.Semaphore, read: Read) -> bytes | None:
    async with lane:
        return await read()


class Dispatcher:
    """Finds the endpoint of every RPC in the contracts. One without a handler stops the start."""

    def __init__(self, node: Node, servicers: Iterable[type[Servicer]]) -> None:
        handlers = {
            declared.name: (declared.roles, handle)
            for servicer in servicers
            for declared, handle in servicer(node).handlers()
        }
        self.endpoints = {
            f"/{service.full_name}/{method.name}": Endpoint(
                node, Method.of(method), *handlers[method.name]
            )
            for service in SERVICES
            for method in service.methods
        }
        """By path, such as /turnlog.v1.MatchService/GetView."""
