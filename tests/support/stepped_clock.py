"""The command line, on a machine whose wall clock is off by the seconds in a file."""

import os
import sys
import time
from pathlib import Path

from turnlog.cli.main import main

true_time_ns = time.time_ns


def time_ns():
    return true_time_ns() + int(Path(os.environ["CLOCK_ERROR"]).read_text()) * 10**9


if __name__ == "__main__":
    time.time_ns = time_ns
    sys.exit(main())
