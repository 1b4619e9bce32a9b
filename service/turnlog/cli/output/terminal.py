"""Output. Whatever a user or a file supplied is escaped here, so it cannot steer the terminal."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from turnlog.engine.columns import aligned
from turnlog.engine.text import one_line

CHECK_FAILED = 1
BAD_INPUT = 2
UNTRUSTED = 3
"""A record passes its checks, but no trusted key has signed it."""

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def print_lines(*lines: object) -> None:
    """Print each argument as one line."""
    for line in lines or [""]:
        print(one_line(line))


def print_block(text: str) -> None:
    """Print the project's own text of several lines."""
    print_lines(*text.split("\n"))


def remark(message: str) -> None:
    print(one_line(message), file=sys.stderr)


def complain(message: str) -> None:
    remark(f"turnlog: {message}")


def as_dict(message: Message) -> dict[str, Any]:
    return MessageToDict(message, preserving_proto_field_name=True)


def print_json(data: object) -> None:
    print(json.dumps(as_dict(data) if isinstance(data, Message) else data, indent=2))


def print_table(rows: Sequence[Sequence[object]], indent: str = "") -> None:
    for line in aligned([[one_line(cell) for cell in row] for row in rows]):
        print(indent + line)


def utc(millis: int) -> str:
    return (EPOCH + timedelta(milliseconds=millis)).strftime("%Y-%m-%d %H:%M:%S")


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Yields a function that takes (stage, done, total). It draws only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda stage, done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=max(total, done)
        )
