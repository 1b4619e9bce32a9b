"""`turnlog new-game` writes a package that works at once."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest


def test_the_new_package_passes_its_tests_and_is_a_plug_in(turnlog, tmp_path):
    ran = turnlog("new-game", "Gin Rummy")
    folder = tmp_path / "gin_rummy"

    tested = subprocess.run([sys.executable, "-m", "pytest"], cwd=folder, capture_output=True)

    assert (ran.code, tested.returncode) == (0, 0), tested.stdout.decode()
    assert len(list(folder.glob("records/version_1/*.jsonl.gz"))) == 12
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    assert project["entry-points"]["turnlog.games"] == {"gin_rummy": "turnlog_gin_rummy:GinRummy"}
    assert not any("whist" in file.read_text().lower() for file in folder.rglob("*.py"))


def test_a_name_that_the_code_already_uses_still_gives_a_game(turnlog, tmp_path):
    turnlog("new-game", "table")
    code = "from turnlog_table import TableRules as G; print(G().id, G.name)"

    env = os.environ | {"PYTHONPATH": str(tmp_path / "table")}
    done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)

    assert done.stdout == "table Table\n", done.stderr


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("../up", "must be up to 40 letters"),
        ("7_wonders", "start with a letter"),
        ("Machi Koro", "machi_koro is taken"),
        ("mine", "already exists"),
    ],
)
def test_a_bad_name_or_a_used_folder_is_refused_and_nothing_is_written(turnlog, name, complaint):
    Path("mine").mkdir()
    Path("mine/notes.txt").write_text("Mine.")

    ran = turnlog("new-game", name)

    assert (ran.code, complaint in ran.err) == (2, True)
    assert sorted(map(str, Path().rglob("*"))) == ["mine", "mine/notes.txt"]
