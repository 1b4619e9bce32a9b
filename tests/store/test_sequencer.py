"""Commits get their positions afterwards, from whichever node asks first."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.support.postgres import APPEND_ONE, run_sql
from turnlog.store.backends.postgres import Postgres
from turnlog.store.rows import StoredEntry, rows_to_append


@pytest.fixture
def url(cluster):
    return cluster.new_database()


@pytest.fixture
def database(url):
    yield (opened := Postgres(url))
    opened.close()


def append(database, match_id, seq):
    previous_hash = str(seq - 1).encode() * (seq > 1)
    entry = StoredEntry(match_id, seq, "", b"", str(seq).encode(), previous_hash)
    database.append(rows_to_append([entry]))


def order(database, after=0):
    rows = database.in_order("originator_id, originator_version", after, 10**9, 10**6)
    return [tuple(row) for row in rows]


def test_a_slow_commit_holds_up_no_other_and_is_not_missed(database, url):
    with psycopg.connect(url) as slow:
        slow.execute(APPEND_ONE, ["{slow}"])
        append(database, "quick", 1)
        database.sequence()
        assert order(database) == [("quick", 1, 1)]

    database.sequence()

    assert order(database, after=1) == [("slow", 1, 2)]


def test_a_commit_waits_in_the_queue_until_its_entries_can_be_seen(database, url):
    """Citus can show a commit on its coordinator before it does on a worker."""
    append(database, "early", 1)
    run_sql(url, "INSERT INTO queue (match_ids, seqs) VALUES ('{unseen}', '{1}')")
    append(database, "late", 1)

    assert run_sql(url, "SELECT sequence_entries()") == [(False,)]
    assert order(database) == [("early", 1, 1)]

    append(database, "unseen", 1)
    run_sql(url, "DELETE FROM queue WHERE number = (SELECT max(number) FROM queue)")
    database.sequence()
    assert order(database, after=1) == [("unseen", 1, 2), ("late", 1, 3)]


def test_racing_sequencers_give_one_order_that_a_reader_never_sees_change(database):
    def play(match_id):
        for seq in range(1, 41):
            append(database, match_id, seq)
            database.sequence()

    seen = []
    with ThreadPoolExecutor(6) as pool:
        players = [pool.submit(play, f"m{number}") for number in range(6)]
        while not all(player.done() for player in players):
            seen += order(database, len(seen))
    seen += order(database, len(seen))

    assert [player.result() for player in players] == [None] * 6
    assert [position for _, _, position in seen] == list(range(1, 241))
    for number in range(6):
        assert [seq for id_, seq, _ in seen if id_ == f"m{number}"] == list(range(1, 41))
