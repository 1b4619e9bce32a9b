"""Opens the HTTP ports that the settings ask for."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import structlog

from turnlog.server.node import Node

if TYPE_CHECKING:
    from turnlog.server.transport.http.listener import HttpListener
from turnlog.server.rpc.dispatcher import Dispatcher
from turnlog.server.transport.connections import Connections

logger = structlog.get_logger()


class HttpPorts(NamedTuple):
    calls: "HttpListener | None" = None
    status: "HttpListener | None" = None


def open_ports(
    node: Node, dispatcher: Dispatcher, connections: Connections, is_ready: Callable[[], bool]
) -> HttpPorts:
    settings, calls, status = node.settings, None, None
    if not (settings.http_listen or settings.metrics_listen):
        return HttpPorts()
    # These are slow to import, and many nodes have no use for them.
    from turnlog.server.transport.http.listener import HttpListener, listen_on
    from turnlog.server.transport.http.status import status_app

    if settings.http_listen:
        from turnlog.server.transport.http.app import http_app
        from turnlog.server.transport.http.web_socket import sockets_of

        shared = settings.workers > 1
        listener, _ = listen_on(
            settings.http_listen, "--http-listen", settings.stall_seconds, shared=shared
        )
        app, has_token = http_app(node, dispatcher)
        calls = HttpListener(
            app, listener, connections, has_token, sockets_of(node), node.certificates
        )
    if metrics := node.telemetry.metrics:
        listener, address = listen_on(
            settings.metrics_listen, "--metrics-listen", settings.stall_seconds
        )
        status = HttpListener(status_app(metrics.text, is_ready), listener, connections)
        logger.info("metrics_served", address=address)
    return HttpPorts(calls, status)
