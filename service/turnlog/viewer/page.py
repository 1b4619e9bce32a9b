"""Puts the markup, the style, the script and a match's data into one file."""

import json
from base64 import b64encode
from collections.abc import Mapping
from functools import lru_cache
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from turnlog.engine.words import Language, Verbatim, current_reader, say

SCRIPTS = (
    "words", "dom", "tracks", "board", "replay", "summary", "dice", "entry", "seats", "chart",
    "timeline", "links", "controls", "main",
)  # fmt: skip
"""They are joined into one module, so each may use what those before it declare."""


def render(data: Mapping[str, Any]) -> bytes:
    script, style = _inline()
    language = current_reader().language
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
        "base-uri 'none'; form-action 'none'"
    )
    page = Template(_asset("page.html")).substitute(
        policy=policy,
        title=escape(say("{game} replay", game=Verbatim(data["match"]["game"]))),
        style=style,
        script=script,
        data=_embedded({**data, "language": language.tag, "words": _own_words(language)}),
    )
    return page.encode()


def inline_digests() -> tuple[str, str]:
    """Of every page's script and style, as a Content-Security-Policy names them."""
    script, style = _inline()
    return _digest(script), _digest(style)


@lru_cache(maxsize=16)
def _own_words(language: Language) -> dict[str, str]:
    """The translations of what the markup and the scripts say."""
    source = _asset("page.html") + _inline()[0]
    messages = language.messages.items()
    return {own: text for own, text in messages if f'"{own}"' in source or f">{own}<" in source}


def _inline() -> tuple[str, str]:
    return "\n".join(_asset(f"{name}.js") for name in SCRIPTS), _asset("page.css")


def _asset(name: str) -> str:
    return (files("turnlog.viewer") / "assets" / name).read_text("utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _embedded(data: Mapping[str, Any]) -> str:
    """Only "<" can end a script element, or change how the rest of it is parsed."""
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
