"""`turnlog events`."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from pathlib import Path

from turnlog.cli.arguments import (
    Args,
    Commands,
    add_labels,
    add_namespace,
    command,
    folder_path,
)
from turnlog.cli.files import evidence
from turnlog.cli.output.terminal import progress_bar, remark
from turnlog.cli.sources.connection import add_connection, connected
from turnlog.cli.tables import sources
from turnlog.cli.tables.columns import TABLE_NAMES
from turnlog.cli.tables.formats import FORMATS, require_pyarrow
from turnlog.cli.tables.outputs import Folder, StandardOutput, opened_folder
from turnlog.cli.tables.rows import MatchLog, rows_of
from turnlog.engine import count, require
from turnlog.registry import installed_games

PART_ENTRIES = 250_000
"""After so many from a server, the rows are saved with their cursor."""
SETTINGS = ("format", "table", "game", "label", "namespace", "player", "since", "until")
"""The flags that all the parts of one folder must share."""

Progress = Callable[[str, int, int], None]


def add_commands(commands: Commands) -> None:
    parser = command(commands, "events", run, "write matches as tables, for analysis")
    about = "record files, or folders of them (default: the server's finished matches)"
    parser.add_argument("records", nargs="*", type=folder_path, metavar="RECORD", help=about)
    about = "the folder to write; run it again to add what is new (default: standard output)"
    parser.add_argument("-o", "--output", type=folder_path, metavar="DIR", help=about)
    parser.add_argument("--format", choices=FORMATS, default="jsonl", help="default: jsonl")
    about = "repeat it for several (default: all in a folder, or else events)"
    parser.add_argument("--table", choices=TABLE_NAMES, action="append", default=[], help=about)
    parser.add_argument("--game", default="", help="only this game")
    add_labels(parser)
    add_namespace(parser, "only this namespace's")
    parser.add_argument("--player", default="", metavar="ID", help="only this player's matches")
    about = "only matches created from then on: 2026-03-14, or 2026-03-14T21:30+01:00"
    parser.add_argument("--since", type=_time, metavar="TIME", help=about)
    parser.add_argument("--until", type=_time, metavar="TIME", help="only those created before")
    parser.add_argument("--cursor", default="", help="go on from where an earlier run ended")
    about = "the server's matches that are not over instead, as a spectator sees them"
    parser.add_argument("--unfinished", action="store_true", help=about)
    add_connection(parser)


def _time(text: str) -> int:
    try:
        time = datetime.fromisoformat(text.strip())
        return round(time.replace(tzinfo=time.tzinfo or UTC).timestamp() * 1000)
    except (ValueError, OverflowError):
        wanted = "a date or a time such as 2026-03-14 or 2026-03-14T21:30+01:00"
        raise argparse.ArgumentTypeError(f"must be {wanted}, not {text!r}") from None


class Export:
    def __init__(self, args: Args, output: Folder | StandardOutput) -> None:
        self.output, self._tables = output, args.table
        self.filters = sources.Filters(
            args.game, args.namespace, dict(args.label), args.player, args.since, args.until
        )
        self.matches = self.entries = 0

    def add(self, match: MatchLog) -> None:
        if self.filters.allow(match):
            for table, row in rows_of(match, installed_games(), self._tables):
                self.output.write(table, row)
            self.matches += match.new.start == 1
            self.entries += len(match.new)


def run(args: Args) -> None:
    _check_flags(args)
    follows_feed = not (args.records or args.unfinished)
    files = sources.record_files(args.records)
    is_printed = args.output is None and sys.stdout.isatty()
    with _opened(args) as output:
        if isinstance(output, Folder):
            may_add = not output.parts or (follows_feed and output.cursor)
            require(may_add, str(args.output), "already holds tables. Use a new folder.")
        export = Export(args, output)
        with nullcontext(_no_progress) if is_printed else progress_bar() as progress:
            if files:
                _from_files(export, files, progress)
            else:
                (_from_feed if follows_feed else _from_listing)(export, args, progress)
    entries = count(export.entries, "entry", "entries")
    written = f"Read {count(export.matches, 'match', 'matches')} and {entries}."
    goes_on = follows_feed and args.output is None and output.cursor
    remark(f"{written} To go on from here, give --cursor={output.cursor}" if goes_on else written)


def _no_progress(stage: str, done: int, total: int) -> None:
    """For rows that go to the terminal, where a bar would get in their way."""


def _check_flags(args: Args) -> None:
    args.table = sorted(set(args.table or (TABLE_NAMES if args.output else ["events"])))
    args.game = args.game and installed_games()[args.game].id
    args.label = sorted(map(list, args.label))
    for flag in ("namespace", "cursor", "unfinished"):
        is_misplaced = args.records and getattr(args, flag)
        require(not is_misplaced, f"--{flag}", "is for a server, not for record files")
    require(not (args.cursor and args.unfinished), "--cursor", "is for finished matches")
    if args.format == "parquet":
        require(args.output, "--format", "parquet needs a folder. Name one with -o.")
        require_pyarrow()
    if args.output is None:
        require(len(args.table) == 1, "--table", "can be given only once without -o")
        is_mixed = args.format == "csv" and args.table == ["events"] and not args.game
        require(not is_mixed, "", "Each game's events have their own columns: give --game or -o.")


def _opened(args: Args) -> AbstractContextManager[Folder | StandardOutput]:
    if args.output is None:
        return nullcontext(StandardOutput(args.format, args.cursor))
    settings = {name: getattr(args, name) for name in SETTINGS}
    return opened_folder(args.output, args.format, settings, args.cursor)


def _from_files(export: Export, files: list[Path], progress: Progress) -> None:
    first_files: dict[str, Path] = {}
    for done, path in enumerate(files):
        progress("Records", done, len(files))
        match_id, match = sources.in_file(path)
        if match_id in first_files:
            remark(f"{path} is left out, since {first_files[match_id]} holds the same match.")
            continue
        first_files[match_id] = path
        with evidence.about(path):
            try:
                export.add(match)
            except sources.UNREADABLE:
                raise sources.unreadable() from None
    export.output.commit("")


def _from_feed(export: Export, args: Args, progress: Progress) -> None:
    with connected(args) as client:
        start = cursor = export.output.cursor

        def sizes() -> Iterator[int]:
            for _, match in sources.finished(client, export.filters, start):
                yield len(match.new) if match and export.filters.allow(match) else 0

        total = saved = 0
        for size in sizes() if sys.stderr.isatty() else ():
            progress("Counting entries", 0, total := total + size)
        for cursor, match in sources.finished(client, export.filters, start):
            if match is not None:
                export.add(match)
                progress("Entries", export.entries, total)
            if export.entries - saved >= PART_ENTRIES:
                export.output.commit(cursor)
                saved = export.entries
        export.output.commit(cursor)


def _from_listing(export: Export, args: Args, progress: Progress) -> None:
    with connected(args) as client:
        matches = list(sources.unfinished(client, export.filters))
        for done, match in enumerate(matches):
            progress("Matches", done, len(matches))
            export.add(match)
    export.output.commit("")
