"""Files of the last release, taken from this repository's history."""

import io
import os
import subprocess
import tarfile
from pathlib import Path

import pytest

RELEASE = "e8eb7c1"
ROOT = Path(__file__).resolve().parents[2]


def released_folder(name, scratch):
    """Unpack one folder of the release below `scratch`, and return its path."""
    archive = subprocess.run(["git", "archive", RELEASE, name], cwd=ROOT, capture_output=True)
    if archive.returncode:
        message = f"needs a clone whose history reaches {RELEASE}"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(message)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(scratch, filter="data")
    return scratch / name
