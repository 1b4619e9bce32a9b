"""JSON and TOML as people type them. Libraries parse them, within limits that keep them quick."""

import json
import re
import tomllib
from typing import Any

import json5

from turnlog.engine import Invalid, require
from turnlog.engine.strict_json import HOOKS, decimal

MOST_CHARACTERS = 64 * 1024
"""Of TOML, and of JSON that is not strict. Their parsers are written in Python."""
MOST_DOTS = 1000
"""In a line of TOML. The time for a dotted key grows with the square of its parts."""

_TOO_LONG = f"is longer than {MOST_CHARACTERS:,} characters, so it must be strict JSON"
_ENDS = r"(?=[\s\u200b]*+(?:[,:=}\]\#/]|\Z)|[^\S\n]*+\n)"
_TYPOGRAPHY = re.compile(
    rf"""(?://|\#)[^\n]* | /\*.*?(?:\*/|\Z)
    | (?:"(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)*+') {_ENDS}
    | ["\u201c\u201d\u201e] (?:(?P<double>(?:[^\\\n]|\\.)*?) ["\u201c\u201d] {_ENDS} | [^\n]*)
    | ['\u2018\u2019] (?:(?P<single>(?:[^\\\n]|\\.)*?) ['\u2018\u2019] {_ENDS} | [^\n]*)
    | (?P<space>[\u00a0\u200b])""",
    re.DOTALL | re.VERBOSE,
)


def parse_toml(text: str) -> Any:
    require(len(text) <= MOST_CHARACTERS, "", _TOO_LONG)
    is_flat = all(line.count(".") <= MOST_DOTS for line in text.split("\n"))
    require(is_flat, "", "is nested too deeply")
    for attempt in (text, _with_plain_quotes(text)):
        try:
            data = tomllib.loads(attempt, parse_float=decimal)
        except tomllib.TOMLDecodeError as error:
            problem = error
        except RecursionError:
            raise Invalid("", "is nested too deeply") from None
        else:
            require(data, "", "is empty")
            return data
    raise Invalid("", f"is not valid TOML: {problem}")


def parse_json(text: str) -> Any:
    """JSON, or what people type for it: comments, trailing commas, bare keys, other quotes."""
    require(text.strip(), "", "is empty")
    try:
        try:
            return json.loads(text, **HOOKS)
        except json.JSONDecodeError as error:
            fault = f"{_TOO_LONG}: line {error.lineno}: {error.msg}"
            require(len(text) <= MOST_CHARACTERS, "", fault)
        return json5.loads(_with_plain_quotes(text), **HOOKS)
    except RecursionError:
        raise Invalid("", "is nested too deeply") from None
    except Invalid:
        raise
    except ValueError as error:
        problem = str(error).replace("<string>:", "line ", 1).replace(" Unexpected", ": unexpected")
        raise Invalid("", f"is not valid JSON: {problem}") from None


def _with_plain_quotes(text: str) -> str:
    """Undoes what word processors do to the quotes around a string, and to the spaces outside it.
    No parser reads those. Whatever is inside a string or a comment stays as it is."""

    def plain(found: re.Match[str]) -> str:
        if found.lastgroup is None:
            return found[0]
        form = {"double": '"{}"', "single": "'{}'", "space": " "}[found.lastgroup]
        return form.format(found[found.lastgroup])

    return _TYPOGRAPHY.sub(plain, text)
