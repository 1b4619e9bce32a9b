"""The RPCs, and the requests that a client's methods make of their keywords."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from turnlog.v1 import admin_service_pb2, audit_service_pb2, catalog_service_pb2
from turnlog.v1 import match_service_pb2 as matches
from turnlog.v1.envelope_pb2 import Command, Options, State

ENVELOPES = {"command": Command, "options": Options, "position": State}


class Method(NamedTuple):
    path: str
    request: Any
    response: Any
    is_stream: bool

    @classmethod
    def of(cls, rpc: MethodDescriptor) -> "Method":
        path = f"/{rpc.containing_service.full_name}/{rpc.name}"
        request, response = GetMessageClass(rpc.input_type), GetMessageClass(rpc.output_type)
        return cls(path, request, response, rpc.server_streaming)

    def bind(self, kind: Callable[..., Any]) -> Any:
        return kind(
            self.path, lambda request: request.SerializeToString(), self.response.FromString
        )


METHODS = {
    method.request: method
    for module in (admin_service_pb2, audit_service_pb2, catalog_service_pb2, matches)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in map(Method.of, service.methods)
}
"""Each RPC, by the class of its request."""

SUBMIT_BATCH = METHODS[matches.SubmitBatchRequest]
PLAY = METHODS[matches.PlayRequest]
WATCH_MANY = METHODS[matches.WatchManyRequest]


def command_for(message: Message) -> Command:
    """A game's own message, such as `Roll()`, or `Resign()`, as a request's `command`."""
    command: Command = _wrapped(message, Command)
    return command


def request_of(kind: Any, fields: Mapping[str, Any]) -> Any:
    given = {name: value for name, value in fields.items() if value is not None}
    for name, envelope in ENVELOPES.items():
        if isinstance(given.get(name), Message):
            given[name] = _wrapped(given[name], envelope)
    return kind(**given)


def _wrapped(message: Message, envelope: Any) -> Any:
    if isinstance(message, envelope):
        return message
    for field in envelope.DESCRIPTOR.oneofs_by_name["game"].fields:
        if field.message_type is message.DESCRIPTOR:
            return envelope(**{field.name: message})
    packed = envelope()
    packed.plugin.Pack(message, deterministic=True)
    return packed
