"""Reflection in both its versions. They differ only in name, and grpcio has only the older."""

from collections.abc import AsyncIterator, Iterable
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, text_format
from grpc_reflection.v1alpha import reflection, reflection_pb2

from turnlog.server.transport.grpc.strangers import Context, Strangers

SERVICE_NAMES = ("grpc.reflection.v1.ServerReflection", reflection.SERVICE_NAME)


def reflection_handlers(services: Iterable[str], strangers: Strangers) -> dict[str, Any]:
    descriptor_pool.Default().Add(_version_1_contract())
    servicer: Any = reflection.aio.ReflectionServicer([*services, *SERVICE_NAMES])

    async def answer(requests: AsyncIterator[Any], context: Context) -> None:
        async for response in servicer.ServerReflectionInfo(requests, context):
            await context.write(response)

    handler = strangers.handler(reflection_pb2.ServerReflectionRequest, answer)
    return {f"/{name}/ServerReflectionInfo": handler for name in SERVICE_NAMES}


def _version_1_contract() -> descriptor_pb2.FileDescriptorProto:
    """Tools ask for the description of every service that is listed, this one too."""
    older = descriptor_pb2.FileDescriptorProto.FromString(reflection_pb2.DESCRIPTOR.serialized_pb)
    older.ClearField("options")
    text = text_format.MessageToString(older).replace("v1alpha", "v1")
    return text_format.Parse(text, descriptor_pb2.FileDescriptorProto())
