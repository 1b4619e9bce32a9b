"""Teams that share a server learn nothing of each other's matches. The walk over every RPC is in
tests/web, since it takes both ports."""

import pytest

from tests.support.playing import ended_hands, eventually, someone, start, start_hands, verdict_on
from tests.support.plugin import ROCK, throw
from turnlog.client import Forbidden, InvalidRequest, NotFound, Overloaded, Unauthenticated
from turnlog.v1.match_service_pb2 import SubmitRequest


def team(server, role="service", **request):
    """A client of a new namespace, and its name."""
    name = someone()
    return server.client_as(role, namespace=name, **request), name


def listed(client, **filters):
    return {match.match_id for match in client.list_matches(page_size=1000, **filters).matches}


def fed(client, **filters):
    return {item.header.match_id for run in client.read_log(**filters) for item in run.items}


def test_listings_and_feeds_hold_one_namespace_and_an_admins_hold_all(server, client):
    (a, name), (b, _), plain = team(server), team(server), server.client_as("service")
    same = {"player_ids": [someone(), someone()], "labels": {"cup": someone()}}
    own = {each: start_hands(each, **same) for each in (a, b, plain)}

    for filters in ({"player_id": same["player_ids"][0]}, {"labels": same["labels"]}):
        assert [listed(each, **filters) for each in own] == [{id_} for id_ in own.values()]
        assert listed(client, **filters) == set(own.values())
    for read in (listed, fed):
        assert read(a) == read(client, namespace=name) == {own[a]}
        assert read(plain) == read(client, namespace="default")
        assert read(plain) & set(own.values()) == {own[plain]}
        assert read(client) >= set(own.values())
        with pytest.raises(Forbidden, match="only for the namespace"):
            read(b, namespace=name)
    assert client.get_match(match_id=own[a]).match.namespace == name
    assert client.get_match(match_id=own[plain]).match.namespace == ""


def test_one_subject_and_request_id_make_a_match_in_each_namespace(server):
    (a, _), (b, _) = team(server, subject="web"), team(server, subject="web")

    first, other, again = (start(each, player_ids="xy", request_id="1") for each in (a, b, a))

    assert first == again != other
    assert verdict_on(server, first, a).valid


def test_what_comes_of_a_match_stays_in_its_namespace_whoever_asks(server, client):
    service, name = team(server)
    old = ended_hands(service)

    fork = client.fork_match(match_id=old, seq=4, keep_order=True).match
    rematch = client.rematch(match_id=old).match
    guest = server.client(client.create_invitation(match_id=fork.match_id).token)
    seat = server.client(guest.join_match(match_id=fork.match_id).seat_token)
    spectator = server.client_as("spectator", match_id=old)

    assert listed(service) == {old, fork.match_id, rematch.match_id}
    assert {each.get_caller().namespace for each in (guest, seat, spectator)} == {name}
    assert seat.get_view(match_id=fork.match_id).view.seat == 1


def test_erasure_stays_inside_a_namespace(server, client):
    (a, name), (b, _), ana = team(server, "admin"), team(server, "admin"), someone()
    matches = [start_hands(each, player_ids=[ana, "bo"]) for each in (a, b, client, client)]
    matches.append(start_hands(a, player_ids=["bo", "cy"]))

    def named():
        return [client.get_match(match_id=m).match.seats[0].player_id == ana for m in matches[:3]]

    assert (a.forget_player(player_id=ana).matches, named()) == (1, [False, True, True])
    assert client.forget_player(player_id=ana, namespace="default").matches == 2
    assert named() == [False, True, False]
    with pytest.raises(Forbidden):
        a.forget_player(player_id=ana, namespace="*")
    assert client.forget_player(player_id=ana, namespace=name).matches == 0
    assert (client.forget_player(player_id=ana, namespace="*").matches, any(named())) == (1, False)


@pytest.mark.sqlite_only
def test_a_bound_admin_cannot_get_out(server, client):
    admin, name = team(server, "admin")

    assert admin.create_token(role="ROLE_ADMIN").namespace == name
    for namespace in ("*", "default", "other"):
        with pytest.raises(Forbidden):
            admin.create_token(role="ROLE_AUDITOR", namespace=namespace)
    with pytest.raises(Forbidden):
        admin.rotate_token_key()
    with pytest.raises(NotFound):
        server.client_as("admin", namespace="default").get_match(match_id=start_hands(admin))
    for bad in ("*", "Site A", "a/b", "x" * 64):
        with pytest.raises(InvalidRequest, match="namespace"):
            client.create_token(role="ROLE_SERVICE", subject="web", namespace=bad)


def test_a_service_revokes_what_its_subject_issued_and_nothing_else(server, client):
    service, name = team(server, subject="web")
    renewed = server.client_as("service", namespace=name, subject="web")
    strangers = [
        server.client_as("service", namespace=name, subject="other"),
        server.client_as("service", subject="web"),
        team(server, subject="web")[0],
        team(server, "admin")[0],
    ]
    match_id, lobby = start_hands(service), service.create_match(game="hands").match.match_id
    issued = [service.create_token(role="ROLE_SEAT", match_id=match_id, seat=n) for n in (1, 2)]
    issued.append(service.create_invitation(match_id=lobby))

    for stranger in strangers:
        with pytest.raises(Forbidden, match="may revoke only"):
            stranger.revoke_token(token_id=issued[0].token_id)
    with pytest.raises(Forbidden):
        service.revoke_token(token_id=client.create_token(role="ROLE_AUDITOR").token_id)
    assert server.client(issued[0].token).get_caller().seat == 1
    revokers = renewed, server.client_as("admin", namespace=name), service
    for revoker, token in zip(revokers, issued, strict=True):
        revoker.revoke_token(token_id=token.token_id)
        with pytest.raises(Unauthenticated, match="revoked"):
            server.client(token.token).get_caller()


def test_limits_and_metrics_are_by_namespace(new_server):
    server = new_server(
        "--max-namespace-rate=40", "--max-namespace-streams=2", "--metrics-listen=127.0.0.1:0"
    )
    a, b = (server.client_as("service", namespace=name, subject="web") for name in "ab")
    own, other = start_hands(a), start_hands(b)
    start_hands(b), ended_hands(b)
    tokens = [a.create_token(role="ROLE_SPECTATOR", match_id=own).token for _ in range(3)]
    watches = [server.client(token, retry_for=0).watch(match_id=own) for token in tokens]
    next(watches[0]), next(watches[1])

    with pytest.raises(Overloaded, match="namespace's limit is 2 open streams"):
        next(watches[2])
    flood = [SubmitRequest(match_id=own, seat=1, command=throw(9))] * 200
    results = server.client(a.token, retry_for=0).submit_batch(flood)

    assert any("namespace's limit is 40 requests" in each.error.message for each in results)
    calm = server.client(b.token, retry_for=0)
    assert calm.submit(match_id=other, seat=1, command=throw(ROCK)).receipt.seq == 5
    running = 'turnlog_running_matches{game="hands",namespace="%s"}'
    eventually(lambda: [server.metrics().get(running % name) for name in "ab"] == [1, 2])
    metrics = server.metrics()
    assert metrics['turnlog_namespace_streams{namespace="a"}'] == 2
    assert metrics['turnlog_namespace_limited_total{namespace="a"}'] > 100
    assert metrics['turnlog_namespace_limited_total{namespace="b"}'] == 0
    assert metrics['turnlog_namespace_requests_total{namespace="b"}'] == 6


def test_an_audit_from_outside_needs_every_namespace_and_a_rebuild_keeps_them(new_server, turnlog):
    server = new_server()
    where = ["--server", server.address, "--data", server.data]
    bound, plain, whole = (
        turnlog("token", *where, "--role=auditor", *flags).out.strip()
        for flags in (["--namespace=a"], [], ["--namespace=*"])
    )
    match_id, _ = start(server.client_as("service", namespace="a")), start(server.client())

    for token in (bound, plain):
        refused = turnlog("audit", *where, "--token", token)
        assert (refused.code, "token for every namespace" in refused.err) == (2, True)
    assert turnlog("audit", *where, "--token", whole).code == 0
    assert turnlog("matches", *where).out.split()[0] == "NAMESPACE"
    server.stop()
    assert [turnlog(verb, *server.store_flags()).code for verb in ("rebuild", "audit")] == [0, 0]
    assert listed(server.start().client(bound)) == {match_id}
