"""Matches that start from a given position, with given dice, or from another match."""

import pytest

from tests.support.playing import ended_hands, play, start, verdict_on
from turnlog.client import InvalidRequest, RuleRefused
from turnlog.machi_koro.v1 import machi_koro_pb2 as machi_koro
from turnlog.v1.envelope_pb2 import Command
from turnlog.v1.verdict_pb2 import FAIRNESS_SCRIPTED, FAIRNESS_SERVER_ONLY

ROLL = Command(machi_koro=machi_koro.Command(roll={}))
PASS = Command(machi_koro=machi_koro.Command(buy_nothing={}))


def faces(response):
    return list(response.events[0].machi_koro.dice_rolled.faces)


def test_a_given_position_is_played_from_and_marked(server, client):
    position = client.get_view(match_id=start(client)).view.state
    position.machi_koro.towns[1].coins = 99
    position.machi_koro.roller = 2

    match_id = start(client, position=position)

    assert client.get_view(match_id=match_id).view.state == position
    assert client.get_match(match_id=match_id).match.terms.from_position
    play(client, match_id)
    assert verdict_on(server, match_id).valid


def test_a_position_that_breaks_an_invariant_is_refused_with_its_place(client):
    position = client.get_view(match_id=start(client)).view.state
    position.machi_koro.towns[0].establishments["mine"] = 1

    with pytest.raises(
        InvalidRequest, match=r"position\.supply\.mine: .* 6 copies together, not 7"
    ):
        start(client, position=position)


def test_a_script_gives_the_first_dice_and_the_record_says_so(server, client):
    match_id = start(client, script=[4, 5])
    rolls = []
    for seat in (1, 2):
        rolls += faces(client.submit(match_id=match_id, seat=seat, command=ROLL))
        client.submit(match_id=match_id, seat=seat, command=PASS)
    play(client, match_id)

    verdict = verdict_on(server, match_id)
    assert rolls == [4, 5]
    assert (verdict.valid, verdict.fairness) == (True, FAIRNESS_SCRIPTED)


def test_at_a_real_table_each_command_brings_exactly_its_own_dice(server, client):
    match_id = start(client, scripted=True)

    with pytest.raises(RuleRefused, match="fewer dice than the 2 given"):
        client.submit(match_id=match_id, seat=1, command=ROLL, dice=[1, 2])
    with pytest.raises(InvalidRequest, match="dice: must be from 1 to 6"):
        client.submit(match_id=match_id, seat=1, command=ROLL, dice=[0])

    assert faces(client.submit(match_id=match_id, seat=1, command=ROLL, dice=[6])) == [6]
    assert verdict_on(server, match_id, referee=True).valid


def test_a_fork_starts_where_the_match_stood_with_fresh_dice_and_its_origin(server, client):
    original = start(client, seats=3, script=[1] * 500)
    play(client, original, moves=20)
    client.submit(match_id=original, seat=3, command=Command(resign={}))
    play(client, original, moves=4)
    client.abort_match(match_id=original)
    then = client.get_view(match_id=original, seq=27)

    fork = client.fork_match(
        match_id=original, seq=27, player_ids=["a", "b", "c"], start=True
    ).match

    view = client.get_view(match_id=fork.match_id).view
    assert (view.state, view.resigned_seats) == (then.view.state, [3])
    assert fork.terms.origin == then.receipt
    play(client, fork.match_id)
    verdict = verdict_on(server, fork.match_id)
    assert (verdict.valid, verdict.fairness) == (True, FAIRNESS_SERVER_ONLY)
    assert verdict.result.ranks[2] == 3


def test_only_a_match_that_is_over_forks_and_only_from_play(client):
    ended = ended_hands(client)
    for match_id, seq in ((start(client), 4), (ended, 2), (ended, 6)):
        with pytest.raises(RuleRefused, match="GEN-20"):
            client.fork_match(match_id=match_id, seq=seq)

    assert client.fork_match(match_id=ended, seq=5, keep_order=True).match.seq == 1
