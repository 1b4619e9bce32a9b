"""Converts a call's messages from and to protobuf's JSON."""

from functools import lru_cache

import orjson
from google.protobuf import descriptor_pool, json_format
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from turnlog.engine import Invalid
from turnlog.server.auth.tokens import Caller
from turnlog.server.history.history import History
from turnlog.store.store import Store

SHORT_JSON, SHORT_PROTOBUF = 4 * 1024, 64 * 1024
"""JSON is converted in Python, so a longer message goes to a worker. A view with its picture is
long in bytes, but most of it is one string."""
SHORT_LIST = 8 * 1024
LISTS = ("ListEntriesResponse", "ListMatchesResponse", "ReadLogResponse", "SubmitBatchResponse")


class JsonCodec:
    def __init__(self, history: History) -> None:
        self._history = history

    async def to_protobuf(self, caller: Caller, type_name: str, data: bytes) -> bytes:
        if len(data) <= SHORT_JSON:
            return _parsed(None, type_name, data)
        return await self._history.read(caller, False, _parsed, type_name, data)

    async def from_protobuf(self, caller: Caller, type_name: str, data: bytes) -> bytes:
        if len(data) <= (SHORT_LIST if type_name.endswith(LISTS) else SHORT_PROTOBUF):
            return _written_once(type_name, data)
        return await self._history.read(caller, False, _written, type_name, data)


def _blank(type_name: str) -> Message:
    return GetMessageClass(descriptor_pool.Default().FindMessageTypeByName(type_name))()


def _parsed(store: Store | None, type_name: str, data: bytes) -> bytes:
    """A misspelt field is refused, since ignoring it would change what was asked."""
    message = _blank(type_name)
    try:
        fields = orjson.loads(data or b"{}")
        if not isinstance(fields, dict):
            raise ValueError("it must be an object in braces")
        return json_format.ParseDict(fields, message).SerializeToString()
    except (json_format.ParseError, ValueError, TypeError, AttributeError) as error:
        cause = ascii(" ".join(str(error).split())[:300])[1:-1]
        raise Invalid("request", f"is not a valid {message.DESCRIPTOR.name}: {cause}") from None


def _written(store: Store | None, type_name: str, data: bytes) -> bytes:
    message = _blank(type_name)
    message.ParseFromString(data)
    return orjson.dumps(json_format.MessageToDict(message))


@lru_cache(maxsize=64)
def _written_once(type_name: str, data: bytes) -> bytes:
    """The watchers of a match are sent the same bytes."""
    return _written(None, type_name, data)
