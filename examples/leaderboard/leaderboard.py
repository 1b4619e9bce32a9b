"""Keeps a table of wins from turnlog's feed, exact through any restart of itself or the server.

    python leaderboard.py wins.db            # follow the feed
    python leaderboard.py wins.db --once     # catch up, print the table and stop

The results and the cursor are saved in one transaction, so no result counts twice or is missed.
"""

import sqlite3
import sys
from contextlib import closing

from turnlog.client import Client
from turnlog.v1.audit_service_pb2 import LogItem

SCHEMA = """
CREATE TABLE IF NOT EXISTS wins (match_id TEXT, player_id TEXT, PRIMARY KEY (match_id, player_id));
CREATE TABLE IF NOT EXISTS place (one INTEGER PRIMARY KEY, cursor TEXT);
INSERT OR IGNORE INTO place VALUES (1, '');
"""


def record(database: sqlite3.Connection, item: LogItem) -> None:
    """A ruling is a later result of the same match, and replaces the earlier one.

    A player gets no credit for a seat that a bot played, even for a while.
    """
    match_id = item.header.match_id
    database.execute("DELETE FROM wins WHERE match_id = ?", [match_id])
    by_bots = {seat.seat for seat in item.result.seats if seat.bot_played}
    for seat in set(item.result.winners) - by_bots:
        if player_id := item.player_ids[seat - 1]:
            database.execute("INSERT INTO wins VALUES (?, ?)", [match_id, player_id])


def main(path: str, *flags: str) -> None:
    with closing(sqlite3.connect(path)) as database, Client(retry_for=3600) as client:
        database.executescript(SCHEMA)
        [cursor] = database.execute("SELECT cursor FROM place").fetchone()
        for run in client.read_log(cursor=cursor, results_only=True, follow="--once" not in flags):
            with database:
                for item in run.items:
                    record(database, item)
                database.execute("UPDATE place SET cursor = ?", [run.cursor])
        ranking = "SELECT count(*), player_id FROM wins GROUP BY player_id ORDER BY 1 DESC, 2"
        for wins, player_id in database.execute(ranking):
            print(wins, ascii(player_id))


if __name__ == "__main__":
    main(*sys.argv[1:])
