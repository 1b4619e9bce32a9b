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
        r"```python\n(.*?)```", (DOCS / "start/clients.md").read_text(), re.DOTALL
    )

    env = environment(TURNLOG_DATA=str(server.data))
    done = subprocess.run([sys.executable, "-c", example], env=env, capture_output=True, text=True)

    assert done.stdout.startswith("MK-10 You roll one die"), done.stderr
    assert "Seat 1 resigns. Seat 2 wins." in done.stdout


def test_the_example_of_signed_play_runs(server, tmp_path):
    [example] = re.findall(
        r"```python\n(.*?)```", (DOCS / "guides/signed-play.md").read_text(), re.DOTALL
    )

    env = environment(TURNLOG_DATA=str(server.data), TMPDIR=str(tmp_path))
    subprocess.run([sys.executable, "-c", example], env=env, check=True)

    assert len(list(tmp_path.rglob("receipt.json"))) == 2


def test_every_command_is_in_the_manual():
    pages = (
        "reference/command-line.md",
        "operating/operations.md",
        "operating/keys-and-backups.md",
    )
    manual = "".join((DOCS / name).read_text() for name in pages)
    commands = re.findall(r"^    ([a-z-]+)(?:  |$)", parser().format_help(), re.MULTILINE)

    assert "verify" in commands
    assert [name for name in commands if not re.search(rf"(`|turnlog ){name}\b", manual)] == []


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    root, broken = DOCS.parent, []
    pages = [root / "README.md", *DOCS.rglob("*.md")]
    pages += [*root.glob("clients/*/README.md"), *root.glob("examples/*/README.md")]
    for page in pages:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_in(target)):
                broken.append(f"{page.relative_to(root)}: {path}#{anchor}")

    assert len(pages) > 30
    assert broken == []
