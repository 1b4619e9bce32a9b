"""Players who go on with no operator: into a rematch, or without their host."""

from uuid import uuid4

import pytest

from tests.service.test_besides_moving import guest_in, rule_of
from tests.support.playing import ended_hands, headers, start_hands, verdict_on
from tests.support.plugin import GAMES
from turnlog.client import InvalidRequest
from turnlog.engine import Refusal
from turnlog.match.views import fill_view
from turnlog.referee import changes
from turnlog.referee.unit_of_work import UnitOfWork
from turnlog.v1 import log_pb2 as log
from turnlog.v1.match_pb2 import View


def players_of(server, match_id, seats=2):
    return [server.client_as("seat", match_id=match_id, seat=n) for n in range(1, seats + 1)]


def accept(server, player, match_id, **options):
    offer = player.offer_rematch(match_id=match_id)
    joined = server.client(offer.invitation, **options).join_match(match_id=offer.match.match_id)
    return server.client(joined.seat_token, **options)


def test_a_rematch_starts_when_every_player_has_accepted(server, client):
    terms = {"player_ids": ["ana", "bo"], "labels": {"cup": "a"}, "rematch_offers": True}
    match_id = ended_hands(client, **terms)
    ana, bo = players_of(server, match_id)
    assert not bo.get_match(match_id=match_id).HasField("rematch")

    new_ana = accept(server, ana, match_id)
    offered = bo.get_match(match_id=match_id).rematch
    assert (offered.status, offered.terms.host_seat) == (log.MATCH_STATUS_LOBBY, 2)
    assert not offered.labels
    new_bo = accept(server, bo, match_id)

    rematch = client.get_match(match_id=offered.match_id).match
    assert (rematch.status, rematch.labels) == (log.MATCH_STATUS_RUNNING, {"cup": "a"})
    assert [seat.player_id for seat in rematch.seats] == ["bo", "ana"]
    assert (new_ana.get_caller().seat, new_bo.get_caller().seat) == (2, 1)
    again = ana.offer_rematch(match_id=match_id)
    assert (again.invitation, server.client(again.seat_token).get_caller().seat) == ("", 2)
    assert rule_of(ana.decline_rematch, match_id=match_id) == "GEN-30"
    client.abort_match(match_id=rematch.match_id)
    assert verdict_on(server, rematch.match_id).valid


def test_a_rematch_is_offered_only_where_it_is_allowed_and_once_the_match_is_over(server, client):
    for match_id in (ended_hands(client), start_hands(client, rematch_offers=True)):
        ana, _ = players_of(server, match_id)
        assert rule_of(ana.offer_rematch, match_id=match_id) == "GEN-30"
        assert rule_of(ana.decline_rematch, match_id=match_id) == "GEN-30"
    with pytest.raises(InvalidRequest, match="rematch_offers"):
        client.create_match(game="monza", engine_version=2, rematch_offers=True)


def test_a_player_who_declines_stays_out_and_the_others_may_start(server, client):
    terms = {"player_ids": ["ana", "bo", "cy"], "start": True, "rematch_offers": True}
    match_id = client.create_match(game="monza", **terms).match.match_id
    client.abort_match(match_id=match_id)
    ana, bo, cy = players_of(server, match_id, 3)
    host = accept(server, bo, match_id)
    unused = server.client(cy.offer_rematch(match_id=match_id).invitation)

    for _ in range(2):
        rematch_id = cy.decline_rematch(match_id=match_id).match.match_id
    accept(server, ana, match_id)

    assert rule_of(cy.offer_rematch, match_id=match_id) == "GEN-30"
    started = host.start_match(match_id=rematch_id, drop_open_seats=True).match
    assert [seat.player_id for seat in started.seats] == ["bo", "ana"]
    assert rule_of(unused.get_match, match_id=rematch_id) == "GEN-24"


def test_a_signed_rematch_takes_a_new_key_from_each_player(server, client, tmp_path):
    signer = server.client(seat_keys=tmp_path / "first")
    match_id = signer.create_match(
        game="monza", seats=2, signed_play=True, rematch_offers=True
    ).match.match_id
    for player in ("ana", "bo"):
        signer.join_match(match_id=match_id, player_id=player)
    signer.start_match(match_id=match_id)
    client.abort_match(match_id=match_id)

    devices = [
        accept(server, player, match_id, seat_keys=tmp_path / str(number))
        for number, player in enumerate(players_of(server, match_id))
    ]
    rematch_id = devices[0].get_caller().match_id
    for device in devices:
        device.get_view(match_id=rematch_id)

    rematch = client.get_match(match_id=rematch_id).match
    assert rematch.status == log.MATCH_STATUS_RUNNING
    assert all(seat.public_key for seat in rematch.seats)


@pytest.mark.parametrize(("version", "may_start"), [(3, True), (2, False)])
def test_any_player_starts_once_the_host_has_left(server, client, version, may_start):
    lobby = {"game": "monza", "seats": 3, "host_seat": 1, "engine_version": version}
    match_id = client.create_match(**lobby).match.match_id
    host, bo, _ = (guest_in(server, client, match_id, seat) for seat in (1, 2, 3))
    assert rule_of(bo.start_match, match_id=match_id) == "GEN-25"

    host.leave_match(match_id=match_id)

    assert bo.get_view(match_id=match_id).view.may_start == may_start
    if may_start:
        bo.start_match(match_id=match_id, drop_open_seats=True)
        assert headers(client, match_id)[-1].caller_role == log.CALLER_ROLE_SEAT
        client.abort_match(match_id=match_id)
        assert verdict_on(server, match_id).valid
    else:
        assert rule_of(bo.start_match, match_id=match_id, drop_open_seats=True) == "GEN-25"


@pytest.mark.parametrize(("seats", "wait"), [(2, 120_000), (3, 86_400_000)])
def test_a_silent_host_is_gone_after_two_minutes_in_a_full_lobby_and_else_after_a_day(seats, wait):
    work, terms = UnitOfWork(str(uuid4()), None, [], 1000), log.Created(seats=seats, host_seat=1)
    changes.NewMatch(GAMES["monza"], terms, log.Opening(), ["ana", "bo"], {}, [], False)(work)
    start_by_bo = changes.start(lambda _: 2, None, drop_open_seats=True)
    assert fill_view(View(), work.head, 2).may_start_time.ToMilliseconds() == 1000 + wait

    work.time += wait - 1
    with pytest.raises(Refusal, match="host"):
        start_by_bo(work)
    work.time += 1
    start_by_bo(work)

    assert work.head.header.status == log.MATCH_STATUS_RUNNING
