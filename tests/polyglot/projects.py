"""Projects outside the checkout, set up by the lines of each client's README."""

import shutil
from pathlib import Path
from typing import NamedTuple

from tests.polyglot.toolchains import ROOT, building, require, shell, shell_blocks

PROGRAMS = Path(__file__).parent / "programs"


class Language(NamedTuple):
    needs: tuple[str, ...]
    source: str


LANGUAGES = {
    "go": Language(("go",), "main.go"),
    "typescript": Language(("node", "npm"), "main.mts"),
    "java": Language(("javac", "mvn"), "src/main/java/Example.java"),
}


class Project(NamedTuple):
    folder: Path
    build: str
    run: str


def example(name, folder):
    require(*LANGUAGES[name].needs)
    setup, usage = shell_blocks(f"clients/{name}/README.md")
    build, run = usage.strip().rsplit("\n", 1)
    scratch = folder.with_name(f"{folder.name}-scratch")
    clone = fresh_clone(scratch / "clone") if name != "go" else ROOT
    with building(name):
        shell(without_python(scratch / "bin") + setup + build, folder, CHECKOUT=str(clone))
    return Project(folder, build, run)


def fresh_clone(folder):
    """The clients and the protos, with nothing that Git ignores."""
    listed = shell("git ls-files --cached --others --exclude-standard clients protos", ROOT)
    for name in filter(lambda name: (ROOT / name).exists(), listed.splitlines()):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(ROOT / name, folder / name)
    return folder


def without_python(folder):
    """A line of shell after which any use of Python fails."""
    folder.mkdir(parents=True)
    for name in ("python", "python3"):
        (folder / name).symlink_to(shutil.which("false"))
    return f'export PATH="{folder}:$PATH"\n'


def driver(name, example, folder, program=None):
    """The example's project, with another program in it."""
    source = folder / LANGUAGES[name].source
    shutil.copytree(example.folder, folder, symlinks=True, dirs_exist_ok=True)
    shutil.copyfile(PROGRAMS / (program or source.name), source)
    with building(name):
        shell(example.build, folder)
    return example._replace(folder=folder)
