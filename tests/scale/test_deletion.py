"""Retention, and disabling and deleting a namespace."""

import shutil
import time
from datetime import timedelta

import pytest

from tests.scale.stores import (
    AT_ONCE,
    audits,
    await_removal,
    feed,
    is_sound,
    restarted,
    rows_of,
    run_until_killed,
)
from tests.support.damage import query
from tests.support.playing import clock, ended_hands, eventually, headers, play_round, start_hands
from tests.support.plugin import GAMES, ROCK, first_to, throw
from turnlog.audit.records.reading import read_record
from turnlog.audit.transparency import merkle
from turnlog.audit.verify import verify
from turnlog.client import Forbidden, InvalidRequest, NotFound
from turnlog.v1 import admin_service_pb2 as pb
from turnlog.v1 import log_pb2 as log

SECOND, YEAR = timedelta(seconds=1), timedelta(days=366)


def state_of(client, name):
    [namespace] = client.list_namespaces(namespace=name).namespaces
    return namespace.state


def await_deletion(client, name):
    eventually(lambda: state_of(client, name) == pb.NAMESPACE_STATE_DELETED)


def retain(client, name, retention=SECOND):
    return client.update_namespace(namespace=name, retention=retention, confirm=name).namespace


def is_deleted(client, match_id):
    try:
        client.get_match(match_id=match_id)
    except NotFound as error:
        return "has been deleted" in str(error)
    return False


def test_retention_takes_only_its_own_namespaces_matches_that_are_over(new_server):
    server = new_server()
    admin, site = server.client(), server.client_as("service", namespace="site")
    create = {"game": "hands", "options": first_to(1), "start": True, "request_id": "new"}
    create |= {"player_ids": ["ana-1987", "bo"], "labels": {"cup": "spring-1987"}}
    over = site.create_match(**create).match.match_id
    play_round(site, over)
    running, others = start_hands(site), ended_hands(admin)
    record, before = site.export_record(match_id=over), admin.get_checkpoint().checkpoint
    cursor = feed(site)[1].cursor

    retain(admin, "site")
    eventually(lambda: is_deleted(site, over))
    await_removal(server, over)

    assert [match.match_id for match in admin.list_matches().matches] == [others, running]
    with pytest.raises(NotFound, match="has been deleted"):
        site.create_match(**create)
    [told] = [item for item in feed(site, cursor=cursor) if item.header.match_id == over]
    assert told.header.deleted == log.Deleted(game="hands", retention=SECOND)
    assert verify(read_record(record), GAMES, server.keys()).valid
    grown = admin.get_consistency_proof(old_size=before.size)
    now = grown.checkpoint
    assert (now.origin, now.size) == (before.origin, before.size + 1)
    assert merkle.is_consistent(before.size, before.root, now.size, now.root, grown.hashes)
    for report in audits(server):
        assert (report["findings"], report["deleted_matches"]) == ([], 1)
    server.stop()
    assert b"-1987" not in server.stored_bytes()


@pytest.mark.sqlite_only
def test_an_audit_tells_a_deletion_from_a_match_that_was_made_to_vanish(new_server):
    server = new_server()
    match_id = ended_hands(server.client())
    server.stop()
    query(server, "INSERT INTO removals VALUES (?, 1, 6, 1, 6, x'', 1)", match_id)
    for table in ("entries", "seeds", "listing"):
        query(server, f"DELETE FROM {table}")
    ended_hands(server.start().client())

    assert all(report["findings"] for report in audits(server))


def test_deleting_a_namespace_takes_all_of_it_and_nothing_else(new_server, tmp_path, turnlog):
    folder = tmp_path / "archive"
    server = new_server(f"--archive={folder}", AT_ONCE)
    admin = server.client()
    site, other = (server.client_as("service", namespace=name) for name in ("site", "other"))
    archived, kept = ended_hands(site), ended_hands(other)
    running, lobby = start_hands(site), site.create_match(game="hands").match.match_id
    seat = server.client(site.create_token(role="ROLE_SEAT", match_id=running, seat=1).token)
    await_removal(server, archived, kept)
    others_feed = feed(other)

    unconfirmed = turnlog("namespace", "site", "--delete", f"--data={server.data}")
    assert (unconfirmed.code, "3 matches for good. 2 of them" in unconfirmed.err) == (2, True)
    ran = turnlog("namespace", "site", "--delete", "--confirm=site", f"--data={server.data}")

    assert ran.out.splitlines()[1].split() == ["site", "deleted", "0", "0", "forever"]
    assert all(is_deleted(admin, match_id) for match_id in (archived, running, lobby))
    assert [path.name[:36] for path in folder.glob("[!d]*/*/*")] == [kept]
    for call in (
        site.list_matches,
        lambda: seat.get_view(match_id=running),
        lambda: admin.create_token(role="ROLE_SUPPORT", namespace="site"),
    ):
        with pytest.raises(Forbidden, match="site has been deleted"):
            call()
    with pytest.raises(InvalidRequest, match="has been deleted"):
        admin.update_namespace(namespace="site", disabled=False)
    assert (feed(other), is_sound(server, kept)) == (others_feed, True)
    checkpoint = admin.get_checkpoint().checkpoint
    server.stop()
    assert turnlog("rebuild", *server.store_flags()).code == 0
    assert server.start().client().get_checkpoint().checkpoint == checkpoint
    assert [report["findings"] for report in audits(server)] == [[], []]


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    "step", ["delete_match", "Removals.add", "_drop_deleted", "Archive.delete", "Bucket.delete"]
)
def test_a_deletion_goes_on_after_a_kill_at_any_step(new_server, tmp_path, step):
    folder = tmp_path / "archive"
    server = new_server(f"--archive={folder}", AT_ONCE)
    site = server.client_as("service", namespace="site")
    match_id = ended_hands(site, player_ids=["ana-1987", "bo"])
    await_removal(server, match_id)
    server.stop()
    query(server, "INSERT INTO namespace_policies (tag, state) SELECT tag, 3 FROM namespaces")

    run_until_killed(server, step)

    await_deletion(server.start().client(), "site")
    assert [path.parts[-4] for path in folder.rglob("*.gz")] == ["deleted"]
    assert not query(server, "SELECT 1 FROM texts")
    assert audits(server)[0]["findings"] == []


@pytest.mark.sqlite_only
def test_an_object_that_a_kill_left_behind_goes_with_its_match(new_server, tmp_path):
    folder = tmp_path / "archive"
    server = new_server(f"--archive={folder}")
    match_id = ended_hands(server.client())
    server.stop()
    server.flags += (AT_ONCE,)
    run_until_killed(server, "Removals.add")
    assert list(folder.glob("default/*/*"))

    server.flags = (f"--archive={folder}",)
    retain(server.start().client(), "default")

    await_removal(server, match_id)
    assert not list(folder.glob("default/*/*"))


@pytest.mark.sqlite_only
def test_a_restore_deletes_a_namespace_again_and_suspends_a_retention(
    new_server, tmp_path, turnlog
):
    folder = tmp_path / "archive"
    server = new_server(f"--archive={folder}", AT_ONCE)
    admin = server.client()
    gone = ended_hands(server.client_as("service", namespace="site"))
    await_removal(server, gone)
    retain(admin, "default", timedelta(seconds=3))
    kept, ended = ended_hands(admin), time.monotonic()
    assert turnlog("backup", f"--data={server.data}", "-o", "backup").code == 0
    retain(admin, "default", timedelta(0))
    admin.delete_namespace(namespace="site", confirm="site")
    await_deletion(admin, "site")
    server.stop()

    restored = new_server(*server.flags, started=False)
    shutil.copytree("backup", restored.data)
    admin = restored.start().client()
    await_deletion(admin, "site")

    assert time.monotonic() - ended > 4
    assert (is_deleted(admin, gone), is_deleted(admin, kept)) == (True, False)
    assert "suspended since a restore" in turnlog("namespaces", f"--data={restored.data}").out
    assert audits(restored)[0]["findings"] == []


@pytest.mark.sqlite_only
def test_a_node_that_is_not_given_the_archive_deletes_nothing_from_it(new_server, tmp_path):
    server = new_server(f"--archive={tmp_path / 'archive'}", AT_ONCE)
    await_removal(server, ended_hands(server.client()))

    retain(restarted(server).client(), "default")

    eventually(lambda: "Only a node that is given --archive" in server.log_text())
    assert list(tmp_path.glob("archive/default/*/*"))


def test_a_disabled_namespace_loses_no_match_to_the_clock(new_server):
    server = new_server()
    admin, site = server.client(), server.client_as("service", namespace="site")
    timed = start_hands(site, clock=clock(seconds=3, max_timeouts=1))
    paused = start_hands(site)
    site.pause_match(match_id=paused, note="Lunch")
    seat = server.client(site.create_token(role="ROLE_SEAT", match_id=timed, seat=1).token)
    watch = seat.watch(match_id=timed)
    next(watch)

    admin.update_namespace(namespace="site", disabled=True)

    for call in (site.list_matches, lambda: list(watch), lambda: seat.get_view(match_id=timed)):
        with pytest.raises(Forbidden, match="site has been disabled"):
            call()
    assert play_round(admin, start_hands(admin)).receipt.seq == 6
    time.sleep(3)
    admin = restarted(server).client()
    with pytest.raises(Forbidden):
        site.list_matches()

    admin.update_namespace(namespace="site", disabled=False)

    seat.submit(match_id=timed, command=throw(ROCK))
    assert log.ACTOR_KIND_CLOCK not in [
        h.actor.kind for h in headers(site, timed) if h.HasField("played")
    ]
    assert site.get_match(match_id=paused).match.status == log.MATCH_STATUS_PAUSED


@pytest.mark.postgres_only
def test_every_node_refuses_a_disabled_namespace_and_forgets_a_deleted_match(new_node):
    here, there = new_node(), new_node()
    token = here.client().create_token(role="ROLE_SERVICE", subject="web", namespace="site").token
    match_id = start_hands(there.client(token))

    here.client().update_namespace(namespace="site", disabled=True)
    with pytest.raises(Forbidden):
        eventually(lambda: not there.client(token).list_games())
    here.client().delete_namespace(namespace="site", confirm="site")

    await_deletion(there.client(), "site")
    assert [is_deleted(node.client(), match_id) for node in (here, there)] == [True, True]
    assert rows_of(here, match_id) == 1


@pytest.mark.sqlite_only
def test_what_deletes_must_be_confirmed_by_someone_who_may(new_server):
    server = new_server()
    admin, own = server.client(), server.client_as("admin", namespace="site")
    server.client_as("service", namespace="other")
    assert retain(own, "site", YEAR).retention.ToTimedelta() == YEAR
    own.update_namespace(namespace="site", retention=2 * YEAR)

    for error, call, request in (
        (InvalidRequest, own.update_namespace, {"namespace": "site", "retention": YEAR}),
        (InvalidRequest, admin.update_namespace, {"namespace": "other", "retention": YEAR}),
        (InvalidRequest, admin.update_namespace, {"namespace": "site", "retention": -YEAR}),
        (InvalidRequest, admin.update_namespace, {"namespace": "*", "disabled": True}),
        (InvalidRequest, admin.update_namespace, {"namespace": "sight", "disabled": True}),
        (InvalidRequest, admin.delete_namespace, {"namespace": "site", "confirm": "other"}),
        (InvalidRequest, admin.delete_namespace, {"namespace": "default", "confirm": "default"}),
        (Forbidden, own.delete_namespace, {"namespace": "site", "confirm": "site"}),
        (Forbidden, own.update_namespace, {"namespace": "site", "disabled": True}),
        (Forbidden, own.update_namespace, {"namespace": "other", "retention": timedelta(0)}),
    ):
        with pytest.raises(error):
            call(**request)

    first = admin.list_namespaces(page_size=2)
    listed = [
        *first.namespaces,
        *admin.list_namespaces(page_token=first.next_page_token).namespaces,
    ]
    assert [(each.name, each.state, each.retention.seconds > 0) for each in listed] == [
        (name, pb.NAMESPACE_STATE_ACTIVE, name == "site") for name in ("default", "other", "site")
    ]
    assert own.list_namespaces().namespaces[:] == listed[2:]
