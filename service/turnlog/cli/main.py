"""Parses the command line and runs one command. It imports only what that command needs."""

import argparse
import gc
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

MODULES = (
    "serve", "console", "catalog", "play", "simulate", "matches", "replay", "verify", "audit",
    "disputes", "events", "tokens", "namespaces", "maintenance", "new_game",
)  # fmt: skip
"""Those in `commands`, in the order of the help. Each has `add_commands`."""
OPERATING = ("serve", "console", "tokens", "namespaces", "maintenance")
INTERRUPTED = 130


def parser(first_word: str = "") -> argparse.ArgumentParser:
    """It may lack the commands that a line which starts with `first_word` cannot need."""
    top = argparse.ArgumentParser(
        prog="turnlog",
        description="A referee for turn-based board games, with a log that anyone can verify.",
        epilog="Exit codes: 0 fine, 1 a check failed, 2 bad usage or input, "
        "3 no trusted key has signed the record.",
    )
    top.add_argument("--version", action="version", version=f"turnlog {version('turnlog')}")
    commands = top.add_subparsers(title="commands", metavar="COMMAND", required=True)
    if first_word == "--version":
        return top
    for name in [first_word] if first_word in MODULES else MODULES:
        package = "turnlog.cli.commands" + ".operating" * (name in OPERATING)
        import_module(f"{package}.{name}").add_commands(commands)
    return parser() if first_word in MODULES and first_word not in commands.choices else top


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    gc.set_threshold(50_000)  # Imports and records make many objects, and next to no garbage.
    words = sys.argv[1:] if argv is None else argv
    try:
        args = parser(*words[:1]).parse_args(words)
        if words[0] not in ("serve", "verify"):  # One sets up its own log, and the other has none.
            from turnlog.server.telemetry.logs import configure_logs

            configure_logs("warning", "pretty")
        status: int = args.run(args) or 0
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        from turnlog.cli.output.failures import explain

        return explain(error)
    return status
