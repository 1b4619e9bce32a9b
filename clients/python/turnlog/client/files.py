"""Reads a file that somebody named, which may be huge or have no end."""

import errno
from pathlib import Path
from typing import BinaryIO

MIB = 1024 * 1024


def read_file(path: Path, limit: int = MIB) -> bytes:
    """Raises an OSError with the number EFBIG if it holds more than `limit` bytes."""
    with path.open("rb") as file:
        return read_stream(file, limit, str(path))


def read_stream(stream: BinaryIO, limit: int, name: str) -> bytes:
    chunks, size = [], 0
    while chunk := stream.read(MIB):
        if (size := size + len(chunk)) > limit:
            raise OSError(errno.EFBIG, f"it is larger than the limit of {limit // MIB} MiB", name)
        chunks.append(chunk)
    return b"".join(chunks)
