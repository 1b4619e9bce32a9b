"""Puts the markup, the style, the script and a match's data into one file."""

import json
from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

SCRIPTS = (
    "dom", "tracks", "board", "replay", "summary", "dice", "entry", "seats", "chart", "timeline",
    "links", "controls", "main",
)  # fmt: skip
"""They are joined into one module, so each may use what those before it declare."""


def render(data: Mapping[str, Any]) -> bytes:
    script, style = _inline()
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
        "base-uri 'none'; form-action 'none'"
    )
    page = Template(_asset("page.html")).substitute(
        policy=policy,
        title=escape(f"{data['match']['game']} replay"),
        style=style,
        script=script,
        data=_embedded(data),
    )
    return page.encode()


def inline_digests() -> tuple[str, str]:
    """Of every page's script and style, as a Content-Security-Policy names them."""
    script, style = _inline()
    return _digest(script), _digest(style)


def _inline() -> tuple[str, str]:
    return "\n".join(_asset(f"{name}.js") for name in SCRIPTS), _asset("page.css")


def _asset(name: str) -> str:
    return (files("turnlog.viewer") / "assets" / name).read_text("utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _embedded(data: Mapping[str, Any]) -> str:
    """Only "<" can end a script element, or change how the rest of it is parsed."""
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
