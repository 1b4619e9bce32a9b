"""What the HTTP port serves: RPCs, to its own pages and to the sites that the operator names."""

from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from turnlog.common.connections import HEARTBEAT_HEADER
from turnlog.server.data_folder import public_keys_text
from turnlog.server.node import Node
from turnlog.server.rpc.dispatcher import Dispatcher
from turnlog.server.transport.http import replay
from turnlog.server.transport.http.protocol import HasToken
from turnlog.server.transport.http.rpcs import Rpcs
from turnlog.web.pages import Pages

REQUEST_HEADERS = (
    "authorization", "content-type", "connect-protocol-version", "connect-timeout-ms",
    "grpc-timeout", "x-grpc-web", "x-user-agent", "turnlog-match-id", "traceparent", "tracestate",
)  # fmt: skip
RESPONSE_HEADERS = (
    "date", "grpc-status", "grpc-message", "grpc-status-details-bin", HEARTBEAT_HEADER,
)  # fmt: skip


def http_app(node: Node, dispatcher: Dispatcher) -> tuple[ASGIApp, HasToken]:
    pages = Pages(node.languages, public_keys_text(node.store.identity))
    calls = Rpcs(node, dispatcher.endpoints | {replay.PATH: replay.replay_endpoint(node)})
    rpcs = CORSMiddleware(
        calls.serve,
        allow_origins=node.settings.origins,
        allow_methods=["POST"],
        allow_headers=REQUEST_HEADERS,
        expose_headers=RESPONSE_HEADERS,
        max_age=7200,
    )

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        is_call = scope["path"].startswith("/turnlog.") or scope["path"] == replay.PATH
        await (rpcs if is_call else pages)(scope, receive, send)

    return app, calls.has_token
