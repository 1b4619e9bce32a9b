"""What players do besides moving, against a real server."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial

import pytest

from tests.support.playing import (
    clock,
    ended_hands,
    eventually,
    play,
    someone,
    start,
    start_hands,
    until_over,
    verdict_on,
)
from tests.support.plugin import GAMES, PAPER, ROCK, first_to, throw
from turnlog.audit.records.reading import read_record
from turnlog.audit.records.replay import frames
from turnlog.client import Forbidden, InvalidRequest, RuleRefused, Unauthenticated
from turnlog.registry import installed_games
from turnlog.v1 import log_pb2 as log
from turnlog.v1.envelope_pb2 import Options
from turnlog.viewer.data import page_data

TIE, CALL_OFF, TAKE_BACK = ALL = (1, 2, 3)
SHIPPED = [game.id for game in installed_games()]


def rule_of(call, **request):
    with pytest.raises(RuleRefused) as refusal:
        call(**request)
    return refusal.value.rule


def agree(client, match_id, seat, kind):
    made = client.propose(match_id=match_id, seat=seat, kind=kind)
    while made.proposal.awaited_seats:
        other, number = made.proposal.awaited_seats[0], made.proposal.proposal_id
        made = client.answer_proposal(
            match_id=match_id, seat=other, proposal_id=number, accept=True
        )
    return made


def guest_in(server, client, match_id, seat):
    invited = server.client(client.create_invitation(match_id=match_id, seat=seat).token)
    return server.client(invited.join_match(match_id=match_id, entropy=bytes([seat])).seat_token)


@pytest.mark.parametrize("game", SHIPPED)
def test_those_who_came_start_take_a_move_back_tie_and_play_again(server, client, game):
    options = Options(**{game: {"first_seat": 4}})
    terms = {"options": options, "host_seat": 4, "allowed_proposals": ALL}
    match_id = client.create_match(game=game, seats=4, **terms).match.match_id
    guest, host = (guest_in(server, client, match_id, seat) for seat in (2, 4))
    watch = guest.watch(match_id=match_id, with_views=True)
    assert next(watch).view.seat == 2
    assert host.get_view(match_id=match_id).view.may_start
    assert rule_of(guest.start_match, match_id=match_id, drop_open_seats=True) == "GEN-25"

    host.start_match(match_id=match_id, drop_open_seats=True)

    assert next(m.update.view.seat for m in watch if m.HasField("update")) == 1
    assert (guest.get_caller().seat, host.get_caller().seat) == (1, 2)
    with pytest.raises(Forbidden):
        guest.get_view(match_id=match_id, seat=2)
    assert rule_of(host.propose, match_id=match_id, kind=TAKE_BACK) == "GEN-29"
    for _ in range(200):
        seat = client.get_match(match_id=match_id).match.awaited[0].seat
        player = (guest, host)[seat - 1]
        before = player.get_view(match_id=match_id).view
        player.submit(match_id=match_id, command=before.legal_commands[0])
        if before.seq in player.get_view(match_id=match_id).view.take_back_seqs:
            break
    seq = agree(client, match_id, seat, TAKE_BACK).receipt.seq
    after = player.get_view(match_id=match_id).view
    assert after.state == before.state
    assert {decision.decision_id for decision in after.awaited} == {seq}
    *_, last = frames(read_record(player.export_record(match_id=match_id)), GAMES, seat)
    assert last.position.state == getattr(before.state, game)
    play(client, match_id, moves=3)

    result = agree(client, match_id, 1, TIE).match.result
    assert (result.ranks, result.winners) == ([1, 1], [])
    assert player.get_view(match_id=match_id, seq=seq).view.state == before.state
    verdict = verdict_on(server, match_id)
    assert (verdict.valid, verdict.contributors) == (True, [1, 2])
    page = page_data(read_record(client.export_record(match_id=match_id)), GAMES, verdict)
    assert len(page["entries"]) == verdict.seq
    old, new = client.get_match(match_id=match_id).match, client.rematch(match_id=match_id).match
    assert [s.player_id for s in new.seats] == [s.player_id for s in old.seats][::-1]
    assert (new.status, new.terms.host_seat) == (log.MATCH_STATUS_RUNNING, 1)
    assert rule_of(client.rematch, match_id=match_id) == "GEN-30"
    assert agree(client, new.match_id, 2, CALL_OFF).match.status == log.MATCH_STATUS_ABORTED
    assert verdict_on(server, new.match_id).valid


def test_a_take_back_outlasts_a_snapshot_and_a_crash_and_refills_no_clock(new_server):
    server = new_server()
    client = server.client()
    terms = {"clock": clock(600, bank=600, increment=60), "script": [6, 6]}
    match_id = start(client, "aeroplane_chess", allowed_proposals=ALL, **terms)
    play(client, match_id, moves=1)
    before = client.get_view(match_id=match_id, seat=1).view
    play(client, match_id, moves=1)
    for _ in range(32):
        client.pause_match(match_id=match_id)
        client.resume_match(match_id=match_id)
    server.crash_and_restart()

    agree(client, match_id, 1, TAKE_BACK)

    after = client.get_view(match_id=match_id, seat=1).view
    assert (after.state, after.clocks) == (before.state, before.clocks)
    left = after.awaited[0].deadline.ToDatetime() - after.time.ToDatetime()
    assert left < before.awaited[0].deadline.ToDatetime() - before.time.ToDatetime()
    assert verdict_on(server, match_id, referee=True).valid


def test_an_invitation_is_used_once_and_expires(server, client):
    match_id, name = client.create_match(game="machi_koro", seats=3).match.match_id, someone()
    client.update_seat(match_id=match_id, seat=3, reserve_for=name)
    invited = server.client(client.create_invitation(match_id=match_id, seat=3).token)
    brief = client.create_invitation(match_id=match_id, ttl=timedelta(seconds=1))

    first = invited.join_match(match_id=match_id, request_id="one")
    again = invited.join_match(match_id=match_id, request_id="one")

    assert (first.seat, again.seat, first.match.seats[2].player_id) == (3, 3, name)
    assert invited.get_caller().used
    server.client(again.seat_token).leave_match(match_id=match_id, only_in_lobby=True)
    assert rule_of(invited.join_match, match_id=match_id) == "GEN-24"
    time.sleep(max(0, brief.expire_time.seconds + 0.2 - time.time()))
    assert rule_of(server.client(brief.token).join_match, match_id=match_id) == "GEN-24"
    client.abort_match(match_id=match_id)
    assert rule_of(invited.get_view, match_id=match_id) == "GEN-24"


def test_a_player_who_timed_out_comes_back_and_one_who_left_needs_a_service(server, client):
    terms = {"clock": clock(3, max_timeouts=1), "substitute": log.BOT_STANDARD}
    match_id = start_hands(client, **terms)
    client.submit(match_id=match_id, seat=2, command=throw(ROCK))
    player = server.client_as("seat", match_id=match_id, seat=1)
    eventually(lambda: player.get_view(match_id=match_id).view.may_reclaim)
    client.pause_match(match_id=match_id, note="Wait for seat 1.")

    match = player.reclaim_seat(match_id=match_id).match

    assert (match.seats[0].bot, match.note) == (0, "Wait for seat 1.")
    assert next(player.watch(match_id=match_id)).note == "Wait for seat 1."
    assert [
        m.note
        for _, m in zip(
            range(match.seq), player.watch(match_id=match_id, after_seq=0), strict=False
        )
    ][-2] == match.note
    assert player.get_view(match_id=match_id).view.clocks[0].timeouts == 1
    player.leave_match(match_id=match_id, during_play=True)
    client.reclaim_seat(match_id=match_id, seat=1)
    with pytest.raises(Unauthenticated):
        player.get_view(match_id=match_id)
    server.client_as("seat", match_id=match_id, seat=1).leave_match(
        match_id=match_id, during_play=True
    )
    first = client.abort_match(match_id=match_id).match.result.seats[0]
    assert (first.began, first.finished) == (log.HOLDER_PLAYER, log.HOLDER_BOT)
    assert verdict_on(server, match_id).valid


@pytest.mark.parametrize("version", [1, 2])
def test_listings_say_when_a_bot_finished(client, version):
    name = someone()
    terms = {"player_ids": [name], "bots": {2: log.BOT_RANDOM}, "substitute": log.BOT_RANDOM}
    match_id = start_hands(client, 2, engine_version=version, **terms)
    client.leave_match(match_id=match_id, seat=1, during_play=True)
    until_over(client, match_id)

    [match] = client.list_matches(player_id=name).matches

    assert [(s.began, s.finished) for s in match.result.seats] == [(1, 2), (2, 2)]


def test_a_proposal_is_awaited_lapses_and_is_limited(client):
    names = [someone(), someone()]
    match_id = start(client, player_ids=names, allowed_proposals=[TIE], proposal_limit=1)
    waiting = partial(client.list_matches, player_id=names[1], waiting_for_player=True)
    assert rule_of(client.propose, match_id=match_id, seat=1, kind=CALL_OFF) == "GEN-27"
    number = client.propose(match_id=match_id, seat=1, kind=TIE).proposal.proposal_id
    assert (len(waiting().matches), len(waiting(include_offers=True).matches)) == (0, 1)

    play(client, match_id, moves=1)

    late = {"match_id": match_id, "seat": 2, "proposal_id": number, "accept": True}
    assert rule_of(client.answer_proposal, **late) == "GEN-27"
    assert rule_of(client.propose, match_id=match_id, seat=1, kind=TIE) == "GEN-27"
    entries = client.list_entries(match_id=match_id).entries
    assert entries[number - 1].header.due_time == entries[number - 2].header.due_time


def test_what_a_match_cannot_have_is_refused(server, client):
    with pytest.raises(InvalidRequest, match="version 2"):
        client.create_match(game="monza", engine_version=1, host_seat=1)
    with pytest.raises(InvalidRequest, match="which events reveal"):
        client.create_match(game="hands", allowed_proposals=[TAKE_BACK])
    with pytest.raises(InvalidRequest, match="how to shuffle"):
        client.fork_match(match_id=ended_hands(client), seq=4, shuffle_unseen=True)
    match_id = start_hands(client, scripted=True, dice_from_services_only=True)
    client.submit(match_id=match_id, seat=1, command=throw(PAPER))
    player, move = server.client_as("seat", match_id=match_id, seat=2), throw(PAPER)
    assert rule_of(player.submit, match_id=match_id, command=move, dice=[6]) == "GEN-11"
    assert rule_of(player.leave_match, match_id=match_id, only_in_lobby=True) == "GEN-10"
    assert client.submit(match_id=match_id, seat=2, command=move, dice=[6]).receipt.seq == 6


def test_a_fork_shuffles_the_cards_that_nobody_had_seen(server, client):
    match_id = start(client, "monopoly", options=Options(monopoly={"first_seat": 1}), script=[3, 4])
    seq = play(client, match_id, moves=1)[-1].receipt.seq
    client.abort_match(match_id=match_id)
    request = {"player_ids": ["a", "b"], "start": True, "shuffle_unseen": True}
    fork = client.fork_match(match_id=match_id, seq=seq, **request).match

    old, new = (
        client.get_view(match_id=m, seq=at, referee=True).view.state.monopoly.common.decks
        for m, at in ((match_id, seq), (fork.match_id, fork.seq))
    )

    assert sum(deck.unseen for deck in old) == 31
    for was, now in zip(old, new, strict=True):
        assert was.cards != now.cards
        assert sorted(was.cards) == sorted(now.cards)
        assert was.cards[was.unseen :] == now.cards[was.unseen :]
    assert verdict_on(server, fork.match_id, referee=True).valid


def test_a_fork_of_monopoly_go_shuffles_its_pile_and_nothing_else(client):
    match_id = start(client, "monopoly_go")
    seq = play(client, match_id, moves=6)[-1].receipt.seq
    client.abort_match(match_id=match_id)
    request = {"player_ids": ["a", "b"], "start": True, "shuffle_unseen": True}
    fork = client.fork_match(match_id=match_id, seq=seq, **request).match

    old, new = (
        client.get_view(match_id=m, seq=at, referee=True).view.state.monopoly_go
        for m, at in ((match_id, seq), (fork.match_id, fork.seq))
    )

    assert old.pile != new.pile
    old.pile.sort()
    new.pile.sort()
    assert old == new


def winners(*calls):
    def wins(call):
        try:
            return bool(call())
        except RuleRefused:
            return False

    with ThreadPoolExecutor(len(calls)) as pool:
        return sum(pool.map(wins, calls))


def test_races_across_two_nodes_have_one_winner(new_node):
    nodes = new_node(), new_node()
    one, two = clients = [node.client() for node in nodes]
    for _ in range(3):
        match_id = one.create_match(game="monza", seats=4).match.match_id
        token = one.create_invitation(match_id=match_id).token
        joins = [
            partial(n.client(token).join_match, match_id=match_id, player_id=someone())
            for n in nodes
        ]
        assert winners(*joins) == 1
        one.join_match(match_id=match_id, player_id="second")
        begin = partial(one.start_match, match_id=match_id, drop_open_seats=True)
        leave = partial(two.leave_match, match_id=match_id, seat=2, only_in_lobby=True)
        assert winners(begin, leave) == 1

        match_id = start(one, "hands", options=first_to(9), allowed_proposals=[TIE])
        proposals = [
            partial(c.propose, match_id=match_id, seat=s, kind=TIE)
            for s, c in enumerate(clients, 1)
        ]
        assert winners(*proposals) == 1
        made = one.get_match(match_id=match_id).match.proposal
        answer = {"match_id": match_id, "proposal_id": made.proposal_id}
        accept = partial(one.answer_proposal, seat=3 - made.seat, accept=True, **answer)
        assert winners(accept, partial(two.answer_proposal, seat=made.seat, **answer)) == 1

        match_id = ended_hands(one)
        assert winners(*(partial(c.rematch, match_id=match_id) for c in clients)) == 1
