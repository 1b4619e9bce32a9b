"""The plain HTTP port for Prometheus and for probes, which cannot speak gRPC over TLS.

It is served by the event loop itself, so an answer from /live shows that the loop is turning.
"""

import asyncio
from collections.abc import Callable
from contextlib import closing, suppress
from http import HTTPStatus

from turnlog.server.addresses import cannot_listen, local_address, split_address

REQUEST_SECONDS = 5
REQUEST_BYTES = 16 * 1024


class StatusPort:
    def __init__(self, metrics: Callable[[], bytes], is_ready: Callable[[], bool]) -> None:
        self._metrics = metrics
        self._is_ready = is_ready

    async def start(self, listen: str) -> str:
        host, port = split_address(listen)
        try:
            self._server = await asyncio.start_server(
                self._serve, host.strip("[]"), port, limit=REQUEST_BYTES
            )
        except OSError:
            raise cannot_listen(listen, "--metrics-listen") from None
        return local_address(host, self._server.sockets[0].getsockname()[1])

    def close(self) -> None:
        self._server.close()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, EOFError, asyncio.LimitOverrunError):
            async with asyncio.timeout(REQUEST_SECONDS):
                status, body = self._answer(await reader.readuntil(b"\r\n\r\n"))
                head = (
                    f"HTTP/1.1 {status.value} {status.phrase}\r\n"
                    "Content-Type: text/plain; version=0.0.4; charset=utf-8\r\n"
                    f"Content-Length: {len(body)}\r\nConnection: close\r\n\r\n"
                )
                writer.write(head.encode() + body)
                await writer.drain()

    def _answer(self, request: bytes) -> tuple[HTTPStatus, bytes]:
        match request.replace(b"?", b" ").split()[:2]:
            case [b"GET", b"/metrics"]:
                return HTTPStatus.OK, self._metrics()
            case [b"GET", b"/ready"] if not self._is_ready():
                return HTTPStatus.SERVICE_UNAVAILABLE, b"not ready\n"
            case [b"GET", b"/ready" | b"/live"]:
                return HTTPStatus.OK, b"ok\n"
        return HTTPStatus.NOT_FOUND, b"GET /metrics, /ready or /live\n"
