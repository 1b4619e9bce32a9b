"""`turnlog audit`."""

from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path

from turnlog.audit.whole_log import Claim, audit
from turnlog.cli.input import evidence
from turnlog.cli.input.arguments import Args, Commands, Parser, add_json, command
from turnlog.cli.input.audit_sources import DatabaseSource, HeadsOnDisk, ServerSource
from turnlog.cli.input.connection import add_connection, connected, named_server
from turnlog.cli.input.local_store import add_database, opened_store
from turnlog.cli.output.terminal import CHECK_FAILED, progress_bar, say, say_json
from turnlog.engine import count
from turnlog.registry import installed_games
from turnlog.store.repair import damage_in


def add_commands(commands: Commands) -> None:
    parser = command(commands, "audit", run, "check a whole database, or with --server a server")
    add_since(parser)
    evidence.add_key(parser)
    add_connection(parser)
    add_database(parser)
    add_json(parser)


def add_since(parser: Parser) -> None:
    about = "a checkpoint saved earlier, which the log must still extend"
    parser.add_argument(
        "--since", type=Path, action="append", default=[], metavar="FILE", help=about
    )


def run(args: Args) -> int:
    saved = {path: evidence.load_checkpoint(path) for path in args.since}
    trusted = evidence.named_keys(args) if args.key else None
    with ExitStack() as stack:
        source: ServerSource | DatabaseSource
        if named_server(args) and not args.database:
            source = ServerSource(stack.enter_context(connected(args)), installed_games(), trusted)
        else:
            source = DatabaseSource(stack.enter_context(opened_store(args, read_only=True)))
        claims = [Claim(f"the checkpoint in {path}", c.size, c.root) for path, c in saved.items()]
        heads = stack.enter_context(closing(HeadsOnDisk()))
        progress, notes = stack.enter_context(progress_bar()), []
        report = audit(source, claims, heads, progress)
        if isinstance(source, DatabaseSource):
            is_log_sound = not report.findings
            for finding in damage_in(source.store, progress, with_matches=is_log_sound):
                report.add(finding)
            if is_log_sound and report.findings:
                notes.append("The log itself is sound. `turnlog rebuild` mends the rest.")

    for path, checkpoint in saved.items():
        if not checkpoint.is_signed_by(trusted or source.keys):
            report.add(f"{path} is not signed by this log's keys: it or the keys were replaced.")
        elif checkpoint.origin != source.origin:
            notes.append(f"The log has been restored since {path}: it has a new origin.")
    if not saved:
        notes.append("Without --since, a log that was rewritten and signed again looks sound.")

    if args.json:
        say_json({"valid": not report.findings, **asdict(report), "notes": notes})
    else:
        size = f"{count(report.entries, 'entry', 'entries')} in "
        size += count(report.matches, "match", "matches")
        say(f"FAILED: {size}." if report.findings else f"OK: {size}, and the tree over them.")
        more = [f"And {report.unlisted_findings:,} more."] if report.unlisted_findings else []
        extended = [] if report.findings else [f"The log extends {path}." for path in saved]
        for line in [*report.findings, *more, *extended, *notes]:
            say(f"  {line}")
    return CHECK_FAILED if report.findings else 0
