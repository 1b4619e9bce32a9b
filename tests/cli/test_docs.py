"""The manual's examples run, and its links and names exist."""

import os
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from tests.support.server import environment

DOCS = Path(__file__).parents[2] / "docs"


def test_the_python_clients_example_runs(server):
    [example] = re.findall(
        r"```python\n(.*?)```", (DOCS / "start/clients.md").read_text(), re.DOTALL
    )

    env = environment(TURNLOG_DATA=str(server.data))
    done = subprocess.run([sys.executable, "-c", example], env=env, capture_output=True, text=True)

    assert done.stdout.startswith("MK-10 You roll one die"), done.stderr


def test_the_example_of_signed_play_runs(server, tmp_path):
    [example] = re.findall(
        r"```python\n(.*?)```", (DOCS / "guides/signed-play.md").read_text(), re.DOTALL
    )

    env = environment(TURNLOG_DATA=str(server.data), TMPDIR=str(tmp_path))
    subprocess.run([sys.executable, "-c", example], env=env, check=True)

    assert len(list(tmp_path.rglob("receipt.json"))) == 2


def test_the_tutorial_runs_as_written(new_server, tmp_path):
    page = (DOCS / "start/tutorial.md").read_text()
    [commands] = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
    (tmp_path / "tutorial.py").write_text(
        "".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    )
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = environment(TURNLOG_DATA=str(new_server().data), PATH=path)

    script = ["bash", "-ec", f'{commands}test -n "$TURNLOG_TOKEN"\npython tutorial.py']
    done = subprocess.run(script, cwd=tmp_path, env=env, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    waiting, refusal, roll, *_, ending, won = done.stdout.splitlines()
    assert (waiting, won) == ("Waiting for seat 1", "Won by ['ana']")
    assert (refusal[:6], roll[:8], ending) == ("GEN-3 ", "You roll", "You win.")


def test_the_page_of_public_names_agrees_with_the_exports():
    listed = {}
    for row in (DOCS / "reference/public-api.md").read_text().splitlines():
        if row.startswith("|") and (names := re.findall(r"`(.*?)`", row)):
            listed.setdefault(names[0], set()).update(names[1:])

    assert {"turnlog.client", "turnlog.engine", "turnlog.engine.game"} < set(listed)
    for name, names in listed.items():
        module = import_module(name)
        assert [each for each in names if not hasattr(module, each)] == []
        if hasattr(module, "__path__"):
            assert names == set(module.__all__)


def test_the_examples_import_only_public_names():
    public = (DOCS / "reference/public-api.md").read_text()
    pages = [
        *DOCS.glob("start/*.md"),
        *DOCS.glob("guides/*.md"),
        *DOCS.parent.glob("examples/**/*.py"),
    ]
    text = "".join(page.read_text() for page in pages)

    imports = re.findall(r"^from (turnlog\.[\w.]+) import (.*)", text, re.MULTILINE)
    assert imports
    for module, names in imports:
        rows = "".join(row for row in public.splitlines() if f"`{module}`" in row)
        assert ".v1" in module or all(f"`{name}`" in rows for name in names.split(", ")), module


def test_the_index_leads_to_every_page():
    index = (DOCS / "README.md").read_text()

    assert [
        page for page in DOCS.glob("*/*.md") if f"({page.relative_to(DOCS)})" not in index
    ] == []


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
