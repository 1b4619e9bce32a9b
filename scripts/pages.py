"""Builds clients/web into the committed pages, so that running turnlog needs no Node or Go.

--check changes nothing. It lints and type-checks the TypeScript, and fails if a page is stale.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from clients import CLIENTS, ROOT, files_in, install_packages, replace, update_typescript

WEB = CLIENTS / "web"
SITE = Path("service/turnlog/web/site")
GO = "go1.26.8"
"""Go gives the same bytes only for one version, which it fetches by itself if it must."""


def in_web(*command: str | Path) -> None:
    subprocess.run([str(part) for part in command], cwd=WEB, check=True)


def build(out: Path, check: bool) -> None:
    """The verifier's own builder completes the checking page, from a template in its folder."""
    in_web("node", "build.mjs", out)
    for path in (Path("service/turnlog/viewer/page.html"), Path("verifier/page/page.html")):
        if not check:
            shutil.copy(out / path, ROOT / path)
        elif (out / path).read_bytes() != (ROOT / path).read_bytes():
            sys.exit(f"{path} is stale. Run `make pages`.")
    command = ["go", "run", "./page", str(out / SITE / "check.html")]
    subprocess.run(command, cwd=ROOT / "verifier", env=os.environ | {"GOTOOLCHAIN": GO}, check=True)
    replace("pages", ROOT / SITE, files_in(out / SITE), check, "make pages")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    if missing := [program for program in ("npm", "go") if not shutil.which(program)]:
        sys.exit(f"The pages need {' and '.join(missing)}: .ci/install-toolchains installs both.")
    try:
        update_typescript(check)
        install_packages(WEB)
        if check:
            in_web("npm", "run", "--silent", "lint")
        with tempfile.TemporaryDirectory() as out:
            build(Path(out), check)
    except subprocess.CalledProcessError as error:
        sys.exit(f"The pages were not built: `{' '.join(error.cmd)}` failed.")


if __name__ == "__main__":
    main()
