"""The gRPC server itself: its socket, its services, health and reflection."""

import math
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2

from turnlog.server.addresses import cannot_listen, local_address, split_address
from turnlog.server.certificates import Certificates
from turnlog.server.node import Node
from turnlog.server.rpc.checks import MAX_MESSAGE_BYTES
from turnlog.server.rpc.dispatcher import SERVICES, Dispatcher
from turnlog.server.transport.connections import Connections, hang_up
from turnlog.server.transport.grpc.gate import Gate
from turnlog.server.transport.grpc.handlers import rpc_handlers
from turnlog.server.transport.grpc.health import health_handlers
from turnlog.server.transport.grpc.queues import Queues
from turnlog.server.transport.grpc.reflection import reflection_handlers
from turnlog.server.transport.grpc.strangers import Strangers

NEVER = 2**31 - 1
"""What gRPC takes for a time without end."""


class Listener:
    def __init__(self, node: Node, dispatcher: Dispatcher, connections: Connections) -> None:
        self._node, self._connections = node, connections
        pending = node.settings.max_pending
        age = min(math.ceil(node.settings.max_connection_seconds * 1000) or NEVER, NEVER)
        self._port = 0
        self._server = grpc.aio.server(
            options=[
                # On by default, which lets a second server share the port unnoticed.
                ("grpc.so_reuseport", int(node.settings.workers > 1)),
                ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
                # Otherwise a stream that is being slowed may have megabytes waiting to be read.
                ("grpc.http2.bdp_probe", 0),
                ("grpc.server.max_pending_requests", pending),
                ("grpc.server.max_pending_requests_hard_limit", 2 * pending),
                ("grpc.keepalive_time_ms", 60_000),
                ("grpc.keepalive_permit_without_calls", 1),
                ("grpc.http2.min_ping_interval_without_data_ms", 5000),
                # New calls then go on a new connection. Those under way stay on the old one.
                ("grpc.max_connection_age_ms", age),
                ("grpc.max_connection_age_grace_ms", NEVER),
            ]
        )
        # Probes have a queue of their own, so that a flood of other calls fails none.
        strangers, probes = (Strangers(connections, lambda: self._port) for _ in range(2))
        self._health = health.aio.HealthServicer()
        self._names = [service.full_name for service in SERVICES]
        open_to_all = health_handlers(self._health, probes)
        open_to_all |= reflection_handlers([*self._names, health.SERVICE_NAME], strangers)
        self._gate = Gate(rpc_handlers(dispatcher, node, strangers), open_to_all, strangers)
        self._queues = Queues(self._server, self._gate, node.referee.uptime.pace)

    def bind(self) -> str:
        """Take the port, and return the address that callers on this machine can use."""
        listen, certificates = self._node.settings.listen, self._node.certificates
        host, _ = split_address(listen)
        try:
            if certificates is None:
                self._port = self._server.add_insecure_port(listen)
            else:
                self._port = self._server.add_secure_port(listen, _credentials(certificates))
        except RuntimeError:
            raise cannot_listen(listen, "--listen") from None
        self._connections.ports.add(self._port)
        return local_address(host, self._port)

    async def start(self) -> None:
        await self.set_health(True)
        if not self._node.settings.private:
            self._queues.open()
        await self._server.start()

    async def set_health(self, serving: bool) -> None:
        statuses = health_pb2.HealthCheckResponse
        for name in ("", *self._names):
            await self._health.set(name, statuses.SERVING if serving else statuses.NOT_SERVING)

    async def announce_stop(self) -> None:
        """Report NOT_SERVING for good, while calls are still taken."""
        await self._health.enter_graceful_shutdown()

    async def stop(self, grace: float) -> None:
        await self._gate.close(grace)
        await self._queues.close()
        hang_up(self._port)
        await self._server.stop(None)


def _credentials(certificates: Certificates) -> grpc.ServerCredentials:
    shown = certificates.current.files

    def configuration() -> grpc.ServerCertificateConfiguration:
        pair = shown.key, shown.chain
        return grpc.ssl_server_certificate_configuration([pair], shown.authority)

    def renewal() -> Any:
        """gRPC asks before each handshake. None means no change."""
        nonlocal shown
        earlier, shown = shown, certificates.current.files
        return None if shown is earlier else configuration()

    asks_clients = shown.authority is not None
    return grpc.dynamic_ssl_server_credentials(configuration(), renewal, asks_clients)
