"""Where matches come from: record files, or a server's feed and listing."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice
from math import inf
from pathlib import Path
from typing import Any, TypeVar

from google.protobuf.message import DecodeError

from turnlog.audit.records.record import Line, Record
from turnlog.audit.verify.chain import Failed, check_link
from turnlog.cli.files import evidence
from turnlog.cli.tables.rows import MatchLog, Step
from turnlog.client import Client
from turnlog.engine import SPECTATOR, Invalid, require
from turnlog.engine.errors import GameFault
from turnlog.match.model.entry import OVER
from turnlog.match.model.erasable import add_texts
from turnlog.match.model.seating import Seats, seats_after
from turnlog.match.model.times import millis
from turnlog.match.sight import REFEREE
from turnlog.store.namespaces import DEFAULT
from turnlog.v1 import log_pb2 as log
from turnlog.v1.audit_service_pb2 import ListEntriesResponse
from turnlog.v1.match_pb2 import Match
from turnlog.v1.match_service_pb2 import ListMatchesResponse

Page = TypeVar("Page", ListEntriesResponse, ListMatchesResponse)

PAGE = 1000
UNFINISHED = (log.MATCH_STATUS_LOBBY, log.MATCH_STATUS_RUNNING, log.MATCH_STATUS_PAUSED)
UNREADABLE = (DecodeError, GameFault, IndexError)
"""What comes of a record whose hashes hold, but which no referee wrote."""


@dataclass(frozen=True)
class Filters:
    game: str
    namespace: str
    labels: Mapping[str, str]
    player_id: str
    since: int | None
    until: int | None

    def allow(self, match: MatchLog) -> bool:
        return (
            self.game in ("", match.game)
            and self.labels.items() <= match.labels.items()
            and self.player_id in ("", *match.player_ids)
            and (self.since is None or self.since <= match.create_time)
            and (self.until is None or match.create_time < self.until)
        )


def record_files(paths: Iterable[Path]) -> list[Path]:
    files = []
    for path in paths:
        found = sorted(path.glob("*.jsonl")) if path.is_dir() else [path]
        require(found, str(path), "holds no file that ends in .jsonl")
        files += found
    return files


def in_file(path: Path) -> tuple[str, MatchLog]:
    """The match's id, and the match. The chain is checked, but no move is."""
    record = evidence.load_record(path)
    with evidence.about(path):
        require(record.damage is None, "", record.damage.message if record.damage else "")
        require(record.lines, "", "has no entries")
        previous, seats = None, Seats()
        try:
            for line in record.lines:
                check_link(record.match_id, previous, line.entry, with_body=line.sight is None)
                previous, seats = line.entry, seats_after(seats, line.entry.header)
        except Failed as failure:
            raise Invalid("", failure.fault.message) from None
        except UNREADABLE:
            raise unreadable() from None
        first, last = record.lines[0].entry, record.lines[-1].entry
        is_sealed = record.seal is not None and record.seal.receipt.hash == last.hash
        require(is_sealed, "", "does not end with the entry that its last line names")
    named = Match(seats=seats)
    add_texts(named, record.texts)
    return record.match_id, MatchLog(
        game=first.header.created.game,
        namespace=None,
        labels=dict(named.labels),
        player_ids=[seat.player_id for seat in named.seats],
        is_over=last.header.status in OVER,
        create_time=first.time,
        steps=(_step_in(record, line) for line in record.lines),
        new=range(1, last.seq + 1),
    )


def unreadable() -> Invalid:
    return Invalid("", "has an entry that cannot be read. Run `turnlog verify`.")


def _step_in(record: Record, line: Line) -> Step:
    if record.viewer == REFEREE:
        return Step(line.entry.header, line.entry.body.events, line.entry.body)
    events = log.Sight.FromString(line.sight or b"").events
    return Step(line.entry.header, events, is_public=record.viewer == SPECTATOR)


def finished(
    client: Client, filters: Filters, cursor: str
) -> Iterator[tuple[str, MatchLog | None]]:
    """Each result after the cursor, with the cursor that follows it. None only moves the cursor."""
    for run in client.read_log(
        cursor=cursor,
        results_only=True,
        with_labels=True,
        game=filters.game,
        labels=filters.labels,
        namespace=filters.namespace,
    ):
        for item in run.items:
            header = item.header
            yield (
                item.cursor,
                MatchLog(
                    game=item.game,
                    namespace=item.namespace or DEFAULT,
                    labels=dict(item.labels),
                    player_ids=item.player_ids,
                    is_over=True,
                    create_time=_create_time(client, header, filters),
                    steps=_steps(client, header.match_id),
                    new=range(header.seq if header.HasField("ruled") else 1, header.seq + 1),
                ),
            )
        yield run.cursor, None


def _create_time(client: Client, later: log.Header, filters: Filters) -> int:
    """It costs a call, so a later time stands in wherever the filters would judge the two alike."""
    time = millis(later.time)
    if time < (filters.since or 0) or (filters.since is None and time < (filters.until or inf)):
        return time
    return millis(client.list_entries(match_id=later.match_id, page_size=1).entries[0].header.time)


def unfinished(client: Client, filters: Filters) -> Iterator[MatchLog]:
    search: dict[str, Any] = {
        "game": filters.game,
        "labels": filters.labels,
        "namespace": filters.namespace,
    }
    seen: set[str] = set()  # One that starts or pauses meanwhile is listed twice.
    for status in UNFINISHED:
        for page in _pages(partial(client.list_matches, status=status, **search)):
            for match in (match for match in page.matches if match.match_id not in seen):
                seen.add(match.match_id)
                yield MatchLog(
                    game=match.game,
                    namespace=match.namespace or DEFAULT,
                    labels=dict(match.labels),
                    player_ids=[seat.player_id for seat in match.seats],
                    is_over=False,
                    create_time=millis(match.create_time),
                    steps=islice(_steps(client, match.match_id), match.seq),
                    new=range(1, match.seq + 1),
                )


def _pages(call: Callable[..., Page]) -> Iterator[Page]:
    yield (page := call(page_size=PAGE))
    while page.next_page_token:
        yield (page := call(page_size=PAGE, page_token=page.next_page_token))


def _steps(client: Client, match_id: str) -> Iterator[Step]:
    for page in _pages(partial(client.list_entries, match_id=match_id)):
        for listed in page.entries:
            body = log.Body.FromString(listed.entry.body) if listed.entry.body else None
            yield Step(listed.header, listed.events, body, is_public=body is None)
