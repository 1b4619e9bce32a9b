import time
from datetime import UTC, datetime

import pytest

from tests.support.playing import ended_hands, someone, start, start_hands, verdict_on
from tests.support.plugin import ROCK, throw
from turnlog.audit.records.reading import read_record
from turnlog.client import InvalidRequest
from turnlog.v1 import log_pb2 as log


def found(client, **filters):
    return [match.match_id for match in client.list_matches(**filters).matches]


def next_millisecond():
    time.sleep(0.003)
    now = datetime.now(UTC)
    time.sleep(0.003)
    return now


def test_each_filter_narrows_the_list(client):
    ana, cup = someone(), {"cup": someone()}
    ended = ended_hands(client, player_ids=[ana, "bo"], labels=cup | {"round": "1"})
    first_gap = next_millisecond()
    waiting = start(client, player_ids=[ana, "bo"], labels=cup | {"round": "2"})
    next_millisecond()
    others_turn = start(client, player_ids=["bo", ana], labels=cup)
    second_gap = next_millisecond()
    lobby = client.create_match(game="hands", player_ids=["bo"], labels=cup).match.match_id

    assert found(client, labels=cup) == [lobby, others_turn, waiting, ended]
    assert found(client, labels=cup | {"round": "2"}) == [waiting]
    assert found(client, labels=cup, game="hands") == [lobby, ended]
    assert found(client, labels=cup, status=log.MATCH_STATUS_ENDED) == [ended]
    assert found(client, labels=cup, open_seats=True) == [lobby]
    assert found(client, player_id=ana) == [others_turn, waiting, ended]
    assert found(client, player_id=ana, labels={"round": "1"}) == [ended]
    assert found(client, player_id=ana, waiting_for_player=True) == [waiting]
    between = {"created_after": first_gap, "created_before": second_gap}
    assert found(client, labels=cup, **between) == [others_turn, waiting]
    client.abort_match(match_id=waiting)
    assert found(client, player_id=ana, updated_after=second_gap) == [waiting]
    assert found(client, player_id=ana, waiting_for_player=True) == []


def test_a_listed_match_is_what_get_match_gives_but_for_its_terms(client):
    ana = someone()
    match_id = ended_hands(client, player_ids=[ana, "bo"], labels={"a": "b=c"})
    client.record_ruling(match_id=match_id, ranks=[2, 1], reason="Seat 1 had help.")
    whole = client.get_match(match_id=match_id).match
    whole.ClearField("terms")

    [listed] = client.list_matches(player_id=ana).matches

    assert listed == whole
    assert (listed.result.winners, listed.note, listed.labels) == (
        [2],
        "Seat 1 had help.",
        {"a": "b=c"},
    )


def test_a_player_who_left_the_lobby_is_no_longer_listed_but_one_who_played_is(client):
    ana = someone()
    lobby = client.create_match(game="hands", player_ids=[ana]).match.match_id
    played = start_hands(client, player_ids=[ana, "bo"])
    for match_id in (lobby, played):
        client.leave_match(match_id=match_id, seat=1, during_play=True)

    assert found(client, player_id=ana) == [played]


def test_paging_is_stable_while_matches_are_created_and_change(client):
    labels, paged, token = {"page": someone()}, [], ""
    matches = {start_hands(client, labels=labels) for _ in range(25)}
    while token or not paged:
        page = client.list_matches(labels=labels, page_size=4, page_token=token)
        paged += [match.match_id for match in page.matches]
        token = page.next_page_token
        next_millisecond()
        start_hands(client, labels=labels)
        client.submit(match_id=paged[-1], seat=1, command=throw(ROCK))

    assert sorted(paged) == sorted(matches)


def test_a_page_token_is_only_for_its_own_filters(client):
    start(client), start(client)
    token = client.list_matches(page_size=1).next_page_token

    with pytest.raises(InvalidRequest, match="other filters"):
        client.list_matches(page_token=token, game="hands")


def test_player_ids_are_matched_as_plain_text(client):
    odd = f"%_' OR 1=1; -- {someone()} \u202e"
    match_id = start(client, player_ids=[odd, "bo"])

    assert found(client, player_id=odd) == [match_id]
    assert found(client, player_id="%") == []


def test_the_listing_can_be_rebuilt(new_server, turnlog):
    server = new_server()
    client = server.client()
    ended_hands(client, labels={"a": "b"}), start(client), client.create_match(game="hands")
    before = client.list_matches()
    server.stop()

    assert turnlog("rebuild", *server.store_flags()).code == 0

    assert server.start().client().list_matches() == before


def test_a_forgotten_player_is_gone_from_everywhere_and_the_matches_still_verify(new_server):
    server = new_server()
    client = server.client()
    name = "zyxwv"
    create = {"game": "hands", "player_ids": [f"{name}-id", "bo"], "request_id": "lobby"}
    lobby = client.create_match(**create).match.match_id
    ended = ended_hands(client, player_ids=["bo", f"{name}-id"], labels={"who": f"{name}-label"})
    client.record_ruling(match_id=ended, void_match=True, reason=f"{name} asked")
    untouched = start(client, labels={"keep": "me"})

    assert client.forget_player(player_id=f"{name}-id").matches == 2

    everything = [
        client.list_matches(),
        client.get_match(match_id=ended),
        client.create_match(**create),
        list(client.read_log()),
        [read_record(client.export_record(match_id=m)).texts for m in (lobby, ended)],
        server.log_text(),
    ]
    assert name not in str(everything)
    assert name.encode() not in server.stored_bytes()
    assert found(client, player_id="bo") == [ended, lobby]
    assert found(client, labels={"keep": "me"}) == [untouched]
    assert verdict_on(server, ended).valid
    assert client.forget_player(player_id=f"{name}-id").matches == 0
