"""The routes for Prometheus and for probes, which cannot speak gRPC over TLS.

They are served by the event loop itself, so an answer from /live shows that the loop is turning.
"""

from collections.abc import Callable
from http import HTTPStatus

from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

TEXT = "text/plain; version=0.0.4; charset=utf-8"


def status_app(metrics: Callable[[], bytes], is_ready: Callable[[], bool]) -> ASGIApp:
    def answer(method: str, path: str) -> tuple[bytes, HTTPStatus]:
        match method, path:
            case "GET", "/metrics":
                return metrics(), HTTPStatus.OK
            case "GET", "/ready" if not is_ready():
                return b"not ready\n", HTTPStatus.SERVICE_UNAVAILABLE
            case "GET", "/ready" | "/live":
                return b"ok\n", HTTPStatus.OK
        return b"GET /metrics, /ready or /live\n", HTTPStatus.NOT_FOUND

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        body, status = answer(scope["method"], scope["path"])
        await Response(body, status, media_type=TEXT)(scope, receive, send)

    return app
