"""A game's forms as the API gives them."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message

from turnlog.engine import Form, Number, OneOf, Wide, copy_of, tell
from turnlog.engine.game import AnyGame, AnyPosition
from turnlog.match.gameplay.envelope import envelopes
from turnlog.v1 import display_pb2 as pb


def forms_for(
    game: AnyGame, position: AnyPosition, seat: int, legal: Sequence[Message | Wide]
) -> list[Form]:
    """The game's own forms, and a plain one for each wide choice that none of those covers."""
    controls, examples = game.optional_parts.controls, [_example(choice) for choice in legal]
    forms = [
        form._replace(fields=[f for f in form.fields if isinstance(f, Number) or f.choices])
        for form in (controls.forms(position, seat, examples) if controls else ())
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
    ours, theirs = copy_of(form.command), copy_of(command)
    for field in form.fields:
        *outer, name = field.field.split(".")
        for message in (ours, theirs):
            holder = reduce(getattr, outer, message)
            holder.SetInParent()
            holder.ClearField(name)
    return ours == theirs


def fill_form(into: pb.Form, game: AnyGame, form: Form, legal: Sequence[Message | Wide]) -> None:
    wrapper = envelopes(game)
    into.title = tell(form.title)
    into.covered_commands.extend(n for n, c in enumerate(legal) if _covers(form, _example(c)))
    wrapper.command(form.command, into.command)
    envelope = into.command.DESCRIPTOR.fields_by_name[str(into.command.WhichOneof("game"))]
    kind = game.messages.Command.DESCRIPTOR.fields_by_name[
        wrapper.command_fields[type(form.command)]
    ]
    for field in form.fields:
        added = into.fields.add(label=tell(field.label))
        added.path.extend([envelope.json_name, kind.json_name])
        value: Any = form.command
        for name in field.field.split("."):
            added.path.append(value.DESCRIPTOR.fields_by_name[name].json_name)
            value = getattr(value, name)
        if isinstance(field, Number):
            added.kind = pb.FORM_FIELD_KIND_NUMBER
            added.minimum, added.maximum = field.minimum, field.maximum
        else:
            is_one = isinstance(field, OneOf)
            added.kind = pb.FORM_FIELD_KIND_ONE_OF if is_one else pb.FORM_FIELD_KIND_SOME_OF
            value = field.choices[0].value if is_one else list(value)
            for choice in field.choices:
                shown = added.choices.add(label=tell(choice.label), path=choice.path)
                set_value(shown.value, choice.value)
        set_value(added.first_value, value)


def set_value(into: Message, value: Any) -> None:
    json_format.ParseDict(value, into)
