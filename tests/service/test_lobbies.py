from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.playing import ended_hands, headers, someone, start, start_hands, verdict_on
from tests.support.plugin import ROCK, throw
from turnlog.audit.transparency.signing import is_genuine
from turnlog.client import RequestIdReused, RuleRefused, Unauthenticated
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import match_pb2 as seats
from turnlog.v1 import verdict_pb2 as verdicts
from turnlog.v1.envelope_pb2 import Command


def lobby(client, seats=2, game="machi_koro", **request):
    return client.create_match(game=game, seats=seats, **request).match.match_id


def refused(rule):
    return pytest.raises(RuleRefused, check=lambda error: error.rule == rule)


def test_players_join_add_to_the_dice_and_get_a_signed_receipt(server, client):
    match_id = lobby(client)

    ana = client.join_match(match_id=match_id, player_id="ana", seat=2, entropy=b"from ana")
    with refused("GEN-9"):
        client.start_match(match_id=match_id)
    bo = client.join_match(match_id=match_id, player_id="bo")
    match = client.start_match(match_id=match_id).match

    assert (ana.seat, bo.seat) == (2, 1)
    assert [seat.player_id for seat in match.seats] == ["bo", "ana"]
    assert is_genuine(ana.receipt, *server.keys().values())
    verdict = verdict_on(server, match_id)
    assert (verdict.fairness, verdict.contributors) == (verdicts.FAIRNESS_CONTRIBUTED, [2])
    with refused("GEN-10"):
        client.join_match(match_id=match_id, player_id="late")


def test_a_contribution_leaves_with_its_player(server, client):
    match_id = lobby(client, player_ids=["bo"])
    client.join_match(match_id=match_id, player_id="ana", entropy=b"from ana")
    client.leave_match(match_id=match_id, seat=2)
    client.join_match(match_id=match_id, player_id="cy")
    client.start_match(match_id=match_id)

    assert verdict_on(server, match_id).fairness == verdicts.FAIRNESS_SERVER_ONLY


def test_when_fifty_callers_race_for_two_seats_exactly_two_get_them(server, client):
    match_id = lobby(client)

    def join(caller):
        try:
            return caller.join_match(match_id=match_id, player_id=someone()).seat
        except RuleRefused as refusal:
            return refusal.rule

    with ThreadPoolExecutor(50) as pool:
        answers = list(pool.map(join, [server.client() for _ in range(50)]))

    assert sorted(answers, key=str) == [1, 2, *["GEN-8"] * 48]


def test_a_reserved_seat_is_only_for_its_invited_player(client):
    match_id = lobby(client)
    client.update_seat(match_id=match_id, seat=1, reserve_for="ana")

    with refused("GEN-8"):
        client.join_match(match_id=match_id, player_id="bo", seat=1)
    assert client.join_match(match_id=match_id, player_id="bo").seat == 2
    with refused("GEN-8"):
        client.join_match(match_id=match_id, player_id="cy")
    with refused("GEN-8"):
        client.join_match(match_id=match_id, player_id="bo")
    assert client.join_match(match_id=match_id, player_id="ana").seat == 1


def test_a_reservation_outlives_a_restart(new_server):
    server = new_server()
    client = server.client()
    match_id = lobby(client)
    client.update_seat(match_id=match_id, seat=2, reserve_for="ana")
    server.crash_and_restart()

    assert client.join_match(match_id=match_id, player_id="ana").seat == 2


def test_a_removed_player_loses_the_seat_and_the_token_even_on_coming_back(server, client):
    match_id = lobby(client, player_ids=["ana"])
    ana = server.client_as("seat", match_id=match_id, seat=1)

    match = client.update_seat(match_id=match_id, seat=1, remove=True).match
    client.join_match(match_id=match_id, player_id="ana")

    assert match.seats[0] == seats.Seat(seat=1, status=seats.SEAT_STATUS_OPEN)
    with pytest.raises(Unauthenticated, match="has left seat 1"):
        ana.get_view(match_id=match_id)


def test_leaving_after_the_start_resigns_and_a_retry_is_still_answered(server, client):
    match_id = start_hands(client)
    leaver = server.client_as("seat", match_id=match_id, seat=1)

    first = leaver.leave_match(match_id=match_id, request_id="bye", during_play=True)

    assert (first.match.result.rule, first.match.result.winners) == ("GEN-7", [2])
    assert leaver.leave_match(match_id=match_id, request_id="bye", during_play=True) == first
    with pytest.raises(Unauthenticated):
        leaver.submit(match_id=match_id, command=throw(ROCK))
    assert verdict_on(server, match_id).valid


def test_seats_that_resign_rank_last_in_the_order_they_left(server, client):
    match_id = start(client, seats=3)

    after_first = client.submit(match_id=match_id, seat=1, command=Command(resign={}))
    with refused("GEN-6"):
        client.submit(match_id=match_id, seat=1, command=Command(resign={}))
    after_second = client.submit(match_id=match_id, seat=3, command=Command(resign={}))

    assert [decision.seat for decision in after_first.awaited] == [2]
    assert (after_second.result.reason, after_second.result.ranks) == (
        log.END_REASON_RESIGNATION,
        [3, 1, 2],
    )
    assert verdict_on(server, match_id).valid


def test_no_command_counts_before_the_start_or_after_the_end(client):
    with refused("GEN-4"):
        client.submit(match_id=lobby(client, game="hands"), seat=1, command=throw(ROCK))
    with refused("GEN-2"):
        client.submit(match_id=ended_hands(client), seat=1, command=throw(ROCK))


def test_a_match_that_cannot_start_is_not_created_at_all(client):
    player = someone()
    with refused("GEN-9"):
        client.create_match(game="machi_koro", player_ids=[player], start=True)

    assert not client.list_matches(player_id=player).matches


def test_every_changing_rpc_is_safe_to_retry_across_a_crash(new_server):
    server = new_server()
    client, sent = server.client(), []

    def send(rpc, **request):
        request["request_id"] = f"request {len(sent)}"
        sent.append((rpc, request, getattr(client, rpc)(**request)))
        return sent[-1][2]

    match_id = send("create_match", game="machi_koro", seats=3, labels={"a": "b"}).match.match_id
    send("join_match", match_id=match_id, player_id="ana")
    send("leave_match", match_id=match_id, seat=1)
    send("update_seat", match_id=match_id, seat=3, reserve_for="cy")
    for player in ("ana", "bo", "cy"):
        send("join_match", match_id=match_id, player_id=player)
    send("start_match", match_id=match_id)
    send("pause_match", match_id=match_id)
    send("resume_match", match_id=match_id)
    assert client.pause_match(**sent[-2][1]) == sent[-2][2]
    send("abort_match", match_id=match_id, note="rain")
    send("record_ruling", match_id=match_id, void_match=True, reason="rain")
    send("fork_match", match_id=match_id, seq=8)
    server.crash_and_restart()

    for rpc, request, first in sent:
        again = getattr(client, rpc)(**request)
        assert (again.match, again.receipt.hash) == (first.match, first.receipt.hash), rpc
    assert len(headers(client, match_id)) == 12
    assert len(client.list_matches().matches) == 2
    with pytest.raises(RequestIdReused):
        client.create_match(game="machi_koro", seats=4, request_id="request 0")


def test_two_callers_may_use_the_same_request_id(server):
    one, other = (server.client_as("service", subject=someone()) for _ in range(2))

    ids = {c.create_match(game="hands", request_id="1").match.match_id for c in (one, other, one)}

    assert len(ids) == 2
