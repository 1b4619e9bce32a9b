"""JSON and TOML as people type them, parsed or refused in a moment."""

import json
import re
import sys
import time
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

import json5

from turnlog.engine import Invalid, quoted, require

PARSE_SECONDS = 2
"""Of CPU time, for the TOML and JSON5 parsers. Some small files would take them hours."""

# What word processors and mail programs put in place of plain quotes and spaces.
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u201c\u201d\u201e", '"') | dict.fromkeys("\u2018\u2019", "'") | {"\u200b": ""}
)

_LOOSE_TOKEN = re.compile(
    r"""(?P<string>"(?:[^"\\]|\\.)*+"?)
    | '(?P<single_quoted>[^'"\\]*+)'
    | (?P<comment>//[^\n\u2028\u2029]*+ | /\*.*?\*/)
    | \b(?P<name>[A-Za-z_]\w*+)(?=\s*+:)
    | (?P<left_to_json5>(?:'|/\*).*)""",
    re.DOTALL | re.VERBOSE,
)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?|[\[{]\s*+,)|,(?=\s*+[\]}])', re.DOTALL)


def parse_toml(text: str) -> Any:
    with _limited("is too long or too deeply nested to be read as TOML"):
        for attempt in dict.fromkeys([text, text.translate(_TYPOGRAPHY).replace("\u00a0", " ")]):
            try:
                return tomllib.loads(attempt, parse_float=_decimal)
            except tomllib.TOMLDecodeError as error:
                problem = str(error)
            except RecursionError:
                raise Invalid("", "is nested too deeply") from None
    raise Invalid("", f"is not valid TOML: {problem}")


def parse_json(text: str) -> Any:
    """JSON, or what people type for it: comments, trailing commas, other quotes."""
    require(text.strip(), "", "is empty")
    try:
        return _lenient_json(text)
    except RecursionError:
        raise Invalid("", "is nested too deeply") from None


def _lenient_json(text: str) -> Any:
    """The JSON5 parser is hundreds of times slower, so it gets only what is left."""
    hooks: dict[str, Any] = {"object_pairs_hook": _without_repeats, "parse_float": _decimal}
    for attempt in dict.fromkeys([text, text.translate(_TYPOGRAPHY)]):
        try:
            return json.loads(_as_strict_json(attempt), **hooks)
        except json.JSONDecodeError as error:
            problem = f"line {error.lineno}: {error.msg}"
        with _limited(f"is not valid JSON: {problem}"):
            try:
                return json5.loads(attempt, **hooks)
            except Invalid:
                raise
            except ValueError as error:
                problem = str(error).replace("<string>:", "line ", 1)
    raise Invalid("", f"is not valid JSON: {problem.replace(' Unexpected', ': unexpected')}")


def _as_strict_json(text: str) -> str:
    """Mends the common slips, and keeps everything on its line."""

    def mended(token: re.Match[str]) -> str:
        if token.lastgroup in ("single_quoted", "name"):
            return f'"{token[token.lastgroup]}"'
        return " " + "\n" * token[0].count("\n") if token.lastgroup == "comment" else token[0]

    return _TRAILING_COMMA.sub(lambda found: found[1] or "", _LOOSE_TOKEN.sub(mended, text))


class _OutOfTime(BaseException):
    """Not an Exception, which a parser might catch."""


@contextmanager
def _limited(refusal: str) -> Iterator[None]:
    """Interrupts Python code at its first call after the time is up, on any platform."""
    deadline, calls = time.thread_time() + PARSE_SECONDS, count()

    def check(*_: object) -> None:
        if next(calls) % 256 == 0 and time.thread_time() > deadline:
            raise _OutOfTime

    profiler = sys.getprofile()
    sys.setprofile(check)
    try:
        yield
    except _OutOfTime:
        raise Invalid("", refusal) from None
    finally:
        sys.setprofile(profiler)


def _decimal(literal: str) -> float | str:
    """2.000 is two in some countries and two thousand in others. As text, no integer takes it."""
    return literal if re.fullmatch(r"[+-]?[1-9][0-9]{0,2}\.000", literal) else float(literal)


def _without_repeats(pairs: Any) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for key, value in pairs:
        require(key not in data, "", f"{quoted(key)} is given twice in one object")
        data[key] = value
    return data
