"""P11: a caller who sets nothing gets no wrong result, loses nothing and leaks nothing."""

import stat
from datetime import UTC, datetime, timedelta

import grpc
import pytest

from tests.support.playing import (
    clock,
    ended_hands,
    eventually,
    headers,
    join_and_start,
    someone,
    start,
    start_hands,
    until_over,
    verdict_on,
)
from tests.support.plugin import PAPER, hands, throw
from turnlog.audit.records.reading import read_record
from turnlog.client import Forbidden, InvalidRequest, RuleRefused, Unauthenticated
from turnlog.match.gameplay.versions import ENGINE_VERSION
from turnlog.v1 import log_pb2 as log
from turnlog.v1.match_pb2 import SEAT_STATUS_PLAYER, SEAT_STATUS_RESERVED
from turnlog.v1.match_service_pb2 import SubmitBatchRequest, SubmitRequest
from turnlog.v1.match_service_pb2_grpc import MatchServiceStub

pytestmark = pytest.mark.sqlite_only
ROLL = {"machi_koro": {"roll": {}}}


def refused_by(call, **request):
    with pytest.raises(RuleRefused) as refusal:
        call(**request)
    return refusal.value.rule


# Seats


def test_leaving_a_lobby_that_has_just_started_is_no_loss(client):
    leaving = {"match_id": start(client), "seat": 1}

    with pytest.raises(RuleRefused, match="set during_play"):
        client.leave_match(**leaving)
    assert client.leave_match(**leaving, during_play=True).match.result.winners == [2]


def test_a_bot_does_not_evict_a_player_from_a_lobby(client):
    match_id = client.create_match(game="machi_koro", player_ids=["ana"]).match.match_id
    bot = {"match_id": match_id, "bot": log.BOT_STANDARD}

    assert refused_by(client.update_seat, seat=1, **bot) == "GEN-8"
    assert client.update_seat(seat=2, **bot).match.seats[0].player_id == "ana"


@pytest.mark.parametrize("terms", [{"script": [3]}, {"scripted": True}])
def test_a_seat_brings_no_dice_of_its_own_even_in_the_rematch(server, client, terms):
    first = start(client, **terms)
    for match_id in (first, None):
        match_id = match_id or client.rematch(match_id=first).match.match_id
        move = {"match_id": match_id, "seat": 1, "command": ROLL, "dice": [6]}
        seat = server.client_as("seat", match_id=match_id, seat=1)

        assert refused_by(seat.submit, **move) == "GEN-11"
        client.submit(**move)
        client.abort_match(match_id=match_id)


def test_a_match_may_ask_its_seats_for_dice(server, client):
    match_id = start(client, dice_from_seats=True)
    seat = server.client_as("seat", match_id=match_id, seat=1)

    assert seat.submit(match_id=match_id, command=ROLL, dice=[6]).receipt.seq == 5
    with pytest.raises(InvalidRequest, match="set dice_from_seats"):
        start(client, script=[3], engine_version=1)


def test_a_fork_shuffles_unless_it_is_told_to_keep_the_order(client):
    def decks(match_id):
        return client.get_view(match_id=match_id, referee=True).view.state.monopoly.common.decks

    old = start(client, "monopoly")
    client.abort_match(match_id=old)
    fork = {"match_id": old, "seq": 4, "player_ids": ["ana", "bo"], "start": True}

    assert decks(client.fork_match(**fork).match.match_id) != decks(old)
    assert decks(client.fork_match(**fork, keep_order=True).match.match_id) == decks(old)


def test_a_game_that_cannot_shuffle_its_secrets_is_forked_only_on_request(client):
    fork = {"match_id": ended_hands(client), "seq": 5}

    with pytest.raises(InvalidRequest, match="keep_order"):
        client.fork_match(**fork)
    assert client.fork_match(**fork, keep_order=True).match.terms.origin.seq == 5


def test_a_rematch_has_todays_rules(client):
    old = start(client, "monopoly", rules_version=1, engine_version=1, dice_from_seats=True)
    client.abort_match(match_id=old)

    terms = client.rematch(match_id=old).match.terms

    assert (terms.rules_version, terms.engine_version) == (2, ENGINE_VERSION)
    assert terms.dice_from_services_only


def test_the_rematch_of_a_signed_match_waits_for_its_players(server, client, tmp_path):
    old = join_and_start(server.client(seat_keys=tmp_path))
    client.abort_match(match_id=old)

    new = client.rematch(match_id=old).match

    assert new.status == log.MATCH_STATUS_LOBBY
    assert [seat.status for seat in new.seats] == [SEAT_STATUS_RESERVED] * 2


def test_a_player_who_stops_moving_loses(server, client):
    match_id = start_hands(client, idle_timeout=timedelta(seconds=2))
    requests = [SubmitRequest(match_id=match_id, seat=s, command=throw(PAPER)) for s in (1, 2, 1)]
    client.submit_batch(requests=requests)

    assert until_over(client, match_id).winners == [1]
    assert verdict_on(server, match_id).valid


def test_bots_wait_for_a_lone_player_until_the_idle_timeout(server, client):
    def alone(**terms):
        terms |= {"bots": {2: log.BOT_STANDARD}, "substitute": log.BOT_STANDARD}
        return start(client, player_ids=["ana"], clock=clock(0.2, max_timeouts=1), **terms)

    patient, hasty = alone(), alone(idle_timeout=timedelta(seconds=0.5))

    assert until_over(client, hasty).winners
    view = client.get_view(match_id=patient, seat=1).view
    assert (view.seq, view.may_reclaim, view.awaited_return.seat) == (5, True, 1)
    assert client.reclaim_seat(match_id=patient, seat=1).match.seats[0].status == SEAT_STATUS_PLAYER
    eventually(lambda: client.get_match(match_id=patient).match.seats[0].timed_out)
    assert verdict_on(server, hasty).valid


def test_an_invited_player_can_renew_the_token_until_the_match_is_over(server, client):
    match_id = client.create_match(game="machi_koro", player_ids=["ana"]).match.match_id
    invited = server.client(client.create_invitation(match_id=match_id).token)
    first = server.client(invited.join_match(match_id=match_id, player_id="Bo").seat_token)

    renewed = server.client(first.get_caller().renewed_token)

    assert renewed.get_caller().seat == 2
    for each in (first, renewed):
        assert each.get_caller().expire_time.ToDatetime(UTC) > datetime.now(UTC) + timedelta(365)
    issued = server.client_as("seat", match_id=match_id, seat=1, ttl=timedelta(hours=1))
    assert not issued.get_caller().renewed_token
    client.abort_match(match_id=match_id)
    assert not renewed.get_caller().renewed_token


def test_a_renewed_token_ends_when_its_player_is_removed(server, client):
    match_id = client.create_match(game="machi_koro").match.match_id
    invited = server.client(client.create_invitation(match_id=match_id).token)
    first = server.client(invited.join_match(match_id=match_id).seat_token)
    renewed = server.client(first.get_caller().renewed_token)

    client.update_seat(match_id=match_id, seat=1, remove=True)

    with pytest.raises(Unauthenticated):
        renewed.get_caller()


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_service_cannot_end_a_pause_by_support(server, client, version):
    match = {"match_id": start_hands(client, engine_version=version)}
    service, support = server.client_as("service", subject="site"), server.client_as("support")
    service.pause_match(**match)
    service.resume_match(**match)
    service.pause_match(**match)

    support.pause_match(**match, note="A check for fraud.")

    for call in (service.resume_match, service.abort_match, service.pause_match):
        assert refused_by(call, **match) == "GEN-5"
    assert support.resume_match(**match).match.status == log.MATCH_STATUS_RUNNING
    assert verdict_on(server, match["match_id"], referee=True).valid


# Secrets and people


@pytest.mark.parametrize("role", ["support", "auditor", "admin"])
def test_staff_get_secrets_only_when_they_ask(server, client, role):
    match, staff = {"match_id": start(client, "monopoly")}, server.client_as(role)

    assert read_record(staff.export_record(**match)).viewer == 0
    assert not any(each.entry.body for each in staff.list_entries(**match).entries)
    assert all(each.entry.body for each in staff.list_entries(**match, referee=True).entries)


@pytest.mark.parametrize("command", [["export", "-o"], ["replay", "--html"]])
def test_a_file_with_secrets_is_private(server, client, turnlog, tmp_path, command):
    def mode_after(*flags):
        (tmp_path / "out").write_bytes(b"older" * 100_000)
        (tmp_path / "out").chmod(0o644)
        assert turnlog(*command, "out", match_id, f"--data={server.data}", *flags).code == 0
        assert b"olderolder" not in (tmp_path / "out").read_bytes()
        return stat.S_IMODE((tmp_path / "out").stat().st_mode)

    match_id = start(client, "monopoly")

    assert [mode_after(), mode_after("--referee"), mode_after("--seat=1")] == [0o644, 0o600, 0o600]


def test_what_staff_send_to_a_player_holds_no_labels(server, client, turnlog, tmp_path):
    match_id = start(client, labels={"risk": "suspected-cheat"})
    client.abort_match(match_id=match_id)
    where = f"--data={server.data}"
    turnlog("export", match_id, "-o", "labelled.jsonl", "--with-labels", where)

    assert "suspected-cheat" in (tmp_path / "labelled.jsonl").read_text()
    assert "suspected-cheat" not in turnlog("export", match_id, where).out
    for source in (match_id, "labelled.jsonl"):
        assert "suspected-cheat" not in turnlog("replay", source, where).out
        assert "suspected-cheat" in turnlog("replay", source, "--with-labels", where).out
    seat = server.client_as("seat", match_id=match_id, seat=1)
    with pytest.raises(Forbidden):
        seat.export_record(match_id=match_id, with_labels=True)


def test_a_spectator_gets_no_notes_or_subjects_and_a_player_does(server, client):
    def all_seen(reader):
        parts = [
            reader.get_match(**match),
            *reader.watch(**match),
            *reader.watch(**match, after_seq=0),
        ]
        return str(parts) + reader.export_record(**match).decode()

    match, name = {"match_id": start_hands(client)}, someone()
    server.client_as("support", subject=name).abort_match(**match, note="Two accounts.")

    public = all_seen(server.client_as("spectator", **match))
    own = all_seen(server.client_as("seat", seat=1, **match))

    assert (name in public, "Two accounts." in public) == (False, False)
    assert (name in own, own.count("Two accounts.")) == (True, 4)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_no_entry_holds_a_request_id(client, version):
    match_id = start_hands(client, engine_version=version, request_id=f"ana-{someone()}")
    client.submit(match_id=match_id, seat=1, command=throw(PAPER), request_id="ana-move-1")

    entries = client.list_entries(match_id=match_id, referee=True).entries

    assert len(entries) == len(headers(client, match_id)) == 5
    assert not any(b"ana-" in each.entry.body for each in entries)


def test_a_stock_client_can_read_the_reply_to_any_batch(server, client):
    match_id = start_hands(client, target=hands.WITH_LARGE_VIEWS)
    client.submit(match_id=match_id, seat=1, command=throw(PAPER))
    # Each of the thousand retries is answered with a whole view.
    move = {"match_id": match_id, "seat": 2, "command": throw(PAPER), "request_id": "once"}
    request = SubmitRequest(**move, return_view=True)
    with grpc.insecure_channel(server.address) as channel:
        stub, token = MatchServiceStub(channel), [("authorization", f"Bearer {client.token}")]

        results = stub.SubmitBatch(
            SubmitBatchRequest(requests=[request] * 1000), metadata=token
        ).results

    assert {result.response.receipt.seq for result in results} == {6}
    assert (results[0].shortened, results[-1].shortened) == (False, True)
    assert all(result.shortened != result.response.HasField("view") for result in results)
