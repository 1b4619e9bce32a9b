"""Equal nodes on one PostgreSQL."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice

import psycopg
import pytest

from tests.support.playing import (
    clock,
    eventually,
    headers,
    play_round,
    start_hands,
    until_over,
    verdict_on,
)
from tests.support.plugin import PAPER, ROCK, throw
from tests.support.postgres import APPEND_ONE, PASSWORD, run_sql
from tests.support.proxy import ANSWER, REQUEST, Proxy
from tests.support.server import audit
from turnlog.audit.transparency import merkle
from turnlog.client import RequestIdReused, RuleRefused, Unauthenticated, Unavailable
from turnlog.v1 import log_pb2 as log

pytestmark = pytest.mark.postgres_only

BOTS = {1: log.BOT_RANDOM, 2: log.BOT_RANDOM}


@pytest.fixture
def nodes(new_node):
    """Two nodes that started together on an empty database."""
    pair = [new_node(started=False) for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(lambda node: node.start(), pair))


def updates(watch):
    return (message.receipt for message in watch if message.HasField("update"))


def test_p1_and_p2_a_retry_at_another_node_gets_the_answer_of_one_that_died(nodes):
    here, there = (node.client() for node in nodes)
    create = {"game": "hands", "player_ids": ["a", "b"], "start": True, "request_id": "new"}
    created = here.create_match(**create)
    match_id = created.match.match_id
    there.get_view(match_id=match_id)
    move = {"match_id": match_id, "seat": 1, "command": throw(ROCK), "request_id": "move"}
    first = here.submit(**move)
    nodes[0].kill()

    assert there.submit(**move) == first
    assert there.create_match(**create) == created
    with pytest.raises(RequestIdReused):
        there.submit(**move | {"command": throw(PAPER)})
    assert len(headers(there, match_id)) == 5


def test_p2_a_request_sent_to_both_nodes_at_once_is_applied_once(nodes):
    def play(node):
        client, receipts = node.client(), []
        for number in range(15):
            match_id = start_hands(client, 1, player_ids=["a", "b"], request_id=f"new {number}")
            for seat in (1, 2):
                move = {"seat": seat, "command": throw(ROCK), "request_id": "move"}
                receipts.append(client.submit(match_id=match_id, **move).receipt)
        return receipts

    with ThreadPoolExecutor(2) as pool:
        here, there = pool.map(play, nodes)

    assert here == there
    assert [receipt.seq for receipt in here] == [5, 6] * 15
    client = nodes[0].client()
    assert all(verdict_on(nodes[0], receipt.match_id, client).valid for receipt in here[::2])


def test_p3_racing_nodes_make_one_order(nodes):
    match_id = start_hands(nodes[0].client(), target=10**6)

    def race(number):
        client, seqs = nodes[number % 2].client(), []
        for turn in range(40):
            try:
                move = {"seat": (number // 2 + turn) % 2 + 1, "command": throw(ROCK)}
                seqs.append(client.submit(match_id=match_id, **move).receipt.seq)
            except RuleRefused:
                continue
        return seqs

    with ThreadPoolExecutor(6) as pool:
        accepted = list(pool.map(race, range(6)))

    assert any(accepted[::2])
    assert any(accepted[1::2])
    last = len(headers(nodes[1].client(), match_id))
    assert sorted(seq for seqs in accepted for seq in seqs) == list(range(5, last + 1))
    assert verdict_on(nodes[1], match_id, referee=True).valid


def test_p3_no_node_refuses_or_answers_from_a_stale_copy(nodes):
    here, there = (node.client() for node in nodes)
    match_id = start_hands(here)

    for _ in range(20):
        here.submit(match_id=match_id, seat=1, command=throw(ROCK))
        there.submit(match_id=match_id, seat=2, command=throw(ROCK))
    for _ in range(5):
        receipt = play_round(there, match_id).receipt
        assert here.get_view(match_id=match_id).receipt == receipt


def test_watchers_and_feeds_see_the_other_nodes_commits(nodes):
    here, there = (node.client() for node in nodes)
    match_id = start_hands(here)
    watch = there.watch(match_id=match_id)
    feed = there.read_log(cursor=list(there.read_log())[-1].cursor, follow=True)
    next(watch), next(feed)
    seen, fed = updates(watch), (item.hash for page in feed for item in page.items)

    for seat in (1, 2, 1):
        receipt = here.submit(match_id=match_id, seat=seat, command=throw(ROCK)).receipt
        assert (next(seen), next(fed)) == (receipt, receipt.hash)


def test_clocks_bots_projections_and_the_tree_carry_on_when_their_node_dies(nodes):
    here, there = (node.client() for node in nodes)
    before = here.get_checkpoint().checkpoint
    of_bots = start_hands(here, target=100, player_ids=[], bots=BOTS)
    timed = [start_hands(here, target=1, clock=clock(seconds=1.5)) for _ in range(5)]
    nodes[0].kill()

    for match_id in (of_bots, *timed):
        assert until_over(there, match_id).winners
    assert len(there.list_matches(status=log.MATCH_STATUS_ENDED).matches) == 6
    for match_id in timed:
        played = [h.actor.kind for h in headers(there, match_id) if h.HasField("played")]
        assert played == [log.ACTOR_KIND_CLOCK] * 2
    grown = there.get_consistency_proof(old_size=before.size)
    now = grown.checkpoint
    assert now.origin == before.origin
    assert now.size == sum(len(page.items) for page in there.read_log())
    assert merkle.is_consistent(before.size, before.root, now.size, now.root, grown.hashes)
    assert audit(*nodes[1].store_flags()).stdout.startswith("OK")


def test_a_node_that_only_watches_does_not_race_the_owner_for_bot_moves(new_node):
    nodes = [new_node("--metrics-listen=127.0.0.1:0") for _ in range(2)]
    here, there = (node.client() for node in nodes)
    match_id = start_hands(here, target=150, player_ids=[], bots=BOTS)

    until_over(there, match_id)

    races = sum(node.metrics()["turnlog_commit_conflicts_total"] for node in nodes)
    assert races < len(headers(here, match_id)) / 20


def test_p12_a_commit_waits_for_no_other_nodes_commit_and_for_no_sequencer(nodes):
    here, there = (node.client(retry_for=0) for node in nodes)
    match_id = start_hands(here)
    watches = [client.watch(match_id=match_id) for client in (here, there)]
    cursor = list(there.read_log())[-1].cursor
    for watch in watches:
        next(watch)

    with psycopg.connect(nodes[0].database) as stuck:
        stuck.execute("SELECT pg_advisory_xact_lock(1414877774, 2)")  # As a sequencer does.
        stuck.execute(APPEND_ONE, ["{slow}"])
        receipt = here.submit(match_id=match_id, seat=1, command=throw(ROCK)).receipt
        assert [next(updates(watch)) for watch in watches] == [receipt] * 2
        stuck.rollback()

    fed = [item.hash for page in there.read_log(cursor=cursor) for item in page.items]
    assert fed == [receipt.hash]


def test_a_paused_node_holds_nobody_up_and_catches_up_when_it_wakes(nodes):
    here, there = (node.client() for node in nodes)
    match_id = start_hands(here)
    start_hands(here, target=10**6, player_ids=[], bots=BOTS)
    watch = here.watch(match_id=match_id)
    next(watch)

    nodes[0].process.send_signal(signal.SIGSTOP)
    last = play_round(there, match_id).receipt
    assert len(there.list_matches().matches) == 2
    nodes[0].process.send_signal(signal.SIGCONT)

    assert list(islice(updates(watch), 2))[-1] == last


def test_the_listing_can_be_rebuilt_under_running_nodes(nodes, turnlog):
    here, there = (node.client() for node in nodes)
    quiet = start_hands(here)
    before = there.list_matches().matches
    busy = start_hands(here, target=200, player_ids=[], bots=BOTS)

    assert turnlog("rebuild", *nodes[0].store_flags()).code == 0

    result = until_over(there, busy)
    listed = {match.match_id: match for match in there.list_matches().matches}
    assert ([listed[quiet]], listed[busy].result) == (before, result)


def test_a_revocation_reaches_every_node_and_no_log_shows_the_password(nodes):
    issued = nodes[0].client().create_token(role="ROLE_SERVICE", subject="web")
    holder = nodes[1].client(issued.token)
    holder.list_games()

    nodes[0].client().revoke_token(token_id=issued.token_id)

    with pytest.raises(Unauthenticated, match="revoked"):
        eventually(lambda: not holder.list_games())
    assert PASSWORD not in nodes[0].log_text()
    assert "postgresql://127.0.0.1" in nodes[0].logs()[0]["database"]


@pytest.mark.parametrize(("losing", "stored"), [(REQUEST, 4), (ANSWER, 5)])
def test_a_commit_that_is_cut_is_unavailable_and_its_retry_counts_once(
    new_server, cluster, losing, stored
):
    name = cluster.new_database().rpartition("/")[2]
    with closing(Proxy(cluster.port)) as proxy:
        client = new_server(database=cluster.url(name, proxy.port)).client(retry_for=0)
        match_id = start_hands(client)
        move = {"match_id": match_id, "seat": 1, "command": throw(ROCK), "request_id": "move"}

        proxy.cut_next_commit(losing)
        with pytest.raises(Unavailable):
            client.submit(**move)

        assert run_sql(cluster.url(name), "SELECT count(*) FROM entries") == [(stored,)]
        assert client.submit(**move).receipt.seq == 5
        assert len(headers(client, match_id)) == 5


def test_the_keys_folder_is_only_read_and_a_rotation_reaches_nodes_through_it(
    new_node, turnlog, tmp_path
):
    keys = tmp_path / "keys"
    before = {path: path.stat().st_mtime_ns for path in [keys, *keys.iterdir()]}
    node = new_node()
    assert {path: path.stat().st_mtime_ns for path in before} == before
    assert not (node.data / "signing.key").exists()
    assert turnlog("keygen", keys).code == 2
    match_id = start_hands(node.client())

    assert turnlog("rotate-key", f"--keys={keys}", *node.store_flags()).code == 0
    old = node.client().get_receipt(match_id=match_id).receipt.signature.key_id
    node.crash_and_restart()

    new = node.client().get_receipt(match_id=match_id).receipt.signature.key_id
    assert list(node.keys()) == [old, new]
