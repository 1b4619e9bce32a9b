"""Arguments that several commands share, and the checks on them."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from turnlog.match.model.times import DAY, LONGEST, SECOND

Args = argparse.Namespace
Parser = argparse.ArgumentParser
Commands = Any
"""What `add_subparsers` returns. argparse has no public name for it."""

_UNITS = {"s": SECOND, "m": 60 * SECOND, "h": 3600 * SECOND, "d": DAY, "w": 7 * DAY}
_UNITS["y"] = 366 * DAY  # Never too soon, for what deletes.
_DURATION = re.compile(
    r"([0-9]{1,9}(?:\.[0-9]+)?) ?"
    r"(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?|y|years?)"
)


def command(commands: Commands, name: str, run: Callable[[Args], int | None], about: str) -> Parser:
    parser: Parser = commands.add_parser(
        name, help=about, description=f"{about[0].upper()}{about[1:]}."
    )
    parser.set_defaults(run=run)
    return parser


def add_json(parser: Parser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, for programs")


def add_namespace(parser: Parser, about: str) -> None:
    parser.add_argument("--namespace", default="", metavar="NAME", help=about)


def add_labels(parser: Parser) -> None:
    about = "only matches with this label; repeat it for several"
    parser.add_argument(
        "--label", type=_label, action="append", default=[], metavar="KEY=VALUE", help=about
    )


def _label(text: str) -> tuple[str, str]:
    key, is_pair, value = text.partition("=")
    if not is_pair:
        raise argparse.ArgumentTypeError("must be KEY=VALUE")
    return key, value


def add_data(parser: Parser) -> None:
    about = "the server's data folder (default: TURNLOG_DATA, or ~/.turnlog)"
    parser.add_argument("--data", type=folder_path, metavar="DIR", help=about)


def folder_path(text: str) -> Path:
    return Path(text).expanduser()


def number(low: int, high: int = 2**31 - 1) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch(r"-?[0-9]{1,30}", text.strip()) or not low <= int(text) <= high:
            wanted = f"a whole number from {low:,} to {high:,}"
            raise argparse.ArgumentTypeError(f"must be {wanted}, not {text!r}")
        return int(text)

    return parse


def length_of_time(text: str) -> int:
    """Milliseconds, from the likes of "90s", "15 min" and "2d"."""
    return _milliseconds(text, LONGEST, "366 days, such as 90s, 15m, 2h or 7d")


def long_time(text: str) -> int:
    return _milliseconds(text, 100 * LONGEST, "100 years, such as 12h, 30d or 7y")


def _milliseconds(text: str, longest: int, limit: str) -> int:
    found = _DURATION.fullmatch(text.strip().lower())
    length = round(float(found[1]) * _UNITS[found[2][0]]) if found else -1
    if not 0 <= length <= longest:
        raise argparse.ArgumentTypeError(f"must be a length of time up to {limit}, not {text!r}")
    return length
