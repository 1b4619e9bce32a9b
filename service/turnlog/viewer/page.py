"""Puts a match's data into page.html, which `make pages` builds from clients/web."""

import json
from collections.abc import Mapping
from functools import cache, lru_cache
from html import escape
from importlib.resources import files
from typing import Any

from turnlog.engine.words import Language, Verbatim, current_reader, say


def render(data: Mapping[str, Any]) -> bytes:
    language = current_reader().language
    title = escape(say("{game} replay", game=Verbatim(data["match"]["game"])))
    whole = {**data, "language": language.tag, "words": _own_words(language)}
    before, after = _template().split("{{data}}")
    return (before.replace("{{title}}", title) + embedded(whole) + after).encode()


def words_in(script: str, language: Language) -> dict[str, str]:
    """The translations of the messages that stand in a script."""
    return {own: text for own, text in language.messages.items() if f'"{own}"' in script}


@lru_cache(maxsize=16)
def _own_words(language: Language) -> dict[str, str]:
    return words_in(_template(), language)


@cache
def _template() -> str:
    return (files("turnlog.viewer") / "page.html").read_text("utf-8")


def embedded(data: Mapping[str, Any]) -> str:
    """Only "<" can end a script element, or change how the rest of it is parsed."""
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
