"""A game's options as a form, in the present reader's words."""

from collections.abc import Iterator
from typing import Any

from google.protobuf.descriptor import FieldDescriptor

from turnlog.engine import say, tell
from turnlog.engine.game import AnyGame
from turnlog.engine.rulebook import OptionField
from turnlog.match.display.forms import set_value
from turnlog.match.gameplay.envelope import envelopes
from turnlog.v1 import display_pb2 as pb
from turnlog.v1.envelope_pb2 import Options

_NUMBERS = (FieldDescriptor.CPPTYPE_INT32, FieldDescriptor.CPPTYPE_INT64)
_MOST = 2**31 - 1


def options_form(game: AnyGame) -> Iterator[pb.FormField]:
    kind = game.messages.Options
    wrapped = envelopes(game).wrap(kind(), Options())
    outer = Options.DESCRIPTOR.fields_by_name[str(wrapped.WhichOneof("game"))].json_name
    for name, asked in (game.rulebook.form or dict(_plain_fields(game))).items():
        field = kind.DESCRIPTOR.fields_by_name[name]
        shown = pb.FormField(
            path=[outer, field.json_name], label=tell(asked.label), help=tell(asked.help)
        )
        if choices := _choices(field, asked):
            shown.kind = pb.FORM_FIELD_KIND_ONE_OF
            for value, label in choices.items():
                set_value(shown.choices.add(label=tell(label)).value, value)
            shown.first_value.CopyFrom(shown.choices[0].value)
        else:
            shown.kind = pb.FORM_FIELD_KIND_NUMBER
            shown.minimum, shown.maximum = asked.minimum, asked.maximum
            set_value(shown.first_value, asked.default)
        yield shown


def _choices(field: Any, asked: OptionField) -> dict[Any, str]:
    """By their values in protobuf's JSON."""
    if field.type == FieldDescriptor.TYPE_BOOL:
        answers = {False: say("No"), True: say("Yes")}
        return {answer: answers[answer] for answer in (bool(asked.default), not asked.default)}
    if field.enum_type is not None:
        names = [value.name for value in field.enum_type.values]
        return {
            min((name for name in names if name.lower().endswith(short)), key=len): label
            for short, label in asked.choices.items()
        }
    is_number = field.cpp_type in _NUMBERS
    return {int(value) if is_number else value: label for value, label in asked.choices.items()}


def _plain_fields(game: AnyGame) -> Iterator[tuple[str, OptionField]]:
    for field in game.messages.Options.DESCRIPTOR.fields:
        is_number, is_flag = field.cpp_type in _NUMBERS, field.type == FieldDescriptor.TYPE_BOOL
        if not field.is_repeated and (is_number or is_flag or field.enum_type is not None):
            names = (
                [value.name.lower() for value in field.enum_type.values] if field.enum_type else []
            )
            choices = {name: _as_label(name) for name in names}
            about = game.rulebook.options.get(field.name, "")
            yield field.name, OptionField(_as_label(field.name), about, 0, _MOST, 0, choices)


def _as_label(name: str) -> str:
    return name.replace("_", " ").capitalize()
