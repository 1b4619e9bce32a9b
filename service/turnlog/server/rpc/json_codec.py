"""Converts a call's messages from and to protobuf's JSON."""

import json
from contextlib import suppress
from functools import lru_cache
from typing import Any

import orjson
from google.protobuf import descriptor_pool, json_format
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from turnlog.engine import Invalid, require
from turnlog.engine.proto_dict import IS_NULL, is_map, map_part, scalar_from
from turnlog.engine.strict_json import HOOKS
from turnlog.engine.text import one_line
from turnlog.server.auth.tokens import Caller
from turnlog.server.history.history import History
from turnlog.store.store import Store
from turnlog.v1 import admin_service_pb2, audit_service_pb2, catalog_service_pb2, match_service_pb2

CONTRACTS = (admin_service_pb2, audit_service_pb2, catalog_service_pb2, match_service_pb2)
"""A worker finds a message by its name only if the module has been imported there."""

SHORT_JSON, SHORT_PROTOBUF = 4 * 1024, 64 * 1024
"""JSON is converted in Python, so a longer message goes to a worker. A view with its picture is
long in bytes, but most of it is one string."""
SHORT_LIST = 8 * 1024
LISTS = ("ListEntriesResponse", "ListMatchesResponse", "ReadLogResponse", "SubmitBatchResponse")

_WHOLE_OR_ENUM = (
    FieldDescriptor.CPPTYPE_INT32,
    FieldDescriptor.CPPTYPE_INT64,
    FieldDescriptor.CPPTYPE_UINT32,
    FieldDescriptor.CPPTYPE_UINT64,
    FieldDescriptor.CPPTYPE_ENUM,
)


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


def _descriptor(type_name: str) -> Any:
    return descriptor_pool.Default().FindMessageTypeByName(type_name)


def _blank(type_name: str) -> Message:
    return GetMessageClass(_descriptor(type_name))()


def _parsed(store: Store | None, type_name: str, data: bytes) -> bytes:
    """A misspelt field is refused, since ignoring it would change what was asked."""
    message = _blank(type_name)
    try:
        fields = json.loads(data.decode() or "{}", **HOOKS)
        if not isinstance(fields, dict):
            raise ValueError("it must be an object in braces")
        fields = _unambiguous(fields, message.DESCRIPTOR, "")
        return json_format.ParseDict(fields, message).SerializeToString()
    except Invalid as fault:
        raise Invalid(fault.place or "request", fault.reason) from None
    except RecursionError:
        raise Invalid("request", "is nested too deeply") from None
    except (json_format.ParseError, ValueError, TypeError, AttributeError, OverflowError) as error:
        cause = one_line(" ".join(str(error).split())[:300])
        raise Invalid("request", f"is not a valid {message.DESCRIPTOR.name}: {cause}") from None


def require_unambiguous(text: str, message: Any, place: str) -> None:
    """For JSON that is signed, and so is kept and parsed as it was sent."""
    try:
        _unambiguous(json.loads(text, **HOOKS), message, place)
    except Invalid as fault:
        raise Invalid(fault.place or place, fault.reason) from None
    except (ValueError, RecursionError):
        raise Invalid(place, f"is not a valid {message.name}") from None


def _unambiguous(data: Any, message: Any, place: str) -> Any:
    """Reads whole numbers and enums as an options file does, where protobuf's parser would guess.

    Whatever has the wrong shape is left for that parser to refuse.
    """
    if not isinstance(data, dict):
        return data
    if message.full_name == "google.protobuf.Any":
        with suppress(KeyError):
            message = _descriptor(str(data["@type"]).rpartition("/")[2])
    if message.file.package == "google.protobuf":
        return data
    # In protobuf's JSON a null is an unset field. Among a game's own, it is a value that got lost.
    may_be_null = message.file.package == "turnlog.v1" and message.name != "Options"
    read, seen = {}, set()
    for key, value in data.items():
        if field := message.fields_by_name.get(key) or message.fields_by_camelcase_name.get(key):
            here = f"{place}.{field.name}" if place else field.name
            require(field.name not in seen, here, "is given twice")
            seen.add(field.name)
            require(value is not None or may_be_null, here, IS_NULL)
            value = value if value is None else _field(value, field, here)
        read[key] = value
    return read


def _field(value: Any, field: Any, place: str) -> Any:
    if is_map(field) and isinstance(value, dict):
        keys = [str(_item(key, map_part(field, "key"), place)) for key in value]
        require(len(set(keys)) == len(keys), place, "has a key that is given twice")
        items = [_item(item, map_part(field, "value"), place) for item in value.values()]
        return dict(zip(keys, items, strict=True))
    if not field.is_repeated:
        return _item(value, field, place)
    if isinstance(value, list):
        return [_item(item, field, f"{place}[{index}]") for index, item in enumerate(value)]
    return value


def _item(value: Any, field: Any, place: str) -> Any:
    if field.message_type is not None:
        return _unambiguous(value, field.message_type, place)
    return scalar_from(field, value, place) if field.cpp_type in _WHOLE_OR_ENUM else value


def _written(store: Store | None, type_name: str, data: bytes) -> bytes:
    message = _blank(type_name)
    message.ParseFromString(data)
    return orjson.dumps(json_format.MessageToDict(message))


@lru_cache(maxsize=64)
def _written_once(type_name: str, data: bytes) -> bytes:
    """The watchers of a match are sent the same bytes."""
    return _written(None, type_name, data)
