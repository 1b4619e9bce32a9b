"""Generate the Python code for protos/, or check the contracts and that code."""

import argparse
import filecmp
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from python_calls import calls_module

ROOT = Path(__file__).resolve().parent.parent
PROTOS = ROOT / "protos"
GENERATED = ROOT / "generated"
FIXTURES = ROOT / "tests" / "fixtures"
TOOLS = Path(sys.executable).parent
VERSION_CHECKS = re.compile(
    r"^(from google.protobuf import runtime_version .*?"
    r"|_runtime_version.ValidateProtobufRuntimeVersion\(.*?^\)"
    r"|GRPC_GENERATED_VERSION = .*?^    \))\n",
    re.DOTALL | re.MULTILINE,
)
"""They refuse any runtime older than the generator. The client states its own lowest versions, and
.ci/check-packaging runs it on those."""


def protoc(*arguments: str) -> None:
    command = [sys.executable, "-m", "grpc_tools.protoc", f"-I{PROTOS}"]
    subprocess.run([*command, *arguments], check=True)


def generate(out: Path) -> None:
    files = sorted(str(path) for path in PROTOS.glob("turnlog/**/*.proto"))
    services = [name for name in files if name.endswith("_service.proto")]
    protoc(
        f"--plugin={TOOLS / 'protoc-gen-mypy'}",
        f"--python_out={out}",
        f"--mypy_out=quiet:{out}",
        *files,
    )
    if services:
        protoc(
            f"--plugin={TOOLS / 'protoc-gen-mypy_grpc'}",
            f"--grpc_python_out={out}",
            f"--mypy_grpc_out=quiet:{out}",
            *services,
        )
    for path in out.rglob("*.py"):
        path.write_text(VERSION_CHECKS.sub("", path.read_text("utf-8")), "utf-8")
    (out / "turnlog/v1/services_pb2_calls.py").write_text(calls_module(), "utf-8")


def code_files(folder: Path) -> set[Path]:
    return {
        path.relative_to(folder) for path in folder.rglob("*_pb2*.py*") if path.suffix != ".pyc"
    }


def stale_files(fresh: Path) -> list[Path]:
    ours, theirs = code_files(GENERATED), code_files(fresh)
    changed = {n for n in ours & theirs if not filecmp.cmp(GENERATED / n, fresh / n, shallow=False)}
    return sorted(changed | (ours ^ theirs))


def buf(*arguments: str) -> None:
    subprocess.run([str(TOOLS / "buf"), *arguments], check=True, cwd=ROOT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="lint, and fail if code is stale")
    check = parser.parse_args().check
    with tempfile.TemporaryDirectory() as scratch:
        fresh = Path(scratch)
        generate(fresh)
        stale = stale_files(fresh)
        if not check:
            for name in stale:
                (GENERATED / name).unlink(missing_ok=True)
            shutil.copytree(fresh, GENERATED, dirs_exist_ok=True)
            return
    if stale:
        sys.exit(f"Stale generated code: {', '.join(map(str, stale))}. Run `make protos`.")
    buf("lint")
    for released in sorted(FIXTURES.glob("*/contracts.binpb")):
        buf("breaking", "protos", "--against", str(released))


if __name__ == "__main__":
    main()
