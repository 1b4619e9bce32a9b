"""Protobuf messages to and from dicts that people read and write: boards, options and menus.

This is protobuf's JSON mapping, with short enum names ("red" for COLOUR_RED) and errors that
name their place. What the standard mapping writes is also read.
"""

import re
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from unicodedata import normalize

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from turnlog.engine.errors import Invalid, require
from turnlog.engine.text import is_plain, quoted
from turnlog.engine.words import listing

M = TypeVar("M", bound=Message)

IS_NULL = "is null. Give it a value, or leave it out."

_FRACTIONS = (FieldDescriptor.CPPTYPE_FLOAT, FieldDescriptor.CPPTYPE_DOUBLE)


def snake_case(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", normalize("NFKC", name).strip())
    return re.sub(r"[\s-]+", "_", spaced).lower()


def enum_name(enum: Any, number: int) -> str:
    """`enum_name(Colour, COLOUR_LIGHT_BLUE)` is "light_blue". An unknown value is its number."""
    descriptor = getattr(enum, "DESCRIPTOR", enum)
    value = descriptor.values_by_number.get(number)
    if value is None:
        return str(number)
    return str(value.name).lower().removeprefix(snake_case(descriptor.name) + "_")


def is_map(field: Any) -> bool:
    return field.message_type is not None and bool(field.message_type.GetOptions().map_entry)


def to_plain(message: Message) -> dict[str, Any]:
    plain: dict[str, Any] = {}
    for field, value in message.ListFields():
        if is_map(field):
            inner = map_part(field, "value")
            plain[field.name] = {str(key): _plain(inner, value[key]) for key in sorted(value)}
        elif field.is_repeated:
            plain[field.name] = [_plain(field, item) for item in value]
        else:
            plain[field.name] = _plain(field, value)
    return plain


def _plain(field: Any, value: Any) -> Any:
    if field.message_type is not None:
        return to_plain(value)
    if field.enum_type is not None:
        return enum_name(field.enum_type, value)
    return value.hex() if isinstance(value, bytes) else value


def phrase(message: Message) -> str:
    """`Bid(amount=40)` as "Bid: amount 40"."""
    words = snake_case(message.DESCRIPTOR.name).replace("_", " ").capitalize()
    details = _details(to_plain(message))
    return f"{words}: {details}" if details else words


def _details(plain: Mapping[str, Any]) -> str:
    """A flag that is set is told by its name alone."""
    return ", ".join(
        _in_words(name.replace("_", " ")) + ("" if value is True else f" {_in_words(value)}")
        for name, value in plain.items()
    )


def _in_words(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case list():
            return listing(map(_in_words, value))
        case dict():
            return f"({_details(value)})"
        case str() if not is_plain(value):
            return quoted(value)
    return str(value) or "?"


def from_plain(data: object, message: M, place: str = "") -> M:
    """Fill `message` from plain data, or raise Invalid with the place of the first fault."""
    if not isinstance(data, Mapping):
        raise Invalid(place, f"must be an object in braces, not {_shown(data)}")
    message.SetInParent()
    fields = message.DESCRIPTOR.fields_by_name
    seen: set[str] = set()
    for key, value in data.items():
        name = snake_case(str(key))
        if name not in fields:
            close = get_close_matches(name, list(fields), 1)
            hint = f"Did you mean {close[0]}?" if close else f"Known here: {listing(fields)}."
            raise Invalid(place, f"{quoted(str(key))} is not a field. {hint}")
        here = f"{place}.{name}" if place else name
        require(name not in seen, here, "is given twice")
        seen.add(name)
        require(value is not None, here, IS_NULL)
        try:
            _fill(message, fields[name], value, here)
        except Invalid:
            raise
        except ValueError as error:
            raise Invalid(here, f"{_shown(value)} is out of range") from error
    return message


def _fill(message: Message, field: Any, value: Any, place: str) -> None:
    target = getattr(message, field.name)
    if is_map(field):
        require(isinstance(value, Mapping), place, "must be an object in braces")
        inner = map_part(field, "value")
        for key, item in value.items():
            here = f"{place}[{quoted(str(key))}]"
            typed_key = scalar_from(map_part(field, "key"), key, here)
            require(typed_key not in target, here, "is given twice")
            if inner.message_type is not None:
                from_plain(item, target[typed_key], here)
            else:
                target[typed_key] = scalar_from(inner, item, here)
    elif field.is_repeated:
        require(isinstance(value, list), place, "must be a list in square brackets")
        for index, item in enumerate(value):
            if field.message_type is not None:
                from_plain(item, target.add(), f"{place}[{index}]")
            else:
                target.append(scalar_from(field, item, f"{place}[{index}]"))
    elif field.message_type is not None:
        from_plain(value, target, place)
    else:
        setattr(message, field.name, scalar_from(field, value, place))


def map_part(field: Any, part: str) -> Any:
    return field.message_type.fields_by_name[part]


def scalar_from(field: Any, value: object, place: str) -> object:
    """The value for a field that is not a message."""
    if field.enum_type is not None:
        return _enum(field.enum_type, value, place)
    if field.cpp_type == FieldDescriptor.CPPTYPE_BOOL:
        word = str(value).strip().lower()
        require(word in ("true", "false"), place, f"must be true or false, not {_shown(value)}")
        return word == "true"
    if field.cpp_type == FieldDescriptor.CPPTYPE_STRING:
        require(isinstance(value, str), place, f"must be text in quotes, not {_shown(value)}")
        return bytes.fromhex(str(value)) if field.type == FieldDescriptor.TYPE_BYTES else value
    if field.cpp_type in _FRACTIONS:
        return float(str(value))
    if isinstance(value, float) and value.is_integer():
        return int(value)
    # "1.000" and "1,000" mean different things in different countries, so neither is guessed.
    digits = str(value).strip()
    require(
        re.fullmatch(r"[+-]?[0-9]{1,30}", digits),
        place,
        f"must be a whole number in plain digits, not {_shown(value)}",
    )
    return int(digits)


def _enum(enum: Any, value: object, place: str) -> int:
    numbers = {enum_name(enum, item.number): item.number for item in enum.values}
    word = snake_case(str(value))
    for name in (word, word.removeprefix(snake_case(enum.name) + "_")):
        if name in numbers:
            return int(numbers[name])
    if type(value) is int and value in enum.values_by_number:
        return value
    known = listing([name for name in numbers if name != "unspecified"], "or")
    raise Invalid(place, f"must be {known}, not {_shown(value)}")


def _shown(value: object) -> str:
    return quoted(value) if isinstance(value, str) else quoted(str(value))[1:-1]


def require_known(message: Message, place: str) -> None:
    """Refuse fields and enum values that this release does not know, rather than ignore them."""
    size = message.ByteSize()
    message.DiscardUnknownFields()
    require(message.ByteSize() == size, place, "has a field that this server does not know")
    _require_known_enums(message, place)


def _require_known_enums(message: Message, place: str) -> None:
    for field, inner in _fields_that_may_hold_enums(message.DESCRIPTOR):
        if field.has_presence and not message.HasField(field.name):
            continue
        value = getattr(message, field.name)
        items = value.values() if inner is not field else value if field.is_repeated else [value]
        for index, item in enumerate(items):
            if inner.enum_type is not None and item in inner.enum_type.values_by_number:
                continue
            here = f"{place}.{field.name}" + (f"[{index}]" if field.is_repeated else "")
            if inner.enum_type is not None:
                raise Invalid(here, f"{item} is not a value of {inner.enum_type.name}")
            _require_known_enums(item, here)


@cache
def _fields_that_may_hold_enums(descriptor: Any) -> list[tuple[Any, Any]]:
    """Each such field, with the field that describes its items."""
    pairs = [(f, map_part(f, "value") if is_map(f) else f) for f in descriptor.fields]
    return [(field, inner) for field, inner in pairs if _reaches_an_enum(inner, frozenset())]


def _reaches_an_enum(field: Any, passed: frozenset[str]) -> bool:
    message = field.message_type
    if message is None or message.full_name in passed:
        return field.enum_type is not None
    return any(_reaches_an_enum(inner, passed | {message.full_name}) for inner in message.fields)


def load_data(module_file: str, name: str, message: M) -> M:
    """Read a TOML file that lies beside a game's module into `message`."""
    return from_plain(tomllib.loads(Path(module_file).with_name(name).read_text("utf-8")), message)
