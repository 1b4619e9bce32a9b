"""Reads and rearranges a state without knowing its game."""

from collections import defaultdict
from typing import Any, NamedTuple

from google.protobuf.message import Message

from turnlog.engine import copy_of
from turnlog.engine.proto_dict import is_map


def values_by_field(message: Message) -> dict[str, list[Any]]:
    """Every value in it by its field's path, such as all the cards under "players.hand"."""
    found: dict[str, list[Any]] = defaultdict(list)

    def add(owner: Any, path: str) -> None:
        for field in owner.DESCRIPTOR.fields:
            place, value = path + field.name, getattr(owner, field.name)
            if is_map(field):
                keys = sorted(value)
                found[f"{place}.key"] += keys
                items = [value[key] for key in keys]
            elif field.is_repeated:
                items = value[:]
            else:
                items = [value] if not field.has_presence or owner.HasField(field.name) else []
            for item in items:
                if isinstance(item, Message):
                    add(item, f"{place}.")
                else:
                    found[place].append(item)

    add(message, "")
    return found


class Slot(NamedTuple):
    """One item of a list, such as the second card of the third hand."""

    path: tuple[str | int, ...]
    """Names of fields and indexes, which lead to the list."""
    place: int
    kind: object
    """Only items of one kind can change places."""


def differing_slots(one: Message, other: Message, path: tuple[str | int, ...] = ()) -> list[Slot]:
    """The items that differ. An item with lists of its own, such as a hand, is looked into."""
    slots = []
    for field, value in one.ListFields():
        here, theirs = (*path, field.name), getattr(other, field.name)
        if value == theirs or is_map(field):
            continue
        if not field.is_repeated:
            slots += differing_slots(value, theirs, here) if field.message_type else []
            continue
        kind = field.message_type or field.enum_type or field.type
        for place, (own, their) in enumerate(zip(value, theirs, strict=False)):
            if own != their:
                inner = differing_slots(own, their, (*here, place)) if field.message_type else []
                slots += inner or [Slot(here, place, kind)]
    return slots


def swapped(state: Message, first: Slot, second: Slot) -> Message:
    copy = copy_of(state)
    for source, target in ((first, second), (second, first)):
        item, items = _list_at(state, source)[source.place], _list_at(copy, target)
        if isinstance(item, Message):
            items[target.place].CopyFrom(item)
        else:
            items[target.place] = item
    return copy


def _list_at(state: Any, slot: Slot) -> Any:
    for part in slot.path:
        state = getattr(state, part) if isinstance(part, str) else state[part]
    return state
