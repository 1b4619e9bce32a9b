"""Generate the Go, TypeScript and Java code for protos/, with buf and local plug-ins."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
CLIENTS = ROOT / "clients"
GENERATORS = ROOT / "build" / "generators"
BUF = Path(sys.executable).parent / "buf"
PAGE_SIGNING = ROOT / "service" / "turnlog" / "web" / "site" / "signing"
COMPILED = b"// `make clients` compiles this from clients/typescript/src/signing. Do not edit it.\n"
GOOGLE_PROTOS = ("google/rpc/status.proto", "google/rpc/error_details.proto")


def go_generators(client: Path) -> Path:
    environment = os.environ | {"GOBIN": str(GENERATORS)}
    subprocess.run(["go", "install", "tool"], cwd=client, env=environment, check=True)
    return GENERATORS


def typescript_generators(client: Path) -> Path:
    installed, wanted = client / "node_modules" / ".package-lock.json", client / "package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < wanted.stat().st_mtime:
        subprocess.run(["npm", "ci"], cwd=client, check=True)
    return client / "node_modules" / ".bin"


def java_generators(client: Path) -> Path:
    system = {"darwin": "osx"}.get(sys.platform, sys.platform)
    machine = "aarch_64" if platform.machine() in ("arm64", "aarch64") else platform.machine()
    settings = [
        f"-Dgenerators.platform={system}-{machine}",
        f"-DoutputDirectory={GENERATORS}",
        "-Dmdep.overWriteReleases=true",
    ]
    subprocess.run(["mvn", "-B", "-q", "dependency:copy", *settings], cwd=client, check=True)
    for name in ("protoc", "protoc-gen-grpc-java"):
        (GENERATORS / name).chmod(0o755)
    return GENERATORS


class Language(NamedTuple):
    program: str
    install_generators: Callable[[Path], Path]
    code_folder: str


LANGUAGES = {
    "go": Language("go", go_generators, "gen"),
    "typescript": Language("npm", typescript_generators, "src/gen"),
    "java": Language("mvn", java_generators, "gen"),
}


def generate(name: str) -> dict[Path, bytes]:
    """Each file that the language's buf.gen.yaml makes from the public protos."""
    generators = LANGUAGES[name].install_generators(CLIENTS / name)
    environment = os.environ | {"PATH": f"{generators}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory() as scratch:
        protos, out = Path(scratch, "protos"), Path(scratch, "out")
        shutil.copytree(ROOT / "protos", protos, ignore=shutil.ignore_patterns("storage"))
        for proto in GOOGLE_PROTOS:
            (protos / proto).parent.mkdir(parents=True, exist_ok=True)
            source = distribution("googleapis-common-protos").locate_file(proto)
            shutil.copyfile(str(source), protos / proto)
        command = [BUF, "generate", "--template", CLIENTS / name / "buf.gen.yaml", "--output", out]
        subprocess.run([str(part) for part in command], cwd=protos, env=environment, check=True)
        return files_in(out)


def files_in(folder: Path) -> dict[Path, bytes]:
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def compile_signing() -> dict[Path, bytes]:
    """The TypeScript client's signed play as JavaScript, which the table page uses as it is."""
    client = CLIENTS / "typescript"
    with tempfile.TemporaryDirectory() as out:
        flags = ["--target", "es2022", "--module", "es2022", "--noCheck", "--outDir", out]
        sources = sorted(map(str, (client / "src" / "signing").glob("*.ts")))
        subprocess.run(["npx", "tsc", *flags, *sources], cwd=client, check=True)
        return {path: COMPILED + code for path, code in files_in(Path(out)).items()}


def update(name: str, check: bool) -> None:
    is_committed = name == "go"
    replace(
        name, CLIENTS / name / LANGUAGES[name].code_folder, generate(name), check and is_committed
    )
    if name == "typescript":
        replace(name, PAGE_SIGNING, compile_signing(), check)


def replace(name: str, folder: Path, fresh: dict[Path, bytes], check: bool) -> None:
    """Unchanged files are left alone, so that compilers can skip them."""
    present = files_in(folder)
    stale = sorted(path for path in fresh | present if fresh.get(path) != present.get(path))
    if check and stale:
        sys.exit(f"Stale {name} code: {', '.join(map(str, stale))}. Run `make clients`.")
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
            update(name, arguments.check)
        except subprocess.CalledProcessError as error:
            sys.exit(f"The {name} code was not generated: `{' '.join(error.cmd)}` failed.")


if __name__ == "__main__":
    main()
