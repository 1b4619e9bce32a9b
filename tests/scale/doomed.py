"""The command line, killed as a thread enters the function that its first argument names."""

import os
import signal
import sys
import threading

from turnlog.cli.main import main


def kill_on_entry(frame, event, argument):
    if frame.f_code.co_qualname == STEP and frame.f_locals.get("removals", True):
        os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    STEP = sys.argv.pop(1)
    threading.settrace(kill_on_entry)
    sys.exit(main())
