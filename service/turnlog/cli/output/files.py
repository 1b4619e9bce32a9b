"""Writes the files that a command is asked for."""

import os
from pathlib import Path


def write_output(path: Path, data: bytes, *, private: bool) -> None:
    """A private file is its owner's alone before it holds a byte, even if it existed."""
    with os.fdopen(
        os.open(path, os.O_WRONLY | os.O_CREAT, 0o600 if private else 0o666), "wb"
    ) as out:
        if path.is_file():
            if private:
                path.chmod(0o600)
            out.truncate()
        out.write(data)
