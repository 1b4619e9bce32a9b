"""The routes for Prometheus and for probes, which cannot speak gRPC over TLS.

They are served by the event loop itself, so an answer from /live shows that the loop is turning.
"""

import asyncio
import time
from collections.abc import Callable
from http import HTTPStatus

from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from turnlog.admission.strangers import METRICS_SECONDS, Pace

TEXT = "text/plain; version=0.0.4; charset=utf-8"


def status_app(metrics: Callable[[], bytes], is_ready: Callable[[], bool]) -> ASGIApp:
    reading, pace = asyncio.Lock(), Pace()
    text, read_at = b"", 0.0

    async def fresh_metrics() -> bytes:
        """Those who ask at about the same time share one reading, made after they asked."""
        nonlocal text, read_at
        asked_at = time.monotonic()
        async with reading:
            if read_at <= asked_at:
                await asyncio.sleep(max(0, read_at + METRICS_SECONDS - time.monotonic()))
                text, read_at = metrics(), time.monotonic()
        await pace.turn()
        return text

    async def answer(method: str, path: str) -> tuple[bytes, HTTPStatus]:
        match method, path:
            case "GET", "/metrics":
                return await fresh_metrics(), HTTPStatus.OK
            case "GET", "/ready" if not is_ready():
                return b"not ready\n", HTTPStatus.SERVICE_UNAVAILABLE
            case "GET", "/ready" | "/live":
                return b"ok\n", HTTPStatus.OK
        return b"GET /metrics, /ready or /live\n", HTTPStatus.NOT_FOUND

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        body, status = await answer(scope["method"], scope["path"])
        await Response(body, status, media_type=TEXT)(scope, receive, send)

    return app
