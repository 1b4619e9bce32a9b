"""A game's forms as the API gives them."""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message
from google.protobuf.struct_pb2 import Value

from turnlog.engine import Form, Number, OneOf, Wide, tell
from turnlog.engine.game import AnyGame, AnyPosition
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.wire import field_of
from turnlog.v1 import display_pb2 as pb


def forms_for(
    game: AnyGame, position: AnyPosition, seat: int, legal: Sequence[Message | Wide]
) -> list[Form]:
    """The game's own forms, and a plain one for each wide choice that none of those covers."""
    controls, examples = game.optional_parts.controls, [_example(choice) for choice in legal]
    forms = [
        Form(title, command, [f for f in fields if isinstance(f, Number) or f.choices])
        for title, command, fields in (controls.forms(position, seat, examples) if controls else ())
    ]
    return [*forms, *_plain_forms(game, position, legal, forms)]


def _example(choice: Message | Wide) -> Message:
    return choice.example if isinstance(choice, Wide) else choice


def _plain_forms(
    game: AnyGame, position: AnyPosition, legal: Sequence[Message | Wide], forms: list[Form]
) -> Iterator[Form]:
    for wide in legal:
        if isinstance(wide, Wide) and not any(_covers(form, wide.example) for form in forms):
            fields = [
                Number(field, field.replace(".", " ").replace("_", " ").capitalize(), low, high)
                for field, low, high in wide.bounds
            ]
            yield Form(game.label(position, wide.example), wide.example, fields)


def _covers(form: Form, command: Message) -> bool:
    """Whether the command differs from the form's only in the form's own fields."""
    if type(command) is not type(form.command):
        return False
    kind: Any = type(command)
    fields = tuple([field.field for field in form.fields])
    ours, theirs = form.command.SerializeToString(), command.SerializeToString()
    return _without(fields, kind, ours) == _without(fields, kind, theirs)


@lru_cache(maxsize=4096)
def _without(fields: tuple[str, ...], kind: type[Message], data: bytes) -> bytes:
    command = kind.FromString(data)
    for field in fields:
        *outer, name = field.split(".")
        holder = reduce(getattr, outer, command)
        holder.SetInParent()
        holder.ClearField(name)
    return command.SerializeToString(deterministic=True)


def fill_form(into: pb.Form, game: AnyGame, form: Form, legal: Sequence[Message | Wide]) -> None:
    kind: Any = type(form.command)
    data = form.command.SerializeToString()
    into.title = tell(form.title)
    into.covered_commands.extend([n for n, c in enumerate(legal) if _covers(form, _example(c))])
    parts = [field_of(pb.Form.COMMAND_FIELD_NUMBER, envelopes(game).command_bytes(form.command))]
    for field in form.fields:
        if isinstance(field, Number):
            limits: Any = field.minimum, field.maximum
        else:
            limits = tuple([(tell(c.label), _frozen(c.value), *c.path) for c in field.choices])
        shape: Any = type(field)
        parts.append(_field(game, kind, data, shape, field.field, tell(field.label), limits))
    into.MergeFromString(b"".join(parts))


def _frozen(value: Any) -> int | str:
    """Any value but a whole number is JSON text."""
    return value if type(value) is int else json.dumps(value)


@lru_cache(maxsize=8192)
def _field(
    game: AnyGame, kind: type[Message], data: bytes, shape: type, name: str, label: str, limits: Any
) -> bytes:
    """A serialised Form with one field of the command in `data`. Few change from move to move."""
    form, wrapper = pb.Form(), envelopes(game)
    value: Any = kind.FromString(data)
    envelope = wrapper.command(value)
    outer = envelope.DESCRIPTOR.fields_by_name[str(envelope.WhichOneof("game"))]
    inner = game.messages.Command.DESCRIPTOR.fields_by_name[wrapper.command_fields[kind]]
    added = form.fields.add(label=label, path=[outer.json_name, inner.json_name])
    for part in name.split("."):
        added.path.append(value.DESCRIPTOR.fields_by_name[part].json_name)
        value = getattr(value, part)
    if issubclass(shape, Number):
        added.kind, (added.minimum, added.maximum) = pb.FORM_FIELD_KIND_NUMBER, limits
        set_value(added.first_value, value)
        return form.SerializeToString()
    for words, frozen, *path in limits:
        shown = added.choices.add(label=words, path=path)
        set_value(shown.value, json.loads(frozen) if isinstance(frozen, str) else frozen)
    if issubclass(shape, OneOf):
        added.kind = pb.FORM_FIELD_KIND_ONE_OF
        added.first_value.CopyFrom(added.choices[0].value)
    else:
        added.kind = pb.FORM_FIELD_KIND_SOME_OF
        set_value(added.first_value, list(value))
    return form.SerializeToString()


def set_value(into: Value, value: Any) -> None:
    if type(value) is int:
        into.number_value = value
    else:
        json_format.ParseDict(value, into)
