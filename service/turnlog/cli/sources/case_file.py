"""Gathers what there is to know about one match, from a record file or from a server."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from turnlog.audit.records.reading import read_record
from turnlog.audit.records.record import Record
from turnlog.audit.transparency.signing import keys_by_id
from turnlog.audit.verify import verify
from turnlog.cli.arguments import Args
from turnlog.cli.files import evidence
from turnlog.cli.sources.connection import connected
from turnlog.client import Client, Forbidden
from turnlog.match.model.erasable import TextKind
from turnlog.match.sight import REFEREE
from turnlog.registry import installed_games
from turnlog.v1.audit_service_pb2 import RefusedCommand
from turnlog.v1.verdict_pb2 import Verdict

_MATCH_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@dataclass(frozen=True)
class CaseFile:
    record: Record
    verdict: Verdict
    viewer: int
    """Whose eyes the user asked for, or else the most that the record allows."""
    refusals: list[RefusedCommand] | None
    """Those that the viewer may see. None unless a server gave them, as it does to auditors."""


def gather(args: Args) -> CaseFile:
    path, match_id = Path(args.source), args.source.strip().lower()
    refusals = None
    if path.exists() or not _MATCH_ID.fullmatch(match_id):
        record = evidence.load_record(path)
        keys = evidence.trust(args)(record)
    else:
        with connected(args) as client:
            asked = {"seat": args.seat, "referee": args.referee, "with_labels": args.with_labels}
            record = read_record(client.export_record(match_id=match_id, **asked))
            served = keys_by_id(key.value for key in client.get_public_keys().keys)
            refusals = _refusals(client, match_id)
        keys = evidence.named_keys(args) if args.key or args.drop_key else served
    with evidence.about(path):
        verdict = verify(record, installed_games(), keys)
    if not args.with_labels and record.lines:
        first = record.lines[0]
        others = [text for text in first.texts if text.kind is not TextKind.LABEL]
        record.lines = [replace(first, texts=others), *record.lines[1:]]
    viewer = record.viewer if args.seat is None else args.seat
    visible = refusals and [r for r in refusals if viewer in (REFEREE, r.seat)]
    return CaseFile(record, verdict, viewer, visible)


def _refusals(client: Client, match_id: str) -> list[RefusedCommand] | None:
    try:
        return list(client.list_refusals(match_id=match_id, page_size=1000).refusals)
    except Forbidden:
        return None
