"""The tables and their columns. Those of a game's events follow from its protobuf messages."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

import orjson
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from turnlog.engine import enum_name
from turnlog.engine.game import AnyGame
from turnlog.engine.proto_dict import to_plain

Row = dict[str, Any]
"""A column that it lacks is null."""

DEEPEST = 3
"""A message that lies deeper than this becomes JSON. A plug-in's may contain itself."""


class Type(Enum):
    TEXT = auto()
    INTEGER = auto()
    FRACTION = auto()
    BOOLEAN = auto()
    TIME = auto()
    """In a row, milliseconds since 1970."""
    INTEGERS = auto()


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: Mapping[str, Type]


def _columns(**names: str) -> dict[str, Type]:
    return {name: Type[kind.upper()] for name, kind in names.items()}


_KEY = _columns(match_id="text", game="text", seq="integer")
MATCHES = Table("matches", _KEY | _columns(
    namespace="text", rules_version="integer", status="text", seats="integer",
    create_time="time", start_time="time", end_time="time", reason="text", rule="text",
    winners="integers", scripted="boolean", from_position="boolean", forked_from="text",
    labels="text", options="text",
))  # fmt: skip
SEATS = Table("seats", _KEY | _columns(
    seats="integer", seat="integer", player_id="text", rank="integer", won="boolean",
    score="integer", team="integer", bot="text", bot_played="boolean",
    resigned="boolean", timed_out="boolean",
))  # fmt: skip
ENTRIES = Table("entries", _KEY | _columns(
    time="time", change="text", actor="text", seat="integer", caller_role="text", status="text",
    awaited="integers", command="text", command_fields="text", dice="integers",
    taken_back_to="integer",
))  # fmt: skip
_EVENT = _KEY | _columns(number="integer", time="time", rule="text", event="text")

TABLE_NAMES = ("matches", "seats", "entries", "events")


def as_json(value: object) -> str:
    return orjson.dumps(value).decode()


class _Field(NamedTuple):
    name: str
    type: Type
    read: Callable[[Any], Any]


class EventTable:
    """One game's. Events that have a field of the same name and type share its column."""

    def __init__(self, game: AnyGame) -> None:
        columns = dict(_EVENT)
        self._kinds: dict[str, tuple[str, dict[str, Callable[[Any], Any]]]] = {}
        for kind in sorted(game.messages.Event.DESCRIPTOR.fields, key=attrgetter("number")):
            readers: dict[str, Callable[[Any], Any]] = {}
            for name, type_, read in _fields(kind.message_type):
                while name in _EVENT or name in readers or columns.get(name, type_) != type_:
                    name = f"{kind.name}_{name}"
                columns[name], readers[name] = type_, read
            self._kinds[kind.message_type.full_name] = kind.name, readers
        self.table = Table(f"events-{game.id}", columns)

    def cells(self, fact: Message) -> Row:
        kind, readers = self._kinds[fact.DESCRIPTOR.full_name]
        return {"event": kind} | {name: read(fact) for name, read in readers.items()}


event_table = cache(EventTable)


def _fields(message: Any, depth: int = 1) -> Iterator[_Field]:
    for field in message.fields:
        if field.message_type and not field.is_repeated and depth < DEEPEST:
            for name, type_, read in _fields(field.message_type, depth + 1):
                yield _Field(f"{field.name}_{name}", type_, _reader(field, read))
        else:
            yield _leaf(field)


def _leaf(field: Any) -> _Field:
    name = field.name
    if field.is_repeated and _scalar(field)[0] is Type.INTEGER:
        return _Field(name, Type.INTEGERS, _reader(field, list))
    if field.is_repeated or field.message_type:
        empty: object = [] if field.is_repeated else None
        return _Field(name, Type.TEXT, lambda fact: as_json(to_plain(fact).get(name, empty)))
    type_, convert = _scalar(field)
    return _Field(name, type_, _reader(field, convert))


def _scalar(field: Any) -> tuple[Type, Callable[[Any], Any]]:
    if field.enum_type:
        return Type.TEXT, cache(lambda number: enum_name(field.enum_type, number))
    if field.type == FieldDescriptor.TYPE_BYTES:
        return Type.TEXT, bytes.hex
    if field.cpp_type == FieldDescriptor.CPPTYPE_BOOL:
        return Type.BOOLEAN, bool
    if field.cpp_type in (FieldDescriptor.CPPTYPE_FLOAT, FieldDescriptor.CPPTYPE_DOUBLE):
        return Type.FRACTION, float
    signed = (FieldDescriptor.CPPTYPE_INT32, FieldDescriptor.CPPTYPE_INT64)
    fits = field.cpp_type in (*signed, FieldDescriptor.CPPTYPE_UINT32)
    return (Type.INTEGER, int) if fits else (Type.TEXT, str)


def _reader(field: Any, convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
    name = field.name
    if field.has_presence:
        return lambda message: convert(getattr(message, name)) if message.HasField(name) else None
    return lambda message: convert(getattr(message, name))
