"""Parses the command line, and turns every expected failure into a message and an exit code."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version

from eventsourcing.persistence import PersistenceError

from turnlog.cli.commands import (
    audit,
    catalog,
    console,
    disputes,
    events,
    maintenance,
    matches,
    play,
    replay,
    serve,
    simulate,
    tokens,
    verify,
)
from turnlog.cli.output.terminal import BAD_INPUT, CHECK_FAILED, complain
from turnlog.client import TurnlogError
from turnlog.engine import Invalid, Refusal
from turnlog.engine.errors import GameFault, Unsupported
from turnlog.server.telemetry.logs import configure_logs
from turnlog.store.database import StoreRefused

COMMANDS = (
    serve, console, catalog, play, simulate, matches, replay, verify, audit, disputes, events,
    tokens, maintenance,
)  # fmt: skip
INTERRUPTED = 130


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="turnlog",
        description="A referee for turn-based board games, with a log that anyone can verify.",
        epilog="Exit codes: 0 fine, 1 a check failed, 2 bad usage or input.",
    )
    top.add_argument("--version", action="version", version=f"turnlog {version('turnlog')}")
    commands = top.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in COMMANDS:
        module.add_commands(commands)
    return top


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        args = parser().parse_args(argv)
        if args.run is not serve.run:
            configure_logs("warning", "pretty")
        status: int = args.run(args) or 0
        sys.stdout.flush()
        return status
    except (Invalid, Refusal, Unsupported, StoreRefused, TurnlogError) as error:
        complain(str(error))
    except PersistenceError as error:
        complain(f"The database failed: {error}")
    except GameFault as error:
        complain(str(error))
        return CHECK_FAILED
    except BrokenPipeError:
        # The reader has all it wants, as with `| head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except UnicodeEncodeError:
        complain("An argument is not valid text in this terminal's character set.")
    except MemoryError:
        complain("This machine has too little memory for that input.")
    except KeyboardInterrupt:
        return INTERRUPTED
    return BAD_INPUT
