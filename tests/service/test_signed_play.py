"""Seats with keys, through the Python client and a real server."""

import json

import pytest

from tests.support.playing import play, someone, verdict_on
from tests.support.plugin import GAMES
from turnlog.audit.reading import read_record, receipt_from_json
from turnlog.audit.verify import verify
from turnlog.client import RuleRefused
from turnlog.v1 import verdict_pb2 as pb
from turnlog.v1.envelope_pb2 import Command

ROLL, RESIGN = Command(machi_koro={"roll": {}}), Command(resign={})


@pytest.fixture
def keys(tmp_path):
    return tmp_path / "seats"


@pytest.fixture
def signer(server, keys):
    return server.client(seat_keys=keys)


def lobby(client, game="machi_koro", seats=2, **request):
    match_id = client.create_match(game=game, seats=seats, **request).match.match_id
    for _ in range(seats):
        client.join_match(match_id=match_id, player_id=someone())
    return match_id


def started(client, *terms, **request):
    match_id = lobby(client, *terms, **request)
    client.start_match(match_id=match_id)
    return match_id


def refused(rule):
    return pytest.raises(RuleRefused, match=rule)


def interventions(seat):
    return {pb.InterventionKind.Name(each.kind)[18:].lower() for each in seat.interventions}


@pytest.mark.sqlite_only
@pytest.mark.parametrize("game", [game.id for game in GAMES])
def test_every_game_is_played_signed_and_chained(server, signer, game):
    match_id = started(signer, game)

    moves = len(play(signer, match_id, 30))
    if not signer.get_match(match_id=match_id).match.HasField("result"):
        signer.abort_match(match_id=match_id)

    verdict = verdict_on(server, match_id)
    assert (verdict.valid, verdict.scope) == (True, pb.SCOPE_FULL), verdict.fault
    assert verdict.fairness == pb.FAIRNESS_CHAINED
    assert sum(seat.signed_entries for seat in verdict.seats) == moves + 2
    for seat in verdict.seats:
        assert seat.dice_without_link == 0
        assert seat.dice_by_own_link > 0 or game == "hands"
        assert (seat.dice_by_other_link > 0) == (game == "monopoly_go")


def test_guests_on_their_own_devices_with_a_host_and_dropped_seats(server, client, tmp_path):
    match_id = client.create_match(game="machi_koro", seats=4, host_seat=4).match.match_id
    devices = []
    for seat in (2, 4):
        invitation = client.create_invitation(match_id=match_id, seat=seat).token
        folder = tmp_path / str(seat)
        joined = server.client(invitation, seat_keys=folder).join_match(match_id=match_id)
        devices.append(server.client(joined.seat_token, seat_keys=folder))
    guest, host = devices

    host.start_match(match_id=match_id, drop_open_seats=True)
    waiting = client.get_match(match_id=match_id).match
    assert [seat.seat for seat in waiting.seats if seat.owes_link] == [2]
    with refused("GEN-34"):
        client.join_match(match_id=match_id, player_id=someone())
    next(m for m in guest.watch(match_id=match_id) if m.update.header.HasField("started"))
    guest.submit(match_id=match_id, command=ROLL)
    host.submit(match_id=match_id, command=RESIGN)

    record = read_record(guest.export_record(match_id=match_id))
    kept = [
        receipt_from_json(json.loads(f.read_text())) for f in tmp_path.glob("?/*/*/*receipt.json")
    ]
    verdict = verify(record, GAMES, server.keys(), kept)
    assert len(verdict.agreed_receipts) == 4
    assert [(s.signed_entries, s.dice_by_own_link) for s in verdict.seats] == [(2, 1), (3, 0)]
