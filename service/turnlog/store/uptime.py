"""When no node was able to take a move, so that players' clocks can be given that time back."""

from typing import NamedTuple

from turnlog.store.database import Database


class Outage(NamedTuple):
    start: int
    end: int


class Uptime:
    def __init__(self, database: Database) -> None:
        self._database = database

    def beat(self, now: int, tolerance: int) -> None:
        """Note that a node is alive. A silence of more than `tolerance` ms was an outage."""
        if self._database.change(
            "UPDATE settings SET value = CASE WHEN CAST(value AS BIGINT) < ? THEN ? ELSE value END"
            " WHERE name = 'alive'"
            " AND CAST(CASE WHEN name = 'alive' THEN value END AS BIGINT) >= ? RETURNING 1",
            [now, str(now), now - tolerance],
        ):
            return
        with self._database.write() as transaction:
            transaction.insert(
                "settings", "name, value", [("alive", str(now))], "ON CONFLICT DO NOTHING"
            )
            # Writing the row first locks it, so that nodes which start together take turns.
            [(last,)] = transaction.execute(
                "UPDATE settings SET value = value WHERE name = 'alive' RETURNING value"
            )
            if now - int(last) > tolerance:
                transaction.insert("outages", "start_time, end_time", [(int(last), now)])
            transaction.upsert("settings", "name", "value", [("alive", str(max(now, int(last))))])

    def outages(self, since: int) -> list[Outage]:
        rows = self._database.read(
            "SELECT start_time, end_time FROM outages WHERE start_time >= ? ORDER BY start_time",
            [since],
        )
        return [Outage(*row) for row in rows]
