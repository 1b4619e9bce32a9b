"""Reads what the person at the terminal types, and works out which line of a menu it means."""

import re
from collections.abc import Sequence

from turnlog.cli.output.terminal import print_lines
from turnlog.engine import say
from turnlog.engine.text import one_line

SHORTEST_START = 3


class Quit(Exception):
    pass


class Back(Exception):
    """They want the list of moves again."""


def ask(prompt: str) -> str:
    try:
        answer = input(one_line(prompt)).strip()
    except (EOFError, KeyboardInterrupt):
        print_lines()
        raise Quit from None
    if answer.lower() in ("q", "quit", "exit"):
        raise Quit
    if answer.lower() == "back":
        raise Back
    return answer


def confirm(question: str) -> None:
    """Raise Back unless they say yes."""
    if ask(say("{question} (y or n): ", question=question)).lower() not in ("y", "yes"):
        raise Back


def meant_by(answer: str, labels: Sequence[str]) -> list[int]:
    """The labels that have every typed word, whole or by its first three letters or more.

    A label that was typed in full comes before all others, and then those that start as typed.
    """
    typed, known = _words(answer), [_words(label) for label in labels]
    if not typed:
        return []
    fitting = [
        index
        for index, words in enumerate(known)
        if all(any(_stands_for(part, word) for word in words) for part in typed)
    ]
    return (
        [index for index in fitting if known[index] == typed]
        or [index for index in fitting if _stands_for(typed[0], known[index][0])]
        or fitting
    )


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold().replace(",", ""))


def _stands_for(part: str, word: str) -> bool:
    is_start = len(part) >= SHORTEST_START and part.isalpha() and word.startswith(part)
    return is_start or part == word
