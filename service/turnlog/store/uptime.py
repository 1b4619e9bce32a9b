"""When no node was able to store a move, so that players' clocks can be given that time back."""

import json
from collections.abc import Sequence
from contextlib import suppress
from os import urandom
from typing import NamedTuple
from uuid import uuid4

from turnlog.store.database import Database, marks

TRIAL_MATCHES, TRIAL_ENTRY_BYTES = 32, 1500
"""More than the last page of any table has room for."""
NODE = "node:"
FRESH = 100
"""Milliseconds for which one node's check-in does for all, so that they do not queue at its row."""


class Outage(NamedTuple):
    start: int
    end: int


class Shared(NamedTuple):
    """What the nodes tell each other about time. Each is a row of `settings`, in milliseconds."""

    alive: int = 0
    """The latest check-in of any node."""
    failing_since: int = 0
    """When commits began to fail, or 0. While it is set, a check-in needs a trial commit."""
    clock_skew: int = 0
    """How far the log's time is ahead of the database's clock, after that clock was stepped."""
    restored: int = 0
    """When the log was last restored. Every entry from before has an earlier time."""


class Progress(NamedTuple):
    """How far one node has got with the moves that were sent to it. Times are in milliseconds."""

    time: int
    caught_up_to: int
    namespaces: dict[str, int]
    """By tag, for those in which it holds a move from before `caught_up_to`."""

    def caught_up_in(self, tag: str) -> int:
        return min(self.caught_up_to, self.namespaces.get(tag, self.caught_up_to))


class _UndoTrial(Exception):
    pass


class Uptime:
    def __init__(self, database: Database) -> None:
        self._database = database

    def shared(self) -> Shared:
        sql = f"SELECT name, value FROM settings WHERE name IN ({marks(Shared._fields)})"
        found = {name: int(value) for name, value in self._database.read(sql, Shared._fields)}
        return Shared(**found)

    def prepare(self) -> None:
        """Add the rows now, since a full disk may have room to change a row but not to add one."""
        with self._database.write() as transaction:
            rows = [("failing_since", "0"), ("clock_skew", "0")]
            transaction.insert("settings", "name, value", rows, "ON CONFLICT DO NOTHING")

    def begin(self, now: int) -> None:
        """For a database that has had no check-in: the time until its first is an outage."""
        with self._database.write() as transaction:
            row = ("alive", str(now))
            transaction.insert("settings", "name, value", [row], "ON CONFLICT DO NOTHING")

    def change(self, name: str, old: int, new: int) -> None:
        """Set one of the shared values, unless another node has just done so."""
        sql = "UPDATE settings SET value = ? WHERE name = ? AND value = ?"
        self._database.change(sql, [str(new), name, str(old)])

    def check_in(self, now: int, tolerance: int) -> None:
        """Note that a node can store moves. A silence of more than `tolerance` ms was an outage."""
        if self._database.shared and 0 <= now - int(self._database.setting("alive") or 0) < FRESH:
            return
        if self._database.change(
            "UPDATE settings SET value = CASE WHEN CAST(value AS BIGINT) < ? THEN ? ELSE value END"
            " WHERE name = 'alive'"
            " AND CAST(CASE WHEN name = 'alive' THEN value END AS BIGINT) >= ? RETURNING 1",
            [now, str(now), now - tolerance],
        ):
            return
        self.end_outage(now, tolerance)

    def report(self, node: str, progress: Progress) -> dict[str, Progress]:
        """Store one node's progress, and return that of the others."""
        self._database.change(
            "INSERT INTO settings (name, value) VALUES (?, ?)"
            " ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            [NODE + node, json.dumps(progress)],
        )
        rows = self._database.read(
            "SELECT name, value FROM settings WHERE name LIKE ? AND name <> ?",
            [NODE + "%", NODE + node],
        )
        return {name.removeprefix(NODE): Progress(*json.loads(value)) for name, value in rows}

    def forget_nodes(self, nodes: Sequence[str]) -> None:
        sql = f"DELETE FROM settings WHERE name IN ({marks(nodes)})"
        self._database.change(sql, [NODE + node for node in nodes])

    def end_outage(self, now: int, tolerance: int, behind_since: int = 0) -> None:
        """Record the time since the last check-in, since commits began to fail, or since a node
        fell behind."""
        with self._database.write() as transaction:
            transaction.insert(
                "settings", "name, value", [("alive", str(now))], "ON CONFLICT DO NOTHING"
            )
            # Writing a row first locks it, so that nodes which recover together take turns.
            locking = "UPDATE settings SET value = value WHERE name = ? RETURNING value"
            alive, failing_since = (
                int(transaction.execute(locking, [name])[0][0])
                for name in ("alive", "failing_since")
            )
            start = min(alive, failing_since or alive, behind_since or alive)
            latest = "SELECT end_time FROM outages ORDER BY start_time DESC LIMIT 1"
            start = max([start, *(row[0] for row in transaction.execute(latest))])
            if now - start > (0 if failing_since or behind_since else tolerance):
                transaction.insert("outages", "start_time, end_time", [(start, now)])
            rows = [("alive", str(max(now, alive))), ("failing_since", "0")]
            transaction.upsert("settings", "name", "value", rows)

    def outages(self, since: int) -> list[Outage]:
        rows = self._database.read(
            "SELECT start_time, end_time FROM outages WHERE start_time >= ? ORDER BY start_time",
            [since],
        )
        return [Outage(*row) for row in rows]

    def try_a_commit(self) -> None:
        """Raise PersistenceError if moves could not be stored now. It leaves no row behind."""
        ids = [str(uuid4()) for _ in range(TRIAL_MATCHES)]
        entries = [(id_, 1, "trial", urandom(TRIAL_ENTRY_BYTES), urandom(32), b"") for id_ in ids]
        requests = [(id_, urandom(16), 1, urandom(16), 0) for id_ in ids]
        with suppress(_UndoTrial), self._database.write() as transaction:
            transaction.allow_entries()
            columns = "originator_id, originator_version, topic, state, hash, previous_hash"
            transaction.insert("entries", columns, entries)
            columns = "match_id, request_key, seq, fingerprint, personal"
            transaction.insert("requests", columns, requests)
            raise _UndoTrial
        # SQLite writes nothing to its disk before a commit, so as many bytes are committed too.
        with self._database.write() as transaction:
            filler = urandom(TRIAL_MATCHES * TRIAL_ENTRY_BYTES).hex()
            transaction.upsert("settings", "name", "value", [("trial", filler)])
        self._database.change("DELETE FROM settings WHERE name = 'trial'")
