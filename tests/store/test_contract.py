"""What both databases must do alike."""

from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from hashlib import sha256
from types import SimpleNamespace

import pytest
from eventsourcing.persistence import IntegrityError

from tests.support.plugin import GAMES
from turnlog.audit.transparency import merkle
from turnlog.match.aggregate import Match
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import DAY, timestamp
from turnlog.simulation import simulate
from turnlog.store.database import Overtaken
from turnlog.store.log import SNAPSHOT_EVERY
from turnlog.store.namespaces import match_id_in
from turnlog.store.projections.search import Place, Search, find, leads_of, search_query
from turnlog.store.refusals import KEPT_PER_SEAT
from turnlog.store.rows import Accepted, Append, Logged, StoredEntry
from turnlog.v1.audit_service_pb2 import RefusedCommand
from turnlog.v1.log_pb2 import BOT_RANDOM, MATCH_STATUS_RUNNING

COLUMNS = "originator_id, originator_version, topic, state, hash, previous_hash"
OPENINGS = {}


@cache
def played(seed):
    entries = simulate(GAMES["machi_koro"], [BOT_RANDOM] * 3, seed)
    OPENINGS[entries[0].originator_id] = entries[0]
    return entries


def append_of(entries, *requests):
    first = entries[0]
    accepted = [Accepted(key, first.seq, b"content", False) for key in requests]
    match = Match.at(MatchState.opening(GAMES, OPENINGS[first.originator_id]), b"seed")
    match.pending_events.extend(entries)
    return Append(match, accepted)


def stored(store):
    store.database.sequence()
    return [logged.entry.hash for logged in store.log.read(0, 5000)]


def hashes(*runs):
    return [entry.hash for run in runs for entry in run]


def test_entries_come_back_byte_for_byte_in_commit_order(store):
    one, other = played("one"), played("other")
    for run in (one[:3], other[:2], one[3:5]):
        assert store.log.save_group([append_of(run)]) == set()

    assert stored(store) == hashes(one[:3], other[:2], one[3:5])
    assert [e.to_message() for e in store.log.entries(one[0].originator_id, 1, 3)] == [
        e.to_message() for e in one[1:4]
    ]


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE entries SET topic = 'other' WHERE originator_version = 2",
        "DELETE FROM entries WHERE originator_version = 3",
        "DELETE FROM entries",
    ],
)
@pytest.mark.not_on_citus
def test_an_entry_cannot_be_changed_or_deleted(store, sql):
    store.log.save_group([append_of(played("one")[:3])])

    with pytest.raises(IntegrityError, match="entries cannot be"):
        store.database.change(sql)

    assert stored(store) == hashes(played("one")[:3])


@pytest.mark.not_on_citus
def test_an_entry_cannot_be_replaced_by_the_databases_own_shortcuts(store, database_kind):
    store.log.save_group([append_of(played("one")[:3])])
    blanked = COLUMNS.replace("topic", "''")
    last = f"SELECT {blanked} FROM entries WHERE originator_version = 3"
    shortcuts = {
        "sqlite": [
            f"INSERT OR REPLACE INTO entries ({COLUMNS}) {last}",
            f"INSERT OR REPLACE INTO entries (rowid, {COLUMNS}) VALUES (2,'m',1,'','','',x'')",
        ],
        "postgres": [
            "TRUNCATE entries",
            f"INSERT INTO entries ({COLUMNS}) {last}"
            " ON CONFLICT (originator_id, originator_version) DO UPDATE SET topic = ''",
        ],
    }

    for sql in shortcuts[database_kind]:
        with pytest.raises(IntegrityError):
            store.database.change(sql)

    assert store.database.read("SELECT count(*) FROM entries WHERE topic != ''")[0][0] == 3


@pytest.mark.parametrize(
    ("seq", "after", "fits"),
    [(4, 3, True), (4, 2, False), (5, 3, False), (3, 2, False), (1, 0, False), (0, 0, False)],
)
def test_an_entry_must_follow_the_last_of_its_match(store, seq, after, fits):
    entries = played("one")[:3]
    store.log.save_group([append_of(entries)])
    row = entries[0].originator_id, seq, "", b"", b"new", [b"", *hashes(entries)][after]

    try:
        store.log.recorder.insert_events([StoredEntry(*row)])
    except IntegrityError:
        assert not fits
    else:
        assert fits


@pytest.mark.parametrize(
    ("seq", "follows", "fits"), [(2, b"1", True), (2, b"", False), (3, b"1", False)]
)
def test_entries_of_one_commit_must_follow_each_other(store, seq, follows, fits):
    run = [StoredEntry("m", 1, "", b"", b"1", b""), StoredEntry("m", seq, "", b"", b"2", follows)]

    with nullcontext() if fits else pytest.raises(IntegrityError):
        store.log.recorder.insert_events(run)

    assert store.database.read("SELECT count(*) FROM entries") == [(2 * fits,)]


@pytest.mark.not_on_citus
def test_an_entry_cannot_be_slipped_in_behind_a_follower(store, database_kind):
    store.log.save_group([append_of(played("one")[:3])])
    position = {"sqlite": "rowid", "postgres": "notification_id"}[database_kind]
    insert = f"INSERT INTO entries ({position}, {COLUMNS}) VALUES (?,?,?,?,?,?,?)"

    with pytest.raises(IntegrityError):
        store.database.change(insert, [0, "b", 1, "", b"", b"b", b""])


def test_conflicts_in_a_group_are_left_out_whole_and_the_rest_commits(store):
    behind, repeating, fine, new = (played(seed) for seed in ("one", "other", "third", "fourth"))
    store.log.save_group(
        [append_of(behind[:3]), append_of(repeating[:2], b"k"), append_of(fine[:2])]
    )
    before = stored(store)

    conflicts = store.log.save_group(
        [
            append_of(behind[2:5], b"lost"),
            append_of(fine[2:4], b"k"),
            append_of(repeating[2:3], b"k"),
            append_of(new[:1]),
        ]
    )

    assert conflicts == {behind[0].originator_id, repeating[0].originator_id}
    assert stored(store) == before + hashes(fine[2:4], new[:1])
    assert store.log.accepted(behind[0].originator_id, [b"lost"]) == {}
    assert store.log.accepted(fine[0].originator_id, [b"k"])[b"k"].seq == 3


def test_loading_from_a_snapshot_equals_folding_the_log(store):
    entries = played("one")
    match_id, folded = entries[0].originator_id, [MatchState.opening(GAMES, entries[0])]
    for entry in entries[1:]:
        folded.append(folded[-1].after(entry))
    store.log.save_group([append_of(entries)])
    store.log.load(match_id)
    store.log.save_snapshots()

    saved = store.database.read("SELECT count(*) FROM snapshots")[0][0]
    assert saved == len(entries) // SNAPSHOT_EVERY > 1
    for expected in folded[SNAPSHOT_EVERY - 2 :: 3]:
        loaded = store.log.load(match_id, expected.seq).head
        assert (loaded.entry.hash, loaded.state) == (expected.entry.hash, expected.state)
        assert (loaded.seats, loaded.resigned) == (expected.seats, expected.resigned)


def test_a_projection_moves_only_from_where_it_is(store):
    store.log.save_group([append_of(played("one")[:4])])
    store.database.sequence()
    batch = store.log.read(0, 4)
    store.apply([store.tree], 0, batch[:2])

    for stale in (0, batch[0].position):
        with pytest.raises(Overtaken):
            store.apply([store.tree], stale, batch[2:])
    assert store.tree.size() == 2
    store.project_all()
    assert store.projected() == batch[-1].position
    assert list(store.tree.leaves(4)) == hashes(played("one")[:4])


def test_the_tree_agrees_with_a_plain_frontier_past_its_third_level_of_tiles(store):
    leaves = [sha256(str(n).encode()).digest() for n in range(66_100)]
    frontier, roots, position = merkle.Frontier(), {}, 0
    for size in (1, 255, 256, 257, 30_000, 65_535, 65_536, 65_537, 66_100):
        # Positions have gaps, and leaf indexes have none.
        batch = [
            Logged(3 * n + 1, SimpleNamespace(hash=leaves[n])) for n in range(frontier.size, size)
        ]
        store.apply([store.tree], position, batch)
        for logged in batch:
            frontier.append(logged.entry.hash)
        position, roots[size] = batch[-1].position, frontier.root
        assert store.tree.size() == size

    assert {size: store.tree.root(size) for size in roots} == roots
    for size, root in roots.items():
        assert store.tree.leaf_index(3 * size - 2, leaves[size - 1]) == size - 1
        path = store.tree.hashes(merkle.inclusion_spans(size - 1, 66_100))
        assert merkle.is_included(leaves[size - 1], size - 1, 66_100, path, frontier.root)
        proof = store.tree.hashes(merkle.consistency_spans(size, 66_100))
        assert merkle.is_consistent(size, root, 66_100, frontier.root, proof)


def test_refusals_are_kept_until_ninety_days_after_the_end(store, monkeypatch):
    monkeypatch.setattr("turnlog.store.refusals.EXPIRY_STEP", 2)
    matches = {"running": (2, 0), "ended long ago": (4, 999), "ended lately": (5, 1000)}
    fill_listing(store, list(matches))
    for match_id, row in matches.items():
        sql = "UPDATE listing SET status = ?, update_time = ? WHERE match_id = ?"
        store.database.change(sql, [*row, match_id])
        store.refusals.add([(match_id, RefusedCommand(seat=1, time=timestamp(0)))] * 3)

    store.refusals.expire(1000 + 90 * DAY)

    assert [len(store.refusals.of(match_id, 0, 10)) for match_id in matches] == [3, 0, 3]


def test_one_seats_flood_of_refusals_pushes_out_only_its_own(store):
    seats = [2] + [1] * (KEPT_PER_SEAT + 5)
    store.refusals.add([("m", RefusedCommand(seat=s, after_seq=n)) for n, s in enumerate(seats)])

    kept = store.refusals.of("m", 0, 1000).values()

    assert [refusal.after_seq for refusal in kept] == [0, *range(6, len(seats))]


def test_only_a_silence_past_the_tolerance_is_an_outage(store):
    store.uptime.prepare()
    for now in (1000, 4000, 3500, 7000, 10_001, 10_002):
        store.uptime.check_in(now, 3000)

    assert store.uptime.outages(0) == [(7000, 10_001)]


def fill_listing(store, ids):
    rows = [
        (id_, n // 9, n, f"game{n % 20}", 2 if n % 50 else 1, int(n % 50 == 0), 0, ",2,", ",", b"")
        for n, id_ in enumerate(ids)
    ]
    texts = [
        (id_, seq, b"salt", kind, f"{kind}{n % 40}", n // 9)
        for n, id_ in enumerate(ids)
        for seq, kind in ((1, "label"), (2, "player_id"))
    ]
    with store.database.write() as transaction:
        columns = "match_id, create_time, update_time, game, status, open_seats, bots_only"
        transaction.insert("listing", f"{columns}, seated, awaited, summary", rows)
        transaction.insert("texts", "match_id, seq, salt, kind, value, create_time", texts)
        transaction.execute("UPDATE listing SET namespace = 'tag' WHERE match_id LIKE ?", ["%0"])


@pytest.mark.not_on_citus
def test_every_search_walks_an_index_in_listing_order(store, database_kind):
    fill_listing(store, [f"match-{n}" for n in range(8000)])
    if database_kind == "postgres":
        store.database.change("ANALYZE listing, texts")
    explain = "EXPLAIN" if database_kind == "postgres" else "EXPLAIN QUERY PLAN"

    for search, index in (
        (Search(), "listing_by_time"),
        (Search(created_after=10, created_before=700), "listing_by_time"),
        (Search(game="game3"), "listing_by_game"),
        (Search(status=1), "listing_by_status"),
        (Search(namespace=""), "listing_by_time"),
        (Search(namespace="", game="game3"), "listing_by_game"),
        (Search(namespace="tag"), "listing_by_namespace"),
        (Search(namespace="tag", status=1), "listing_by_namespace_status"),
        (Search(namespace="tag", player_id="player_id7"), "texts_by_namespace"),
        (Search(namespace="", labels=["label7"]), "texts_by_namespace"),
        (Search(namespace="", status=1), "listing_by_namespace_status"),
        (Search(open_seats=True), "listing_open"),
        (Search(player_id="player_id7"), "texts_by_value"),
        (Search(player_id="player_id7", status=MATCH_STATUS_RUNNING), "texts_by_value"),
        (Search(labels=["label7"]), "texts_by_value"),
    ):
        for after in (None, Place(800, "match-7200")):
            sql, parameters = search_query(search, leads_of(search)[0], after, None, 10)
            plan = "\n".join(row[-1] for row in store.database.walk(f"{explain} {sql}", parameters))
            assert index in plan, (search, plan)
            assert not any(step in plan for step in ("TEMP B-TREE", "Sort", "Seq Scan")), plan


@pytest.mark.parametrize("status", [0, 1, 2])
def test_a_search_by_several_indexes_finds_each_match_once(store, status, monkeypatch):
    monkeypatch.setattr("turnlog.store.projections.search.FIRST_STRETCH", 1)
    ids = [f"match-{n:04}" for n in range(2000)]
    fill_listing(store, ids)
    rows = [(id_, n // 9, "", 0, 0, 0, 0, "", "", id_.encode()) for n, id_ in enumerate(ids)]
    columns = "create_time, game, update_time, status, open_seats, bots_only, seated, awaited"
    with store.database.write() as transaction:
        transaction.upsert("listing", "match_id", f"{columns}, summary", rows, only="summary")
        transaction.execute("UPDATE listing SET namespace = ''")
    wanted = Search("", status=status, player_id="player_id10", labels=["label10"])
    right = [ids[n].encode() for n in range(1970, 0, -40) if status in (0, 2 if n % 50 else 1)]

    for limit in (3, 1000):
        assert [row[2] for row in find(store.database, wanted, None, limit)] == right[:limit]
    assert not find(store.database, replace(wanted, labels=["label10", "label11"]), None, 9)
    assert not find(store.database, replace(wanted, namespace="other"), None, 9)


@pytest.mark.sqlite_only
def test_a_search_does_not_walk_through_what_it_leaves_out(store):
    ids = [match_id_in("a" * 12, n.to_bytes(16, "little")) for n in range(20_000)]
    fill_listing(store, ids)
    store.database.change("UPDATE listing SET namespace = ?, status = 3", ["a" * 12])
    store.database.change("UPDATE listing SET status = 2 WHERE match_id = ?", [ids[0]])
    store.database.change("UPDATE texts SET value = 'common'")
    thousands_of_steps = []
    store.database.read("SELECT 1")
    store.database._idle_readers[-1].set_progress_handler(
        lambda: thousands_of_steps.append(1), 1000
    )

    for tag, status, found in (("a" * 12, 2, 1), ("b" * 12, 3, 0), ("b" * 12, 0, 0), ("", 0, 0)):
        for text in ({"labels": ["common"]}, {"player_id": "common"}):
            assert len(find(store.database, Search(tag, status=status, **text), None, 50)) == found

    assert len(thousands_of_steps) < 20
