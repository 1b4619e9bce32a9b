"""When clocks fire, and whose first."""

import asyncio
from os import urandom

import pytest

from tests.referee.test_shares import service
from tests.support.playing import clock
from tests.support.plugin import HANDS
from tests.support.records import Offline
from turnlog.referee.background import timekeeper
from turnlog.referee.changes import NewMatch
from turnlog.referee.unit_of_work import Job
from turnlog.store.namespaces import match_id_in, tag_for
from turnlog.store.rows import Append
from turnlog.v1.log_pb2 import ACTOR_KIND_CLOCK, Created, Opening


def overdue(node, namespace, number):
    """Matches from 1970, whose first timeout ends them."""
    terms = {"clock": clock(seconds=1, max_timeouts=1)}
    ids = [match_id_in(tag_for(namespace), urandom(16)) for _ in range(number)]
    node.store.log.save_group([Append(Offline(match_id=i, **terms).match, [], []) for i in ids])
    node.store.project_all()
    return ids


@pytest.fixture
def ended(node):
    """The matches that the clock has ended, in order."""
    found = []
    node.referee.commits.listeners.append(
        lambda commit: found.extend(
            state.match_id
            for state in commit.states
            if state.is_over and state.header.actor.kind == ACTOR_KIND_CLOCK
        )
    )
    return found


async def until(holds):
    async with asyncio.timeout(60):
        while not holds():
            await asyncio.sleep(0.01)


@pytest.mark.sqlite_only
def test_a_deadline_waits_for_the_moves_that_its_own_namespace_sent_before_it(run, node, ended):
    def start(namespace):
        match_id = match_id_in(tag_for(namespace), urandom(16))
        terms = Created(seats=2, clock=clock(seconds=0.1, max_timeouts=1))
        new = NewMatch(HANDS, terms, Opening(), ["a", "b"], {}, [], start=True)
        node.referee.submit(match_id, Job(new))
        return match_id

    async def play():
        timekeeper.Timekeeper(node.referee, node.shares)
        with node.shares.of(service("busy")).tenant.holding_moves():
            busy, quiet = start("busy"), start("quiet")
            await until(lambda: ended)
            await asyncio.sleep(0.1)
            assert ended == [quiet]
        await until(lambda: busy in ended)

    run(play())


def test_one_namespaces_many_deadlines_all_fire_and_do_not_come_before_anothers(
    run, node, ended, monkeypatch
):
    monkeypatch.setattr(timekeeper, "PAGE", 100)
    crowd, [lone] = overdue(node, "crowd", 450), overdue(node, "lone", 1)

    run(timekeeper.Timekeeper(node.referee, node.shares).poll())
    run(until(lambda: len(ended) == 451))

    assert set(ended) == {*crowd, lone}
    assert ended.index(lone) < 225
