"""Messages that are nearly right, or plain nonsense, to try on a game."""

from collections.abc import Iterator
from random import Random
from typing import Any, TypeVar

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from turnlog.engine import copy_of
from turnlog.engine.proto_dict import is_map

M = TypeVar("M", bound=Message)

EXTREMES = (-(2**31), -1, 0, 2**31 - 1)


def mutated(message: M, rng: Random, words: list[str]) -> M:
    """A copy with one field changed, at any depth. `words` are strings that mean something."""
    copy = copy_of(message)
    fields = list(_fields_within(copy))
    if fields:
        _change(*rng.choice(fields), rng, words)
    return copy


def words_in(message: Message) -> list[str]:
    """Every string in the message, such as the ids of a board's cards."""
    found = {"", "nonsense\n"}
    for owner, field in _fields_within(message):
        if field.type == FieldDescriptor.TYPE_STRING:
            value = getattr(owner, field.name)
            found.update(value if field.is_repeated else [value])
    return sorted(found)


def _fields_within(message: Message) -> Iterator[tuple[Message, Any]]:
    for field in message.DESCRIPTOR.fields:
        yield message, field
        if field.message_type is None or is_map(field):
            continue
        value = getattr(message, field.name)
        if field.is_repeated:
            for item in value:
                yield from _fields_within(item)
        elif message.HasField(field.name):
            yield from _fields_within(value)


def _change(owner: Message, field: Any, rng: Random, words: list[str]) -> None:
    value = getattr(owner, field.name)
    if is_map(field):
        key_field, value_field = field.message_type.fields
        key = rng.choice([*sorted(value), _scalar(key_field, None, rng, words)])
        if value_field.message_type is not None or rng.random() < 0.2:
            value.pop(key, None)
        else:
            value[key] = _scalar(value_field, value.get(key), rng, words)
    elif field.is_repeated:
        index = rng.randrange(len(value) + 1)
        if index < len(value) and (field.message_type is not None or rng.random() < 0.4):
            del value[index]
        elif field.message_type is not None:
            value.add()
        elif index < len(value):
            value[index] = _scalar(field, value[index], rng, words)
        else:
            value.append(_scalar(field, None, rng, words))
    elif field.message_type is None:
        setattr(owner, field.name, _scalar(field, value, rng, words))
    elif owner.HasField(field.name):
        owner.ClearField(field.name)
    else:
        value.SetInParent()


def _scalar(field: Any, old: Any, rng: Random, words: list[str]) -> Any:
    if field.enum_type is not None:
        return rng.choice(field.enum_type.values).number
    if field.type == FieldDescriptor.TYPE_BOOL:
        return not old
    if field.type == FieldDescriptor.TYPE_STRING:
        return rng.choice(words)
    if field.type == FieldDescriptor.TYPE_BYTES:
        return rng.randbytes(2)
    wide = [2**63 - 1] if field.cpp_type == FieldDescriptor.CPPTYPE_INT64 else []
    near = [old - 1, old + 1] if old and abs(old) < 2**30 else []
    number = rng.choice([*EXTREMES, *wide, *near, *near, 1, 2, 3, rng.randrange(60)])
    unsigned = field.cpp_type in (FieldDescriptor.CPPTYPE_UINT32, FieldDescriptor.CPPTYPE_UINT64)
    return abs(number) if unsigned else number
