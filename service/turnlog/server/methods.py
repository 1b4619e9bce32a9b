"""What the ports and the metrics know of an RPC."""

from typing import Any, NamedTuple

from google.protobuf.descriptor import MethodDescriptor

from turnlog.v1.match_service_pb2 import SocketRequest, SocketResponse


class Method(NamedTuple):
    service: str
    name: str
    input_type: Any
    output_type: Any
    client_streaming: bool
    server_streaming: bool

    @classmethod
    def of(cls, method: MethodDescriptor) -> "Method":
        types = method.input_type, method.output_type
        streams = method.client_streaming, method.server_streaming
        return cls(method.containing_service.full_name, method.name, *types, *streams)


SOCKET = Method(
    "turnlog.v1.MatchService",
    "Socket",
    SocketRequest.DESCRIPTOR,
    SocketResponse.DESCRIPTOR,
    True,
    True,
)
"""It is in no service of the contracts, since gRPC does not carry it."""
