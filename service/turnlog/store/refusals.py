"""Refused commands, kept for a while outside the chain, to answer "my move was ignored"."""

from collections.abc import Sequence

from turnlog.match.model.entry import OVER
from turnlog.match.model.times import DAY, millis
from turnlog.store.database import Database, Transaction, marks
from turnlog.v1.audit_service_pb2 import RefusedCommand

KEPT_FOR = 90 * DAY
"""From the match's latest entry, once it is over."""
EXPIRY_STEP = 5000
KEPT_PER_SEAT = 100
"""The bound is for each seat, so that one seat's flood cannot push out another's evidence."""


def erase_request_ids(transaction: Transaction, match_ids: Sequence[str]) -> None:
    """Callers put players' names in them."""
    sql = f"SELECT match_id, id, refusal FROM refusals WHERE match_id IN ({marks(match_ids)})"
    for match_id, number, stored in transaction.execute(sql, match_ids):
        if (refusal := RefusedCommand.FromString(stored)).request_id:
            refusal.ClearField("request_id")
            sql = "UPDATE refusals SET refusal = ? WHERE match_id = ? AND id = ?"
            transaction.execute(sql, [refusal.SerializeToString(), match_id, number])


class Refusals:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, refusals: Sequence[tuple[str, RefusedCommand]]) -> None:
        if not refusals:
            return
        rows = [(id_, r.seat, millis(r.time), r.SerializeToString()) for id_, r in refusals]
        with self._database.write() as transaction:
            transaction.insert("refusals", "match_id, seat, time, refusal", rows)
            for seat in sorted({row[:2] for row in rows}):
                transaction.execute(
                    "DELETE FROM refusals WHERE match_id = ? AND seat = ? AND id <= (SELECT id"
                    " FROM refusals WHERE match_id = ? AND seat = ? ORDER BY id DESC"
                    " LIMIT 1 OFFSET ?)",
                    [*seat, *seat, KEPT_PER_SEAT],
                )

    def expire(self, now: int) -> None:
        """In steps, so that a long backlog neither times out nor holds up a commit."""
        while expired := self._database.read(
            "SELECT r.match_id FROM refusals r JOIN listing l ON l.match_id = r.match_id"
            " WHERE r.time < ? AND l.update_time < ? AND l.status IN (?, ?)"
            " ORDER BY r.time LIMIT ?",
            [now - KEPT_FOR, now - KEPT_FOR, *OVER, EXPIRY_STEP],
        ):
            ids = list({row[0] for row in expired})
            sql = f"DELETE FROM refusals WHERE time < ? AND match_id IN ({marks(ids)})"
            self._database.change(sql, [now - KEPT_FOR, *ids])

    def of(self, match_id: str, after: int, limit: int) -> dict[int, RefusedCommand]:
        """A page of a match's refusals, by id."""
        rows = self._database.read(
            "SELECT id, refusal FROM refusals WHERE match_id = ? AND id > ? ORDER BY id LIMIT ?",
            [match_id, after, limit],
        )
        return {number: RefusedCommand.FromString(refusal) for number, refusal in rows}
