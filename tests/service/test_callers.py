"""Every entry says whose token caused it."""

import json

import pytest

from tests.support.playing import (
    clock,
    ended_hands,
    headers,
    play_round,
    someone,
    start,
    start_hands,
    until_over,
    verdict_on,
)
from tests.support.plugin import ROCK, throw
from tests.support.records import forged, record_of, verdict_of, with_line
from turnlog.audit.records.reading import read_record
from turnlog.referee.unit_of_work import SUBJECT_ENTRIES
from turnlog.v1 import log_pb2 as log
from turnlog.v1.admin_service_pb2 import Role
from turnlog.v1.match_service_pb2 import SubmitRequest

ADMIN, SERVICE, AUDITOR = log.CALLER_ROLE_ADMIN, log.CALLER_ROLE_SERVICE, log.CALLER_ROLE_AUDITOR
SEAT, INVITATION = log.CALLER_ROLE_SEAT, log.CALLER_ROLE_INVITATION
ROLL, RESIGN = {"machi_koro": {"roll": {}}}, {"resign": {}}


def callers(client, match_id, **export):
    """Each entry's role and subject, as its record gives them."""
    record = read_record(client.export_record(match_id=match_id, **export))
    subjects = record.subjects()
    found = (line.entry.header for line in record.lines)
    return [(header.caller_role, subjects.get(header.caller_digest)) for header in found]


def disputed(server, **terms):
    """A match that an admin resigned for a player, and an auditor ruled on."""
    names = shop, admin, auditor = someone(), f"<b>{someone()}", someone()
    service = server.client_as("service", subject=shop)
    match = {"match_id": start(service, **terms)}
    server.client_as("seat", **match, seat=1).submit(**match, command=ROLL)
    service.pause_match(**match)
    service.resume_match(**match)
    server.client_as("admin", subject=admin).submit(**match, seat=2, command=RESIGN)
    server.client_as("auditor", subject=auditor).record_ruling(**match, reason="x", void_match=True)
    return match["match_id"], names


def test_the_roles_have_the_numbers_of_the_tokens_roles():
    for name, number in log.CallerRole.items():
        assert Role.Value(name.removeprefix("CALLER_")) == number


def test_an_admins_move_differs_from_the_players_own(server, client):
    match_id, (shop, admin, auditor) = disputed(server)

    assert callers(client, match_id) == [
        *[(SERVICE, None)] * 4,
        (SEAT, None),
        *[(SERVICE, shop)] * 2,
        (ADMIN, admin),
        (AUDITOR, auditor),
    ]
    assert verdict_on(server, match_id).valid
    assert {subject for _, subject in callers(client, match_id, anonymous=True)} == {None}
    lines = [line for line in server.logs() if line.get("match_id") == match_id]
    assert [line["by"] for line in lines[-2:]] == [f"admin:{admin}", f"auditor:{auditor}"]


def test_a_removal_names_its_caller_and_an_invitation_its_role(server, client):
    service = server.client_as("service", subject="shop")
    match = {"match_id": service.create_match(game="monza").match.match_id}
    server.client(service.create_invitation(**match).token).join_match(**match, player_id="guest")
    service.update_seat(**match, seat=1, remove=True)

    assert callers(client, match["match_id"])[1:] == [(INVITATION, None), (SERVICE, "shop")]


def test_the_clock_has_no_token_and_cannot_be_given_one(client):
    match_id = start_hands(client, clock=clock(0.05, max_timeouts=1))
    until_over(client, match_id)
    entries = [line.entry for line in read_record(client.export_record(match_id=match_id)).lines]

    assert (entries[4].header.actor.kind, entries[4].header.caller_role) == (
        log.ACTOR_KIND_CLOCK,
        0,
    )
    blamed = forged(entries, 5, lambda header, body: setattr(header, "caller_role", SEAT))
    assert verdict_of(record_of(blamed)).fault.seq == 5


def test_a_subject_cannot_be_changed_but_can_be_erased(server, client):
    player = someone()
    match_id, (shop, admin, auditor) = disputed(server, player_ids=[player, someone()])
    record = client.export_record(match_id=match_id)
    changed = with_line(record, 8, lambda line: line["caller"].update(text="another"))
    assert verdict_of(changed, server.keys()).fault.seq == 8

    assert client.forget_player(subject=admin).matches == 1
    assert callers(client, match_id)[-3:] == [(SERVICE, shop), (ADMIN, None), (AUDITOR, auditor)]
    client.forget_player(player_id=player)
    assert callers(client, match_id)[-3:] == [(SERVICE, shop), (ADMIN, None), (AUDITOR, auditor)]
    assert verdict_on(server, match_id).valid


def test_a_run_of_an_admins_moves_stores_its_subject_seldom(server, client):
    ana, ben = (server.client_as("admin", subject=name) for name in (someone(), "ben"))
    match_id = start_hands(client)
    moves = [SubmitRequest(match_id=match_id, seat=seat, command=throw(ROCK)) for seat in (1, 2)]
    play_round(ana, match_id)
    play_round(ben, match_id)
    ana.submit_batch(requests=moves * (SUBJECT_ENTRIES // 2))

    record = read_record(client.export_record(match_id=match_id))
    named = [subject for _, subject in callers(client, match_id)[4:]]
    assert named == [named[0]] * 2 + ["ben"] * 2 + [named[0]] * SUBJECT_ENTRIES
    assert len(record.subjects()) == 3

    client.forget_player(subject=named[0])
    play_round(ana, match_id)
    assert callers(client, match_id)[-3:] == [(ADMIN, None), *[(ADMIN, named[0])] * 2]


@pytest.mark.sqlite_only
def test_replay_tells_who_acted(server, client, turnlog, tmp_path):
    match_id, (_, admin, auditor) = disputed(server)
    (tmp_path / "match.jsonl").write_bytes(client.export_record(match_id=match_id))

    told = [line.strip() for line in turnlog("replay", "match.jsonl").out.splitlines()]
    entries = json.loads(turnlog("replay", "match.jsonl", "--json").out)["entries"]

    assert [line for line in told if line.startswith("Sent with")][4::3] == [
        "Sent with the seat's own token.",
        f"Sent with an admin's token: {admin}",
    ]
    assert entries[-1]["caller"] == {"role": "auditor", "subject": auditor}


def test_version_1_of_the_general_rules_records_no_caller(client):
    match_id = ended_hands(client, engine_version=1)

    assert not any(h.caller_role or h.caller_digest for h in headers(client, match_id))
    assert b'"caller"' not in client.export_record(match_id=match_id)
