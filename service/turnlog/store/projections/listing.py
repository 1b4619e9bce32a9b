"""The listing: a projection with one row for each match, indexed for search and for deadlines."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from turnlog.match.model.seating import seats_after
from turnlog.match.model.times import millis
from turnlog.store.archive.packing import is_stand_in
from turnlog.store.archive.removals import ask_for_purges
from turnlog.store.database import Database, Row, Transaction, marks
from turnlog.store.namespaces import tag_in
from turnlog.store.projections.search import Place, Search, find
from turnlog.store.rows import Logged
from turnlog.v1.log_pb2 import MATCH_STATUS_LOBBY, MATCH_STATUS_PAUSED, MATCH_STATUS_RUNNING, Header
from turnlog.v1.match_pb2 import SEAT_STATUS_OPEN, SEAT_STATUS_PLAYER, Match, Seat

_COLUMNS = (
    "create_time, update_time, game, status, open_seats, due_time, bots_only, seated, awaited, "
    "summary, namespace"
)
_CHANGED_BY_A_MOVE = "update_time, due_time, awaited, summary"


class Due(NamedTuple):
    match_id: str
    time: int
    bots_only: bool


def summarise(match: Match, header: Header, seats: Iterable[Seat]) -> Match:
    """Bring a summary up to `header`. Names, labels and terms are added when it is read."""
    match.match_id, match.status, match.seq = header.match_id, header.status, header.seq
    match.update_time.CopyFrom(header.time)
    # A slice is a list. Iterating over a field itself ends in an exception, which is slow.
    match.seats.extend(seats)
    match.awaited.extend(header.awaited[:])
    if offered := header.offered_seats[:]:
        match.offered_seats.extend(offered)
    if header.HasField("proposal"):
        match.proposal.CopyFrom(header.proposal)
    if header.HasField("result"):
        match.result.CopyFrom(header.result)
    return match


def has_bots_only(seats: Iterable[Seat]) -> bool:
    return all(seat.bot or seat.resigned for seat in seats)


class Listing:
    name = "listing"

    def __init__(self, database: Database) -> None:
        self._database = database

    def changes(self, batch: Sequence[Logged]) -> Callable[[Transaction], None]:
        headers: dict[str, list[Header]] = {}
        deleted: list[tuple[str, int]] = []
        for _, entry in batch:
            if entry.header.HasField("deleted"):
                headers.pop(entry.originator_id, None)
                deleted.append((entry.originator_id, entry.seq - 1))
            elif not is_stand_in(entry):
                headers.setdefault(entry.originator_id, []).append(entry.header)
        known = self.summaries(list(headers))
        moved, changed = [], []
        for match_id, run in headers.items():
            before = known.get(match_id)
            if before is not None and all(map(_is_mere_move, run)):
                moved.append(_row_after_move(before, run[-1]))
            elif before is not None or run[0].seq == 1:
                changed.append(_row(before, run))

        def write(transaction: Transaction) -> None:
            transaction.upsert("listing", "match_id", _COLUMNS, changed)
            transaction.upsert("listing", "match_id", _COLUMNS, moved, only=_CHANGED_BY_A_MOVE)
            if ids := [match_id for match_id, _ in deleted]:
                transaction.execute(f"DELETE FROM listing WHERE match_id IN ({marks(ids)})", ids)
                ask_for_purges(transaction, deleted)  # No row goes before its match is unlisted.

        return write

    def agrees_with(self, headers: Sequence[Header]) -> int | None:
        """How many of a match's headers its row stands for. None if the row is wrong."""
        expected, present = ["match_id", *_COLUMNS.split(", ")], self._database.columns("listing")
        names = [name for name in expected if name in present]
        sql = f"SELECT {', '.join(names)} FROM listing WHERE match_id = ?"
        for row in self._database.read(sql, [headers[0].match_id]):
            stored = dict(zip(names, row, strict=True))
            seq = Match.FromString(stored["summary"]).seq
            if seq > len(headers) or seq < 1:
                return seq if seq > 0 else None
            right = dict(zip(expected, _row(None, headers[:seq]), strict=True))
            for version in (stored, right):
                version["summary"] = _as_in_format_1(version["summary"])
            return seq if stored.items() <= right.items() else None
        return 0

    def summaries(self, match_ids: Sequence[str]) -> dict[str, Match]:
        if not match_ids:
            return {}
        rows = self._database.read(
            f"SELECT match_id, summary FROM listing WHERE match_id IN ({marks(match_ids)})",
            match_ids,
        )
        return {match_id: Match.FromString(summary) for match_id, summary in rows}

    def search(self, search: Search, after: Place | None, limit: int) -> dict[Place, Match]:
        rows = find(self._database, search, after, limit)
        return {Place(key, match_id): Match.FromString(summary) for key, match_id, summary in rows}

    def running(self) -> list[Row]:
        """How many matches are running, for each namespace's tag and game."""
        return self._database.read(
            "SELECT namespace, game, count(*) FROM listing WHERE status = ?"
            " GROUP BY namespace, game",
            [MATCH_STATUS_RUNNING],
        )

    def counts(self, tag: str) -> dict[int, int]:
        """How many matches a namespace has, by status."""
        sql = "SELECT status, count(*) FROM listing WHERE namespace = ? GROUP BY status"
        return {status: int(matches) for status, matches in self._database.read(sql, [tag])}

    def due(self, after: Due, until: int, limit: int) -> list[Due]:
        """A page of the matches that are due by `until`, of the same kind as `after`."""
        rows = self._database.read(
            "SELECT match_id, due_time FROM listing WHERE bots_only = ?"
            " AND due_time BETWEEN ? AND ? AND (due_time > ? OR match_id > ?)"
            " ORDER BY due_time, match_id LIMIT ?",
            [int(after.bots_only), after.time, until, after.time, after.match_id, limit],
        )
        return [Due(match_id, time, after.bots_only) for match_id, time in rows]


def _as_in_format_1(summary: Any) -> bytes:
    """Without `timed_out`, which the rows of format 1 lack."""
    match = Match.FromString(summary)
    for seat in match.seats:
        seat.timed_out = False
    return match.SerializeToString()


def _is_mere_move(header: Header) -> bool:
    """Only a running match takes moves, so this one has left its status and its seats alone."""
    return header.status == MATCH_STATUS_RUNNING and header.HasField("played")


def _row(before: Match | None, headers: Sequence[Header]) -> Row:
    if before is None:
        before = Match(game=headers[0].created.game, create_time=headers[0].time)
    seats, last = tuple(before.seats[:]), headers[-1]
    summary = Match(
        game=before.game, create_time=before.create_time, dropped_seats=before.dropped_seats
    )
    pause = before.restore_pause
    for header in headers:
        if header.HasField("paused"):
            pause = header.paused
        if (changed := seats_after(seats, header)) is not seats:
            seats = changed
            summary.dropped_seats.extend(header.started.dropped_seats)
    summarise(summary, last, seats)
    if pause.after_restore and last.status == MATCH_STATUS_PAUSED:
        summary.restore_pause.CopyFrom(pause)
    return _columns(summary, last, seats)


def _row_after_move(summary: Match, last: Header) -> Row:
    """As `_row`, for mere moves. It changes the summary, which is quicker than making another."""
    for field in ("awaited", "offered_seats", "proposal"):
        summary.ClearField(field)
    return _columns(summarise(summary, last, ()), last, summary.seats[:])


def _columns(summary: Match, last: Header, seats: Sequence[Seat]) -> Row:
    is_open = last.status == MATCH_STATUS_LOBBY and not any(seat.owes_link for seat in seats)
    return (
        last.match_id,
        millis(summary.create_time),
        millis(last.time),
        summary.game,
        last.status,
        sum(s.status == SEAT_STATUS_OPEN for s in seats) if is_open else 0,
        millis(last.due_time) if last.HasField("due_time") else None,
        int(has_bots_only(seats)),
        _players(seats),
        _awaited(last, seats),
        summary.SerializeToString(),
        tag_in(last.match_id),
    )


def _players(seats: Iterable[Seat]) -> str:
    """The entries that named these seats' players, as ",2,3,". The listing holds no ids."""
    return "".join(f",{seat.player_seq}" for seat in seats if seat.player_seq) + ","


def _awaited(header: Header, seats: Sequence[Seat]) -> str:
    """As `_players`, with "?" before those who have an offer or a proposal to answer: ",2,?3,"."""
    if header.status != MATCH_STATUS_RUNNING:
        in_lobby = seats if header.status == MATCH_STATUS_LOBBY else ()
        return _players(seat for seat in in_lobby if seat.owes_link or seat.needs_key)
    playing = [seat for seat in seats if seat.status == SEAT_STATUS_PLAYER]
    deciding = [decision.seat for decision in header.awaited[:]]
    awaited = _players([seat for seat in playing if seat.seat in deciding])
    if asked := header.offered_seats[:] + header.proposal.awaited_seats[:]:
        awaited += "".join(f"?{seat.player_seq}," for seat in playing if seat.seat in asked)
    return awaited
