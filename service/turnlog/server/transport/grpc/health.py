"""gRPC's health service, which needs no token."""

from collections.abc import AsyncIterator

import grpc
from grpc_health.v1 import health
from grpc_health.v1.health_pb2 import HealthCheckRequest

from turnlog.server.transport.grpc.strangers import Context, Strangers

Requests = AsyncIterator[HealthCheckRequest]


def health_handlers(
    servicer: health.aio.HealthServicer, strangers: Strangers
) -> dict[str, "grpc.RpcMethodHandler[bytes, bytes]"]:
    async def check(requests: Requests, context: Context) -> None:
        request = await anext(requests, HealthCheckRequest())
        await context.write(await servicer.Check(request, context))

    async def watch(requests: Requests, context: Context) -> None:
        await servicer.Watch(await anext(requests, HealthCheckRequest()), context)

    return {
        f"/{health.SERVICE_NAME}/{name}": strangers.handler(HealthCheckRequest, serve)
        for name, serve in (("Check", check), ("Watch", watch))
    }
