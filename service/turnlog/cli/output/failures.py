"""Turns every expected failure into a message and an exit code."""

import os
import sys

from eventsourcing.persistence import PersistenceError

from turnlog.cli.output.terminal import BAD_INPUT, CHECK_FAILED, complain
from turnlog.client import TurnlogError
from turnlog.engine import Invalid, Refusal
from turnlog.engine.errors import GameFault, Unsupported
from turnlog.store.archive.errors import ArchiveError
from turnlog.store.database import StoreRefused


def explain(error: Exception) -> int:
    """An error that nobody expected is raised again."""
    match error:
        case Invalid() | Refusal() | Unsupported() | StoreRefused() | TurnlogError():
            complain(str(error))
        case ArchiveError():
            complain(str(error))
        case PersistenceError():
            complain(f"The database failed: {error}")
        case GameFault():
            complain(str(error))
            return CHECK_FAILED
        case BrokenPipeError():
            # The reader has all it wants, as with `| head`.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        case OSError():
            complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        case UnicodeEncodeError():
            complain("An argument is not valid text in this terminal's character set.")
        case MemoryError():
            complain("This machine has too little memory for that input.")
        case _:
            raise error
    return BAD_INPUT
