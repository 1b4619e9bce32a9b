import sqlite3
from contextlib import closing

import pytest

from tests.support.playing import (
    ended_hands,
    headers,
    play_round,
    someone,
    start,
    start_hands,
    verdict_on,
)
from tests.support.plugin import ROCK, throw
from tests.support.server import audit
from turnlog.client import CursorLost, InvalidRequest, NotFound, Unavailable
from turnlog.v1.match_service_pb2 import SubmitRequest


def items(responses):
    return [item for response in responses for item in response.items]


def test_the_feed_has_every_entry_once_in_commit_order_and_resumes_from_any_cursor(new_server):
    client = new_server().client()
    matches = [start_hands(client) for _ in range(3)]
    batch = [
        SubmitRequest(match_id=match_id, seat=seat, command=throw(ROCK))
        for _ in range(100)
        for match_id in matches
        for seat in (1, 2)
    ]
    client.submit_batch(batch)
    last = play_round(client, matches[0]).receipt

    feed = items(client.read_log())

    for match_id in matches:
        assert [i.header for i in feed if i.header.match_id == match_id] == headers(
            client, match_id
        )
    assert feed[-1].hash == last.hash
    for index in (0, 499, 500, len(feed) - 1):
        assert items(client.read_log(cursor=feed[index].cursor)) == feed[index + 1 :]


def test_following_the_feed_is_enough_to_say_whose_turn_it_is(client):
    feed = client.read_log(cursor=list(client.read_log())[-1].cursor, follow=True)
    assert next(feed).caught_up

    match_id = start_hands(client, player_ids=["ana", "bo"])
    client.submit(match_id=match_id, seat=1, command=throw(ROCK))

    own = (i for run in feed for i in run.items if i.header.match_id == match_id)
    item = next(i for i in own if i.header.seq == 5)
    assert [item.player_ids[decision.seat - 1] for decision in item.header.awaited] == ["bo"]
    assert item.game == "hands"


def test_the_feed_can_be_narrowed_to_results_and_shows_rulings(client):
    cursor = list(client.read_log())[-1].cursor
    match_id = ended_hands(client)
    client.record_ruling(match_id=match_id, ranks=[2, 1], reason="Seat 1 had help.")

    feed = items(client.read_log(cursor=cursor, results_only=True))

    own = [(i.header.seq, i.header.result.winners) for i in feed if i.header.match_id == match_id]
    assert own == [(6, [1]), (7, [2])]


def test_the_feed_filters_by_game_and_labels_and_its_cursor_passes_what_it_skips(client):
    cursor, cup = list(client.read_log())[-1].cursor, someone()
    final = ended_hands(client, labels={"cup": cup, "round": "final"})
    first = ended_hands(client, labels={"cup": cup, "round": ""})
    monza, other = start(client, "monza", labels={"cup": cup}), start_hands(client)

    def fed(**filters):
        return {item.header.match_id for item in items(client.read_log(cursor=cursor, **filters))}

    assert fed() == {final, first, monza, other}
    assert fed(game="hands") == {final, first, other}
    assert fed(labels={"cup": cup}) == {final, first, monza}
    assert fed(labels={"cup": cup}, game="monza") == {monza}
    assert fed(labels={"cup": cup, "round": "final"}) == {final}
    assert fed(labels={"round": ""}) == {first}
    end = list(client.read_log(cursor=cursor, game="monopoly"))[-1].cursor
    assert items(client.read_log(cursor=end)) == []
    with pytest.raises(NotFound, match="no game called"):
        fed(game="chess")
    with pytest.raises(InvalidRequest, match="labels"):
        fed(labels={"a=b": "c"})


def test_labels_public_events_and_final_seats_come_only_when_asked_for(server, client):
    cursor, labels = list(client.read_log())[-1].cursor, {"cup": "a=b"}
    match_id = start_hands(client, player_ids=["ana", "bo"], labels=labels)
    client.submit(match_id=match_id, seat=1, command=throw(ROCK))
    spectator = server.client_as("spectator", match_id=match_id)
    public = [entry.events for entry in spectator.list_entries(match_id=match_id).entries]
    client.submit(match_id=match_id, seat=2, command={"resign": {}})

    plain = items(client.read_log(cursor=cursor))
    full = items(
        client.read_log(cursor=cursor, with_labels=True, with_events=True, with_seats=True)
    )

    assert not any(item.labels or item.events or item.seats for item in plain)
    assert [item.labels for item in full] == [labels] * 6
    assert [item.events for item in full[:5]] == public
    assert len(public[4]) == 1
    assert public[4] != client.list_entries(match_id=match_id).entries[4].events
    assert [[(seat.player_id, seat.resigned) for seat in item.seats] for item in full[4:]] == [
        [],
        [("ana", False), ("bo", True)],
    ]


def test_only_lasting_labels_outlast_erasure_in_a_match_its_rematch_and_its_fork(new_server):
    server = new_server()
    client, lasting = server.client(), {"cup": "spring"}
    named = {"labels": lasting | {"host": "annabel"}, "lasting_labels": ["cup", "cup"]}
    players = ["annabel", "bo"]
    old = ended_hands(client, player_ids=players, request_id="1", **named)
    start_hands(client, target=1, player_ids=players, request_id="1", **named)
    rematch = client.rematch(match_id=old).match.match_id
    fork = client.fork_match(
        match_id=old, seq=4, keep_order=True, player_ids=players, **named
    ).match.match_id
    unmarked = start_hands(client, player_ids=players, labels=lasting)
    client.abort_match(match_id=rematch, note="cup=spring")

    client.forget_player(player_id="annabel")

    listed = client.list_matches(labels=lasting).matches
    marked = dict.fromkeys([old, rematch, fork], lasting)
    assert {match.match_id: dict(match.labels) for match in listed} == marked
    assert not any(match.note for match in listed)
    assert {i.header.match_id for i in items(client.read_log(labels=lasting))} == set(marked)
    assert not client.get_match(match_id=unmarked).match.labels
    assert b"annabel" not in server.stored_bytes()
    assert verdict_on(server, old).valid
    assert audit(*server.store_flags()).returncode == 0
    with pytest.raises(InvalidRequest, match="lasting_labels: 'round' is not a key"):
        start_hands(client, labels=lasting, lasting_labels=["round"])


@pytest.mark.sqlite_only
def test_a_filter_skips_no_match_that_the_listing_lacks(new_server):
    server = new_server()
    client = server.client(retry_for=0)
    ended_hands(client)
    assert len(items(client.read_log(game="hands"))) == 6

    with closing(sqlite3.connect(server.data / "turnlog.db")) as database, database:
        database.execute("DELETE FROM listing")

    assert len(items(client.read_log())) == 6
    with pytest.raises(Unavailable, match="listing is behind"):
        list(client.read_log(game="hands"))


def test_a_cursor_from_another_history_is_refused(client, new_server):
    other = new_server().client()
    start_hands(other)
    start_hands(client)

    with pytest.raises(CursorLost):
        list(client.read_log(cursor=list(other.read_log())[-1].cursor))
    with pytest.raises(InvalidRequest, match="cursor"):
        list(client.read_log(cursor="nonsense"))
