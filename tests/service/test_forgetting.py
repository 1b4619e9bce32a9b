"""What ForgetPlayer erases, and what it must leave."""

import pytest

from tests.support.playing import ended_hands, someone, start_hands, verdict_on
from tests.support.plugin import throw
from turnlog.audit.records.reading import read_record
from turnlog.client import Forbidden, InvalidRequest, RuleRefused


def players_of(client, match_id):
    return [seat.player_id for seat in client.get_match(match_id=match_id).match.seats]


def subjects_in(client, match_id):
    return set(read_record(client.export_record(match_id=match_id)).subjects().values())


def test_with_no_namespace_a_player_of_another_is_not_half_erased(server, client, turnlog):
    ana, site, on = someone(), someone(), f"--data={server.data}"
    service = server.client_as("service", namespace=site)
    here, there = (start_hands(each, player_ids=[ana, "bo"]) for each in (client, service))

    ran = turnlog("forget", ana, on)

    assert (ran.code, site in ran.err) == (2, True)
    assert players_of(client, here) == players_of(client, there) == [ana, "bo"]
    with pytest.raises(Forbidden):
        service.forget_player(player_id=ana, namespace="default")
    assert service.forget_player(player_id=ana).matches == 1
    assert (players_of(client, here), players_of(client, there)) == ([ana, "bo"], ["", "bo"])
    assert turnlog("forget", ana, on).out == "The player is erased from 1 match.\n"


def test_a_player_and_a_member_of_staff_with_one_name_are_erased_apart(server, client, turnlog):
    sam = someone()
    own, other = ended_hands(client, player_ids=[sam, "bo"]), ended_hands(client)
    for match_id, name in ((own, "judge"), (other, sam)):
        staff = server.client_as("support", subject=name)
        staff.record_ruling(match_id=match_id, void_match=True, reason="Asked for")

    assert client.forget_player(player_id=sam).matches == 1

    assert "judge" in subjects_in(client, own)
    assert sam in subjects_in(client, other)
    with pytest.raises(InvalidRequest, match="--subject"):
        client.forget_player(player_id=sam)
    with pytest.raises(Forbidden):
        server.client_as("service").forget_player(subject=sam)
    ran = turnlog("forget", "--subject", sam, f"--data={server.data}")
    assert ran.out == "The subject is erased from 1 match.\n"
    assert sam not in subjects_in(client, other)
    assert verdict_on(server, other).valid


def test_guests_who_were_stored_under_one_name_are_erased_one_by_one(client):
    sam = f"guest:{someone()}"
    one, other = (start_hands(client, player_ids=[sam, "bo"]) for _ in range(2))

    with pytest.raises(InvalidRequest, match="match_id"):
        client.forget_player(player_id=sam)
    assert client.forget_player(player_id=sam, match_id=one).matches == 1

    assert (players_of(client, one), players_of(client, other)) == (["", "bo"], [sam, "bo"])


def test_a_label_stays_if_it_is_not_about_the_player(server, client):
    ana, cup, elsewhere = someone(), someone(), someone()
    shared = {"cup": cup, "group": f"friends of {ana.upper()}"}
    own = {"mail": someone(), "site": elsewhere}
    won = ended_hands(client, player_ids=["bo", ana], labels=shared | own)
    start_hands(client, player_ids=[ana, "cy"], labels=own)
    start_hands(client, labels=shared)
    start_hands(server.client_as("service", namespace=elsewhere), labels={"site": elsewhere})

    client.forget_player(player_id=ana)

    assert dict(client.get_match(match_id=won).match.labels) == {"cup": cup}
    feed = [item for page in client.read_log(labels={"cup": cup}) for item in page.items]
    assert [item.header.match_id for item in feed if item.HasField("result")] == [won]


def test_the_request_ids_of_refused_commands_are_erased(server, client):
    ana = someone()
    match_id = start_hands(client, player_ids=[ana, "bo"])
    with pytest.raises(RuleRefused):
        client.submit(match_id=match_id, seat=1, command=throw(9), request_id=f"{ana}-1")

    client.forget_player(player_id=ana)

    [refusal] = client.list_refusals(match_id=match_id).refusals
    assert (refusal.request_id, refusal.reason) == ("", "RULE_REFUSED")
    assert ana.encode() not in server.stored_bytes()


def test_two_guests_who_type_one_name_are_erased_apart(server, client):
    name, lobbies = someone(), [client.create_match(game="hands").match.match_id for _ in range(2)]
    for lobby in lobbies:
        guest = server.client(client.create_invitation(match_id=lobby).token)
        guest.join_match(match_id=lobby, player_id=name)
    one, other = (players_of(client, lobby)[0] for lobby in lobbies)

    with pytest.raises(InvalidRequest, match="whole id"):
        client.forget_player(player_id=f"guest:{name}")
    assert client.forget_player(player_id=one).matches == 1

    assert [players_of(client, lobby)[0] for lobby in lobbies] == ["", other]
