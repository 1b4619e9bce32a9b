"""The log is an eventsourcing application, and works as that library's documentation says."""

import pytest
from eventsourcing.application import AggregateNotFoundError
from eventsourcing.persistence import IntegrityError

from tests.support.plugin import PAPER, ROCK, throw
from tests.support.records import Offline
from turnlog.match.model.actions import SEAT, Action


def throws(match, seat, shape):
    match.append(Action.sending(SEAT, seat, throw(shape)), 0, bytes([seat]) * 16)
    return match


def test_a_saved_match_comes_back_from_the_repository_and_plays_on(store):
    match = Offline().match
    store.log.save(match)
    loaded = store.log.repository.get(match.id)

    assert not match.pending_events
    assert (loaded.version, loaded.seed) == (4, match.seed)

    store.log.save(throws(loaded, 1, ROCK))

    assert store.log.repository.get(match.id).head.state == throws(match, 1, ROCK).head.state
    assert store.log.repository.get(match.id, version=2).version == 2
    store.database.sequence()
    notified = store.log.notification_log.select(4, 10)
    assert [(n.id, n.originator_version) for n in notified] == [(4, 4), (5, 5)]


def test_saving_an_unchanged_match_stores_nothing(store):
    match = Offline().match
    store.log.save(match)

    assert store.log.save(match) == []


def test_an_unknown_match_is_not_found(store):
    assert "nobody's" not in store.log.repository
    with pytest.raises(AggregateNotFoundError):
        store.log.repository.get("nobody's")


def test_the_second_of_two_saves_from_one_version_conflicts(store):
    match = Offline().match
    store.log.save(match)
    other = store.log.repository.get(match.id)
    store.log.save(throws(match, 1, ROCK))

    with pytest.raises(IntegrityError):
        store.log.save(throws(other, 1, PAPER))


def test_a_snapshot_is_taken_and_used(store):
    match = throws(Offline().match, 1, ROCK)
    store.log.save(match)

    store.log.take_snapshot(match.id, version=4)

    [snapshot] = store.log.snapshots.get(match.id)
    assert snapshot.originator_version == 4
    assert snapshot.mutate(None).head.entry.hash == match.head.header.previous_hash
    assert store.log.repository.get(match.id).head.state == match.head.state
