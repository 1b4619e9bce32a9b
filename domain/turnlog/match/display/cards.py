"""Cards and facts as the API gives them, in the present reader's words."""

from collections.abc import Iterable
from functools import lru_cache

from turnlog.engine import Card, say, tell
from turnlog.engine.words import Amount, Language, Reader, current_reader, reading
from turnlog.v1 import display_pb2 as pb

Facts = list[tuple[str, str]]


def told(facts: Iterable[tuple[str, int | str]]) -> Facts:
    return [(tell(label), _value(value)) for label, value in facts]


def _value(value: int | str) -> str:
    if isinstance(value, str):
        return tell(value)
    template = value.template if isinstance(value, Amount) else ""
    return _number(template, int(value), current_reader().language)


@lru_cache(maxsize=4096)
def _number(template: str, number: int, language: Language) -> str:
    with reading(Reader(language, names=None)):
        return say(template, amount=number) if template else say("{number}", number=number)


def fill_facts(into: pb.Card | pb.Panel, facts: Facts) -> None:
    for label, value in facts:
        into.facts.add(label=label, value=value)


def card_of(card: Card | None) -> pb.Card | None:
    if card is None:
        return None
    shown = pb.Card(title=tell(card.title), text=tell(card.text), colour=card.colour)
    fill_facts(shown, told(card.facts))
    return shown
