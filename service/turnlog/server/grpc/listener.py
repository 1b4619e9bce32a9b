"""The gRPC server itself: its socket, its services, health and reflection."""

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from turnlog.client.tls import read_pem
from turnlog.server.addresses import cannot_listen, local_address, split_address
from turnlog.server.checks import MAX_MESSAGE_BYTES
from turnlog.server.dispatcher import SERVICES, Dispatcher
from turnlog.server.grpc.handlers import Handlers
from turnlog.server.node import Node
from turnlog.server.settings import Settings


class Listener:
    def __init__(self, node: Node, dispatcher: Dispatcher) -> None:
        self._node = node
        pending = node.settings.max_pending
        self._server = grpc.aio.server(
            options=[
                # On by default, which lets a second server share the port unnoticed.
                ("grpc.so_reuseport", int(node.settings.workers > 1)),
                ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
                ("grpc.server.max_pending_requests", pending),
                ("grpc.server.max_pending_requests_hard_limit", 2 * pending),
                ("grpc.keepalive_time_ms", 60_000),
                ("grpc.keepalive_permit_without_calls", 1),
                ("grpc.http2.min_ping_interval_without_data_ms", 5000),
            ]
        )
        self._server.add_generic_rpc_handlers([Handlers(dispatcher)])
        self._health = health.aio.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        self._names = [service.full_name for service in SERVICES]
        offered = [*self._names, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(offered, self._server)

    def bind(self) -> str:
        """Take the port, and return the address that callers on this machine can use."""
        listen, credentials = self._node.settings.listen, _credentials(self._node.settings)
        host, _ = split_address(listen)
        try:
            if credentials is None:
                port = self._server.add_insecure_port(listen)
            else:
                port = self._server.add_secure_port(listen, credentials)
        except RuntimeError:
            raise cannot_listen(listen, "--listen") from None
        return local_address(host, port)

    async def start(self) -> None:
        await self.set_health(True)
        await self._server.start()

    async def set_health(self, serving: bool) -> None:
        statuses = health_pb2.HealthCheckResponse
        for name in ("", *self._names):
            await self._health.set(name, statuses.SERVING if serving else statuses.NOT_SERVING)

    async def announce_stop(self) -> None:
        """Report NOT_SERVING for good, while calls are still taken."""
        await self._health.enter_graceful_shutdown()

    async def stop(self, grace: float) -> None:
        await self._server.stop(grace)


def _credentials(settings: Settings) -> grpc.ServerCredentials | None:
    key, chain = read_pem(settings.tls_key), read_pem(settings.tls_cert)
    if key is None or chain is None:
        return None
    authority = read_pem(settings.tls_client_ca)
    return grpc.ssl_server_credentials([(key, chain)], authority, authority is not None)
