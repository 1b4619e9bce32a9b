"""Writes rows as JSON Lines, CSV or Parquet, holding only a few in memory."""

import csv
import json
from collections.abc import Callable
from datetime import timedelta
from functools import lru_cache
from typing import IO, Any, Protocol

import regex

from turnlog.cli.output.terminal import EPOCH
from turnlog.cli.tables.columns import Row, Table, Type, as_json
from turnlog.engine import Invalid
from turnlog.engine.text import one_line

ROW_GROUP = 10_000

# Where a list's separator is ";", a spreadsheet starts a new cell there, even within quotes.
_FORMULA = regex.compile(r"""(^|;)(?=[\s"\p{DI}]*[-=+@\uff0d\uff1d\uff0b\uff20])""")


class Writer(Protocol):
    def write(self, row: Row) -> None: ...

    def finish(self) -> None: ...


@lru_cache(maxsize=16)
def _iso(millis: int) -> str:
    return (EPOCH + timedelta(milliseconds=millis)).isoformat(timespec="milliseconds")[:-6] + "Z"


class JsonLines:
    """An event's line leaves out the columns of the other kinds of event."""

    def __init__(self, table: Table, file: IO[str]) -> None:
        self._file = file
        self._times = [name for name, type_ in table.columns.items() if type_ is Type.TIME]
        self._blank = {} if "event" in table.columns else dict.fromkeys(table.columns)
        self._encode = json.JSONEncoder(separators=(",", ":")).encode

    def write(self, row: Row) -> None:
        times = {name: _iso(row[name]) for name in self._times if name in row}
        self._file.write(self._encode(self._blank | row | times) + "\n")

    def finish(self) -> None:
        self._file.flush()


def _inert(text: str) -> str:
    """Text that neither a spreadsheet nor a terminal will run."""
    return _FORMULA.sub(r"\1'", one_line(text))


class Csv:
    def __init__(self, table: Table, file: IO[str]) -> None:
        as_cell: dict[Type, Callable[[Any], object]] = {
            Type.TEXT: lru_cache(maxsize=1000)(_inert),
            Type.TIME: _iso,
            Type.BOOLEAN: as_json,
            Type.INTEGERS: as_json,
        }
        self._file, self._writer = file, csv.writer(file, lineterminator="\n")
        self._columns = {
            name: (index, as_cell.get(type_, str))
            for index, (name, type_) in enumerate(table.columns.items())
        }
        if not file.isatty():
            file.write("\N{BYTE ORDER MARK}")  # Without it, Excel reads no UTF-8.
        self._writer.writerow(table.columns)

    def write(self, row: Row) -> None:
        cells: list[object] = [""] * len(self._columns)
        for name, value in row.items():
            if value is not None:
                index, as_cell = self._columns[name]
                cells[index] = as_cell(value)
        self._writer.writerow(cells)

    def finish(self) -> None:
        self._file.flush()


def require_pyarrow() -> None:
    try:
        import pyarrow.parquet  # noqa: F401
    except ImportError:
        advice = "Run `pip install pyarrow`, or install turnlog with its extra `parquet`."
        raise Invalid("--format", f"parquet needs pyarrow. {advice}") from None


class Parquet:
    def __init__(self, table: Table, file: IO[Any]) -> None:
        import pyarrow as pa
        from pyarrow.parquet import ParquetWriter

        types: dict[Type, pa.DataType] = {
            Type.TEXT: pa.string(),
            Type.INTEGER: pa.int64(),
            Type.FRACTION: pa.float64(),
            Type.BOOLEAN: pa.bool_(),
            Type.TIME: pa.timestamp("ms", "UTC"),
            Type.INTEGERS: pa.list_(pa.int64()),
        }
        fields = [pa.field(name, types[type_]) for name, type_ in table.columns.items()]
        self._row_type = pa.struct(fields)
        self._writer = ParquetWriter(file, pa.schema(fields), compression="zstd")
        self._rows: list[Row] = []

    def write(self, row: Row) -> None:
        self._rows.append(row)
        if len(self._rows) == ROW_GROUP:
            self._write_group()

    def finish(self) -> None:
        with self._writer:
            if self._rows:
                self._write_group()

    def _write_group(self) -> None:
        import pyarrow as pa

        rows: Any = pa.array(self._rows, self._row_type)
        self._rows = []
        self._writer.write_batch(pa.RecordBatch.from_struct_array(rows))


FORMATS: dict[str, Callable[[Table, IO[Any]], Writer]] = {
    "jsonl": JsonLines,
    "csv": Csv,
    "parquet": Parquet,
}
