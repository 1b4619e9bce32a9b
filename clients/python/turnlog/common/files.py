"""Reads files, which may be huge or endless, and saved by any editor. Writes them durably."""

import errno
import math
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from charset_normalizer import from_bytes

MIB = 1024 * 1024

# Latin-1 takes the five bytes that Windows-1252 lacks, so a damaged file is still read.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
# Text that was copied from a chat or a ticket along with its code fence.
_FENCED = re.compile(r"\s*```\w*\n(.*\n)```\s*", re.DOTALL)


def read_text(path: Path, limit: int = MIB) -> str:
    """Raises only OSError."""
    return decode(read_file(path, limit), str(path))


def decode(data: bytes, name: str, if_not_unicode: Callable[[], None] = lambda: None) -> str:
    """The text of a file that somebody saved, with "\\n" for every kind of line ending."""
    # The library's scoring is turned off, by a sample of one byte and a threshold that nothing
    # reaches. It would take good UTF-8 for Windows-1252 if that held an emoji that Python lacks.
    found = from_bytes(data, 1, 1, math.inf, _ENCODINGS, preemptive_behaviour=False).best()
    if found is None or re.search("[\x00-\x08]", (text := str(found))[:4]):
        advice = "Unpack it if it is compressed, or else save it as UTF-8"
        raise OSError(errno.EILSEQ, f"it is not a text file. {advice}", name)
    if not found.encoding.startswith("utf"):
        if_not_unicode()
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    text = text.lstrip("\ufeff").rstrip("\x1a")
    return fenced[1] if (fenced := _FENCED.fullmatch(text)) else text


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


def write_file(path: Path, text: str | bytes, *, private: bool = False) -> None:
    """Replace a file whole and durably, or leave it as it was. A file that holds the text
    already needs no space, and is not written."""
    data, mode = text.encode() if isinstance(text, str) else text, 0o600 if private else 0o644
    with suppress(OSError):
        if not private and read_file(path) == data:
            return
    scratch = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    try:
        with os.fdopen(os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with suppress(OSError):
            scratch.unlink()
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
