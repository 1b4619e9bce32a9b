"""`turnlog audit`."""

import time
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path

from turnlog.audit.transparency.checkpoint import Checkpoint
from turnlog.audit.transparency.cosignatures import Witness
from turnlog.audit.transparency.succession import TwoSuccessors
from turnlog.audit.verify.whole_log import Claim, Report, Unreadable, audit
from turnlog.audit.verify.witnesses import latest_cosigned
from turnlog.cli.arguments import Args, Commands, Parser, add_json, command, number
from turnlog.cli.files import evidence
from turnlog.cli.output.terminal import CHECK_FAILED, print_json, print_lines, progress_bar
from turnlog.cli.sources.audit import DatabaseSource, HeadsOnDisk, ServerSource
from turnlog.cli.sources.audit_workers import MOST_WORKERS, Workers
from turnlog.cli.sources.connection import add_connection, connected, folder_of, named_server
from turnlog.cli.sources.local_store import add_archive, add_database, opened_store
from turnlog.engine import count
from turnlog.registry import installed_games
from turnlog.server.transparency.signer import LAST_CHECKPOINT, read_checkpoint
from turnlog.store.maintenance.repair import damage_in

WITNESS_SECONDS = 5
"""How long witnesses get to catch up with a log that is still growing."""


def add_commands(commands: Commands) -> None:
    parser = command(commands, "audit", run, "check a whole database, or with --server a server")
    add_since(parser)
    evidence.add_key(parser)
    evidence.add_witness(parser)
    add_connection(parser)
    add_database(parser)
    add_archive(parser)
    about = f"processes that check a database (default: one for each core, up to {MOST_WORKERS})"
    parser.add_argument("--workers", type=number(1, 60), metavar="N", help=about)
    add_json(parser)


def add_since(parser: Parser) -> None:
    about = "a checkpoint saved earlier, which the log must still extend"
    parser.add_argument(
        "--since", type=Path, action="append", default=[], metavar="FILE", help=about
    )


def run(args: Args) -> int:
    try:
        report, notes = _audit(args)
    except TwoSuccessors as fork:
        report, notes = Report(findings=[str(fork)]), ["So nothing else was checked."]
    if args.json:
        print_json({"valid": not report.findings, **asdict(report), "notes": notes})
    else:
        size = f"{count(report.entries, 'entry', 'entries')} in "
        size += count(report.matches, "match", "matches")
        print_lines(
            f"FAILED: {size}." if report.findings else f"OK: {size}, and the tree over them."
        )
        more = [f"And {report.unlisted_findings:,} more."] if report.unlisted_findings else []
        saved = [] if report.findings else dict.fromkeys(args.since)
        for line in [*report.findings, *more, *(f"The log extends {p}." for p in saved), *notes]:
            print_lines(f"  {line}")
    return CHECK_FAILED if report.findings else 0


def _audit(args: Args) -> tuple[Report, list[str]]:
    saved = {path: evidence.load_checkpoint(path) for path in args.since}
    trusted = evidence.named_keys(args) if args.key or args.drop_key else None
    witnesses = evidence.witnesses(args)
    with ExitStack() as stack:
        source: ServerSource | DatabaseSource
        if named_server(args) and not args.database:
            source = ServerSource(stack.enter_context(connected(args)), installed_games(), trusted)
        else:
            source = DatabaseSource(
                stack.enter_context(opened_store(args, read_only=True)), trusted
            )
        claims = [Claim(f"the checkpoint in {path}", c.size, c.root) for path, c in saved.items()]
        if not saved and isinstance(source, DatabaseSource):
            claims += _own_checkpoint(args, source)
        size, cosigned = _cosigned(source, witnesses)
        claims += [Claim(f"the witness {w.name}", c.size, c.root) for w, c in cosigned.items()]
        heads = stack.enter_context(closing(HeadsOnDisk()))
        progress, notes = stack.enter_context(progress_bar()), []
        if isinstance(source, ServerSource):
            report = audit(source, claims, heads, progress)
        else:
            workers = stack.enter_context(closing(Workers(args, source)))
            report = audit(source, claims, heads, progress, workers.of_source)
            is_log_sound = not report.findings
            for finding in damage_in(
                source.store, progress, workers.of_store, with_matches=is_log_sound
            ):
                report.add(finding)
            if is_log_sound and report.findings:
                notes.append("The log itself is sound. `turnlog rebuild` mends the rest.")

    for path, checkpoint in saved.items():
        if not checkpoint.is_signed_by(source.keys):
            report.add(f"{path} is not signed by this log's keys: it or the keys were replaced.")
        elif checkpoint.origin != source.origin:
            notes.append(f"The log has been restored since {path}: it has a new origin.")
    for witness in witnesses:
        if (seen := cosigned.get(witness)) is None:
            report.add(f"The log holds no checkpoint that the witness {witness.name} cosigned.")
        elif seen.size < size:
            how_far = f"only the first {seen.size:,} of {size:,} entries"
            report.add(f"The witness {witness.name} has cosigned {how_far}.")
        elif not report.findings:
            how_far = f"{count(seen.size, 'entry', 'entries')} of {seen.origin}"
            notes.append(f"The witness {witness.name} has cosigned {how_far}, and they are these.")
    if report.deleted_matches:
        deleted = count(report.deleted_matches, "match", "matches")
        notes.append(f"The log records the deletion of {deleted}, of which only hashes are left.")
    if not saved and not witnesses:
        notes.append("Without --since, a log that was rewritten and signed again looks sound.")
    return report, notes


def _own_checkpoint(args: Args, source: DatabaseSource) -> list[Claim]:
    """The last that the folder's server signed. A backup may lack it, and so may a standby."""
    path, store = folder_of(args) / LAST_CHECKPOINT, source.store
    if store.database.shared or store.identity.is_copy():
        return []
    last = read_checkpoint(path)
    if last is None or last.origin != source.origin:
        return []
    return [Claim(f"the checkpoint in {path}", last.size, last.root)]


def _cosigned(
    source: ServerSource | DatabaseSource, witnesses: list[Witness]
) -> tuple[int, dict[Witness, Checkpoint]]:
    """The tree's size, and each witness's latest checkpoint once it has had time to reach that."""
    try:
        size = source.tree().size if witnesses else 0
    except Unreadable:
        size = 0  # The audit reports it.
    deadline, found = time.monotonic() + WITNESS_SECONDS, dict[Witness, Checkpoint]()
    while witnesses:
        offered = source.witnessed()
        found = {w: c for w in witnesses if (c := latest_cosigned(w, offered, source.keys))}
        if all(each.size >= size for each in found.values()) or time.monotonic() > deadline:
            break
        time.sleep(0.5)
    return size, found
