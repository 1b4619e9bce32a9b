"""Projects outside the checkout, set up by the lines of each client's README."""

import shutil
from pathlib import Path
from typing import NamedTuple

from tests.polyglot.toolchains import building, require, shell, shell_blocks

PROGRAMS = Path(__file__).parent / "programs"


class Language(NamedTuple):
    needs: tuple[str, ...]
    source: str


LANGUAGES = {
    "go": Language(("go",), "main.go"),
    "typescript": Language(("make", "node", "npm"), "main.mts"),
    "java": Language(("make", "javac", "mvn"), "src/main/java/Example.java"),
}


class Project(NamedTuple):
    folder: Path
    build: str
    run: str


def example(name, folder):
    require(*LANGUAGES[name].needs)
    setup, usage = shell_blocks(f"clients/{name}/README.md")
    build, run = usage.strip().rsplit("\n", 1)
    with building(name):
        shell(setup + build, folder)
    return Project(folder, build, run)


def driver(name, example, folder):
    """The example's project, with another program in it."""
    source = folder / LANGUAGES[name].source
    shutil.copytree(example.folder, folder, symlinks=True, dirs_exist_ok=True)
    shutil.copyfile(PROGRAMS / source.name, source)
    with building(name):
        shell(example.build, folder)
    return example._replace(folder=folder)
