"""Asks the person at the terminal to fill in a form, such as a bid or a trade."""

import re
from collections.abc import Sequence
from typing import Any

from google.protobuf import json_format

from turnlog.cli.output.screen import Screen
from turnlog.cli.play.prompts import ask, meant_by
from turnlog.engine import say
from turnlog.v1 import display_pb2 as pb
from turnlog.v1.envelope_pb2 import Command


def fill_in(screen: Screen, form: pb.Form, typed: str = "") -> Command:
    """`typed` came with the choice, as in "bid 50". It answers the first number field."""
    command = json_format.MessageToDict(form.command)
    for field in form.fields:
        if field.kind == pb.FORM_FIELD_KIND_NUMBER:
            value, typed = _number(screen, field, typed), ""
        else:
            value = _choices(screen, field)
        holder = command
        for key in field.path[:-1]:
            holder = holder.setdefault(key, {})
        holder[field.path[-1]] = value
    return json_format.ParseDict(command, Command())


def whole_number(text: str) -> int | None:
    found = re.fullmatch(r"(-?)\$?(\d{1,18}|\d{1,3}(?:,\d{3}){1,5})", text)
    return int(found[1] + found[2].replace(",", "")) if found else None


def _number(screen: Screen, field: pb.FormField, answer: str) -> Any:
    first = int(field.first_value.number_value)
    span = say("{least} to {most}", least=field.minimum, most=field.maximum)
    prompt = say(
        "{label} ({span}; Enter keeps {first}): ", label=field.label, span=span, first=first
    )
    if field.minimum == field.maximum and not answer:
        return field.minimum
    while answer := answer or ask(f"      {prompt}"):
        number, answer = whole_number(answer), ""
        if number is not None and field.minimum <= number <= field.maximum:
            return number
        screen.write(say("Type a whole number from {span}, or back.", span=span), "      ")
    return first


def _choices(screen: Screen, field: pb.FormField) -> Any:
    values: list[Any] = [json_format.MessageToDict(choice.value) for choice in field.choices]
    labels, first = [c.label for c in field.choices], json_format.MessageToDict(field.first_value)
    is_one = field.kind == pb.FORM_FIELD_KIND_ONE_OF
    if is_one and len(values) == 1:
        return first
    screen.write(f"{field.label}:", "      ")
    for number, label in enumerate(labels, start=1):
        screen.write(label, f"{number:>10}  ")
    kept = ", ".join(str(values.index(v) + 1) for v in ([first] if is_one else first)) or say(
        "none"
    )
    wanted = say("One number or name") if is_one else say("Numbers or names, with commas")
    prompt = say("{wanted} (Enter keeps {first}): ", wanted=wanted, first=kept)
    while answer := ask(f"      {prompt}"):
        picked = [] if answer.lower() == "none" else _picked(answer, labels)
        if picked is not None and (len(picked) == 1 or not is_one):
            return values[picked[0]] if is_one else [values[index] for index in picked]
        screen.write(say("Choose from the list, or type back."), "      ")
    return first


def _picked(answer: str, labels: Sequence[str]) -> list[int] | None:
    numbers = [str(index + 1) for index in range(len(labels))]
    parts = re.split(r"[,\s]+" if re.fullmatch(r"[\d,\s]+", answer) else r"\s*,\s*", answer)
    found = [[numbers.index(p)] if p in numbers else meant_by(p, labels) for p in parts if p]
    if any(len(indexes) != 1 for indexes in found):
        return None
    return list(dict.fromkeys(indexes[0] for indexes in found))
