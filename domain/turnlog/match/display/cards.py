"""Cards and facts as the API gives them, in the present reader's words."""

from collections.abc import Iterable

from turnlog.engine import Card, say, tell
from turnlog.engine.words import Amount
from turnlog.v1 import display_pb2 as pb


def facts_of(facts: Iterable[tuple[str, int | str]]) -> list[pb.Fact]:
    return [pb.Fact(label=tell(label), value=_value(value)) for label, value in facts]


def _value(value: int | str) -> str:
    if isinstance(value, Amount):
        return say(value.template, amount=int(value))
    return tell(value) if isinstance(value, str) else say("{number}", number=value)


def card_of(card: Card | None) -> pb.Card | None:
    if card is None:
        return None
    title, text = tell(card.title), tell(card.text)
    return pb.Card(title=title, facts=facts_of(card.facts), text=text, colour=card.colour)
