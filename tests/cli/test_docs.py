"""The manual's examples run, and its tables name everything that exists."""

import re
import subprocess
import sys
from pathlib import Path

from tests.support.server import environment
from turnlog.cli.main import parser

DOCS = Path(__file__).parents[2] / "docs"


def test_the_python_clients_example_runs(server):
    [example] = re.findall(
        r"```python\n(.*?)```", (DOCS / "python-client.md").read_text(), re.DOTALL
    )

    env = environment(TURNLOG_DATA=str(server.data))
    done = subprocess.run([sys.executable, "-c", example], env=env, capture_output=True, text=True)

    assert done.stdout.startswith("MK-10 You roll one die"), done.stderr
    assert "Seat 1 resigns. Seat 2 wins." in done.stdout


def test_the_example_of_signed_play_runs(server, tmp_path):
    [example] = re.findall(r"```python\n(.*?)```", (DOCS / "signed-play.md").read_text(), re.DOTALL)

    env = environment(TURNLOG_DATA=str(server.data), TMPDIR=str(tmp_path))
    subprocess.run([sys.executable, "-c", example], env=env, check=True)

    assert len(list(tmp_path.rglob("receipt.json"))) == 2


def test_every_command_is_in_the_manual():
    manual = (DOCS / "command-line.md").read_text() + (DOCS / "operations.md").read_text()
    commands = re.findall(r"^    ([a-z-]+)(?:  |$)", parser().format_help(), re.MULTILINE)

    assert "verify" in commands
    assert [name for name in commands if not re.search(rf"(`|turnlog ){name}\b", manual)] == []
