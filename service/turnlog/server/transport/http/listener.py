"""An HTTP server on the node's own event loop."""

import asyncio
import logging
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import structlog
import uvicorn
from starlette.types import ASGIApp

from turnlog.server.addresses import listening_socket, local_address, split_address
from turnlog.server.certificates import Certificates
from turnlog.server.transport.connections import Connections
from turnlog.server.transport.http.protocol import HasToken, limited_protocol
from turnlog.server.transport.http.web_socket import Sockets

IDLE_CONNECTION_SECONDS = 620
"""Longer than a proxy keeps its connections, so that none is closed as a request sets out. Google's
load balancer keeps them for 600 seconds."""
RECEIVE_BYTES = 32 * 1024
"""uvicorn reads all that has arrived, even of a request that must wait its turn."""

logger = structlog.get_logger()


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The node handles them, and drains all its ports together."""
        yield


class _IntoOurLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and not isinstance(record.exc_info[1], asyncio.CancelledError):
            logger.error("http_fault", exc_info=record.exc_info)


class HttpListener:
    def __init__(
        self,
        app: ASGIApp,
        listener: socket.socket,
        connections: Connections,
        has_token: HasToken = lambda _: False,
        sockets: Sockets | None = None,
        certificates: Certificates | None = None,
    ) -> None:
        connections.ports.add(listener.getsockname()[1])
        library_log = logging.getLogger("uvicorn.error")
        library_log.handlers, library_log.propagate = [_IntoOurLog(logging.ERROR)], False
        config = uvicorn.Config(
            app,
            http=limited_protocol(connections, has_token, sockets),
            ws="none",
            lifespan="off",
            interface="asgi3",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            reset_contextvars=True,
            timeout_keep_alive=IDLE_CONNECTION_SECONDS,
            ssl_context_factory=(lambda *_: _following(certificates)) if certificates else None,
        )
        self._server, self._socket = _Server(config), listener

    async def start(self) -> None:
        self._serving = asyncio.create_task(self._server.serve([self._socket]))

    async def stop(self, grace: float) -> None:
        self._server.should_exit = True
        await asyncio.wait([self._serving], timeout=grace + 1)
        self._serving.cancel()


def listen_on(
    address: str, flag: str, stall_seconds: float, *, shared: bool = False
) -> tuple[socket.socket, str]:
    """A listening socket, and the address at which callers on this machine reach it."""
    listener = listening_socket(address, flag, shared=shared)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BYTES)
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        # It ends a connection whose other end has vanished, or will not read what it asked for.
        patience = min(int(2000 * stall_seconds), 2**31 - 1)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, patience)
    return listener, local_address(split_address(address)[0], listener.getsockname()[1])


def _following(certificates: Certificates) -> ssl.SSLContext:
    """A context that hands each new connection over to the latest certificate's."""

    def switch(connection: Any, *_: object) -> None:
        connection.context = certificates.current.context

    first = certificates.current.context
    assert first is not None
    first.sni_callback = switch
    return first
