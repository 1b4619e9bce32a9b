"""The released version, which .ci/install-released puts into an environment of its own."""

import os
from pathlib import Path

import pytest

from tests.support.server import Server

PYTHON = Path(__file__).parents[2] / "build" / "released" / "bin" / "python"


def released_python():
    """The command that runs it, isolated from this checkout and from the test game."""
    if not PYTHON.exists():
        message = "needs the released version: .ci/install-released installs it"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(message)
    return [str(PYTHON), "-I"]


class ReleasedServer(Server):
    def command(self):
        return [*released_python(), *super().command()[1:]]
