"""Where rows go: to standard output, or to a folder that a later run adds to."""

import io
import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from turnlog.cli.tables.columns import TABLE_NAMES, Row, Table
from turnlog.cli.tables.formats import FORMATS, Writer
from turnlog.common.files import read_text, write_file
from turnlog.engine import Invalid, require

CURSOR_FILE = "cursor.json"


class StandardOutput:
    def __init__(self, format_: str, cursor: str) -> None:
        self.cursor = cursor
        self._format = format_
        self._writers: dict[Table, Writer] = {}
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")

    def write(self, table: Table, row: Row) -> None:
        if table not in self._writers:
            self._writers[table] = FORMATS[self._format](table, sys.stdout)
        self._writers[table].write(row)

    def commit(self, cursor: str) -> None:
        sys.stdout.flush()
        self.cursor = cursor


class Folder:
    """Rows gather in hidden files. `commit` makes those the next part, and then moves the cursor.

    A run that is stopped between the two writes the same part again, so no row comes twice.
    """

    def __init__(self, path: Path, format_: str, settings: Mapping[str, Any], cursor: str) -> None:
        self._path, self._format, self._settings = path, format_, settings
        self._open: dict[Table, tuple[IO[Any], Writer]] = {}
        self.parts, self.cursor = 0, ""
        if (path / CURSOR_FILE).exists():
            self._go_on(path / CURSOR_FILE)
            require(not (cursor and self.parts), "--cursor", f"is not needed: {path} has its own")
        else:
            is_used = any(any(path.glob(f"{name}-*.{format_}")) for name in TABLE_NAMES)
            require(not is_used, str(path), f"holds tables but no {CURSOR_FILE}. Use a new folder.")
        self._save()
        self.cursor = cursor or self.cursor  # It may be mistyped, so only `commit` saves it.

    def write(self, table: Table, row: Row) -> None:
        if table not in self._open:
            path, is_text = self._scratch(table), self._format != "parquet"
            file = path.open("w", encoding="utf-8", newline="") if is_text else path.open("wb")
            self._open[table] = file, FORMATS[self._format](table, file)
        self._open[table][1].write(row)

    def commit(self, cursor: str) -> None:
        for file, writer in self._open.values():
            writer.finish()
            file.flush()
            os.fsync(file.fileno())
            file.close()
        self.parts += bool(self._open)
        for table in self._open:
            self._scratch(table).replace(
                self._path / f"{table.name}-{self.parts:05}.{self._format}"
            )
        self._open, self.cursor = {}, cursor
        self._save()

    def discard(self) -> None:
        for table, (file, writer) in self._open.items():
            with suppress(OSError, ValueError), file:
                writer.finish()
            self._scratch(table).unlink(missing_ok=True)

    def _scratch(self, table: Table) -> Path:
        return self._path / f".{table.name}.tmp"

    def _go_on(self, file: Path) -> None:
        try:
            saved = json.loads(read_text(file))
            self.parts, self.cursor = int(saved["parts"]), str(saved["cursor"])
            changed = [name for name, now in self._settings.items() if saved["flags"][name] != now]
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
            raise Invalid(str(file), "is damaged. Use a new folder.") from None
        if changed and self.parts:
            raise Invalid(
                str(self._path), f"was made with another --{changed[0]}. Use a new folder."
            )
        self.cursor = "" if changed else self.cursor

    def _save(self) -> None:
        saved = {"parts": self.parts, "cursor": self.cursor, "flags": self._settings}
        write_file(self._path / CURSOR_FILE, json.dumps(saved, indent=2) + "\n")


@contextmanager
def opened_folder(
    path: Path, format_: str, settings: Mapping[str, Any], cursor: str
) -> Iterator[Folder]:
    require(path.is_dir() or not path.exists(), str(path), "is a file, and -o takes a folder")
    path.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(path / ".lock", timeout=0))
        except Timeout:
            raise Invalid(str(path), "is being written by another `turnlog events`") from None
        folder = Folder(path, format_, settings, cursor)
        stack.callback(folder.discard)
        yield folder
