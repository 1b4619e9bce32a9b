"""Generate the Go, TypeScript and Java code for protos/. The last two build it themselves."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
CLIENTS = ROOT / "clients"
GENERATORS = ROOT / "build" / "generators"
BUF = Path(sys.executable).parent / "buf"


def generate_go() -> dict[Path, bytes]:
    """Each file that clients/go/buf.gen.yaml makes from the public protos."""
    client = CLIENTS / "go"
    environment = os.environ | {"GOBIN": str(GENERATORS)}
    subprocess.run(["go", "install", "tool"], cwd=client, env=environment, check=True)
    environment["PATH"] = f"{GENERATORS}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as scratch:
        protos, out = Path(scratch, "protos"), Path(scratch, "out")
        shutil.copytree(ROOT / "protos", protos, ignore=shutil.ignore_patterns("storage"))
        command = [BUF, "generate", "--template", client / "buf.gen.yaml", "--output", out]
        subprocess.run([str(part) for part in command], cwd=protos, env=environment, check=True)
        return files_in(out)


def files_in(folder: Path) -> dict[Path, bytes]:
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def update_go(check: bool) -> None:
    replace("go", CLIENTS / "go" / "gen", generate_go(), check, "make clients")


def install_packages(folder: Path) -> None:
    installed, wanted = folder / "node_modules" / ".package-lock.json", folder / "package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < wanted.stat().st_mtime:
        subprocess.run(["npm", "ci", "--ignore-scripts"], cwd=folder, check=True)


def update_typescript(check: bool) -> None:
    install_packages(client := CLIENTS / "typescript")
    subprocess.run(["npm", "run", "--silent", "generate"], cwd=client, check=True)


def update_java(check: bool) -> None:
    subprocess.run(["mvn", "-B", "-q", "generate-sources"], cwd=CLIENTS / "java", check=True)


class Language(NamedTuple):
    program: str
    update: Callable[[bool], None]


LANGUAGES = {
    "go": Language("go", update_go),
    "typescript": Language("npm", update_typescript),
    "java": Language("mvn", update_java),
}


def replace(name: str, folder: Path, fresh: dict[Path, bytes], check: bool, remedy: str) -> None:
    """Unchanged files are left alone, so that compilers can skip them."""
    present = files_in(folder)
    stale = sorted(path for path in fresh | present if fresh.get(path) != present.get(path))
    if check and stale:
        sys.exit(f"Stale {name} code: {', '.join(map(str, stale))}. Run `{remedy}`.")
    for path in stale:
        if path in fresh:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(fresh[path])
        else:
            (folder / path).unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", help=f"of {', '.join(LANGUAGES)} (default: all)")
    parser.add_argument("--check", action="store_true", help="change no code, and fail if stale")
    arguments = parser.parse_args()
    names = arguments.languages or list(LANGUAGES)
    for name in names:
        if name not in LANGUAGES:
            parser.error(f"there is no {name} client: choose from {', '.join(LANGUAGES)}")
        if not shutil.which(program := LANGUAGES[name].program):
            sys.exit(f"The {name} client needs `{program}`. Install it, or name other languages.")
    for name in names:
        try:
            LANGUAGES[name].update(arguments.check)
        except subprocess.CalledProcessError as error:
            sys.exit(f"The {name} code was not generated: `{' '.join(error.cmd)}` failed.")


if __name__ == "__main__":
    main()
