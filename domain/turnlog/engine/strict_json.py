"""What a JSON parser must be told, so that it refuses whatever two readers could disagree on."""

import re
from typing import Any

from turnlog.engine.errors import Invalid, require
from turnlog.engine.text import quoted

MOST_DIGITS = 100


def decimal(literal: str) -> float | str:
    """2.000 is two in some countries and two thousand in others. As text, no integer takes it."""
    return literal if re.fullmatch(r"[+-]?[1-9][0-9]{0,2}\.000", literal) else float(literal)


def _integer(literal: str, base: int = 10) -> int:
    require(len(literal) <= MOST_DIGITS, "", "holds a number with far too many digits")
    return int(literal, base)


def _without_repeats(pairs: Any) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for key, value in pairs:
        if key in data:
            raise Invalid("", f"{quoted(key)} is given twice in one object")
        data[key] = value
    return data


HOOKS: dict[str, Any] = {
    "object_pairs_hook": _without_repeats,
    "parse_float": decimal,
    "parse_int": _integer,
}
"""Keywords for `json.loads` and `json5.loads`."""
