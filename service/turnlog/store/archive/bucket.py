"""The objects of an archive, in a folder or on S3."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from turnlog.engine import require
from turnlog.store.archive.errors import ArchiveUnavailable

if TYPE_CHECKING:
    from obstore.store import LocalStore, S3Store

SILENCE = timedelta(seconds=2)
REST_SECONDS = 3
"""After a failure, calls fail at once for this long, so that no threads pile up behind it."""


def checked_location(text: str) -> str:
    """An s3:// URL, or a folder's absolute path."""
    if "://" not in text:
        return str(Path(text).expanduser().absolute())
    advice = "must be a folder, or s3://BUCKET/PREFIX with the credentials in AWS_ variables"
    require(re.fullmatch(r"s3://[a-z0-9.-]{3,63}(/[\w.-]+)*/?", text), "--archive", advice)
    return text.rstrip("/")


class Bucket:
    def __init__(self, location: str) -> None:
        self.location = location
        self._folder = None if location.startswith("s3://") else Path(location)
        self._failure, self._rest_until = "", 0.0

    def get(self, name: str) -> bytes | None:
        with self._reached(), suppress(FileNotFoundError):
            return bytes(self._objects.get(name).bytes())
        return None

    def add(self, name: str, data: bytes) -> None:
        """It is durable on return. An object that has the name already is left as it is."""
        from obstore.exceptions import AlreadyExistsError

        with self._reached():
            if self._folder:
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with suppress(AlreadyExistsError):
                self._objects.put(name, data, mode="create", use_multipart=False)
            if self._folder:  # The library does not sync.
                _sync(self._folder / name)
                for parent in Path(name).parents if os.name == "posix" else ():
                    _sync(self._folder / parent)

    def delete(self, name: str) -> None:
        with self._reached(), suppress(FileNotFoundError):
            self._objects.delete(name)
        if self._folder:  # What a write leaves if it is killed.
            with self._reached(), suppress(FileNotFoundError):
                for attempt in count(1):
                    (self._folder / f"{name}#{attempt}").unlink()

    @cached_property
    def _objects(self) -> "LocalStore | S3Store":
        from obstore.store import LocalStore, S3Store  # Most servers have no archive.

        if self._folder:
            self._folder.stat()
            return LocalStore(self._folder)
        return S3Store.from_url(
            self.location,
            client_options={
                "connect_timeout": SILENCE,
                "read_timeout": SILENCE,
                # Given any option, the library no longer reads this variable itself.
                "allow_http": os.environ.get("AWS_ALLOW_HTTP", "").lower() in ("1", "true"),
            },
            retry_config={"max_retries": 2, "retry_timeout": SILENCE / 2},
        )

    @contextmanager
    def _reached(self) -> Iterator[None]:
        from obstore.exceptions import BaseError

        if time.monotonic() < self._rest_until:
            raise ArchiveUnavailable(self._failure)
        began = time.monotonic()
        try:
            yield
        except (BaseError, OSError, ValueError) as error:
            cause = str(error).partition("\n\nDebug source")[0]
            self._failure = f"{self.location}: {' '.join(cause.split())[:400]}"
            if time.monotonic() - began > 0.1:
                self._rest_until = time.monotonic() + REST_SECONDS
            raise ArchiveUnavailable(self._failure) from None


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
