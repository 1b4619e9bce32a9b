"""The command line, with both databases' clocks set to the time in START_TIME, and running."""

import os
import sys
import time

from turnlog.cli.main import main
from turnlog.store.backends.postgres import Postgres
from turnlog.store.backends.sqlite import SQLite

if __name__ == "__main__":
    shift = 1000 * (int(os.environ["START_TIME"]) - int(time.time()))
    for kind in (SQLite, Postgres):
        kind.now = lambda database, now=kind.now: now(database) + shift
    sys.exit(main())
