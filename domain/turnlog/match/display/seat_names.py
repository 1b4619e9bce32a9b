"""Puts the caller's names for the seats into a game's words, so that no game need know of them."""

import re
from collections.abc import Sequence

_SEATS = re.compile(
    r"\b(?:[Ss]eats (?P<many>\d+(?:, \d+)* and \d+)"
    r"|[Ss]eat (?P<one>\d+(?:(?:, \d+)* (?:or|then) \d+)?))\b"
)
ABOUT_THE_PLACE = ("GEN-8", "GEN-10", "GEN-16")
"""In the sentences of these rules, a seat is where someone sits and not who plays."""


def with_names(text: str, names: Sequence[str]) -> str:
    """Turns "Seat 1 pays seat 2" into "Ana pays Bo"."""
    if not any(names):
        return text

    def name_of(number: re.Match[str]) -> str:
        seat = int(number[0])
        return names[seat - 1] if 1 <= seat <= len(names) and names[seat - 1] else f"seat {seat}"

    def named(phrase: re.Match[str]) -> str:
        words = re.sub(r"\d+", name_of, phrase["many"] or phrase["one"])
        return f"S{words[1:]}" if phrase[0][0] == "S" and words.startswith("seat ") else words

    return _SEATS.sub(named, text)
