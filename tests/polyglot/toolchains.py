"""Running the programs of other ecosystems."""

import fcntl
import os
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
TOOLCHAINS = ROOT / "build" / "toolchains" / "bin"
BUILD_SECONDS = 1200


def environment(**extra):
    path = os.pathsep.join([str(TOOLCHAINS), os.environ["PATH"]])
    return os.environ | {"PATH": path, "CHECKOUT": str(ROOT)} | extra


def require(*programs):
    path = environment()["PATH"]
    if missing := [name for name in programs if not shutil.which(name, path=path)]:
        message = f"needs {', '.join(missing)}: .ci/install-toolchains installs what is missing"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(message)


@contextmanager
def building(name):
    """Builds write into the checkout, so the workers of one run take turns."""
    (ROOT / "build").mkdir(exist_ok=True)
    with (ROOT / "build" / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextmanager
def started(script, folder, **variables):
    process = subprocess.Popen(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=folder,
        env=environment(**variables),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    with process:
        try:
            yield process
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


def output_of(process):
    out, err = process.communicate()
    assert process.returncode == 0, out[-4000:] + err[-4000:]
    return out


def shell(script, folder, **variables):
    with started(script, folder, **variables) as process:
        return output_of(process)


def shell_blocks(page):
    text = (ROOT / page).read_text("utf-8")
    return re.findall(r"^```sh\n(.*?)^```$", text, re.DOTALL | re.MULTILINE)
