"""Conflicts and failed commits, each forced to happen in one order."""

import asyncio
import threading

import pytest
from eventsourcing.persistence import OperationalError

from tests.referee.jobs import last_seq, send, stored_match, throwing
from tests.support.plugin import PAPER, ROCK
from turnlog.engine import Refusal
from turnlog.match.model.actions import OPERATOR, Action
from turnlog.referee.live_match import Phase
from turnlog.referee.unit_of_work import Job
from turnlog.v1.log_pb2 import Paused


def break_next_commit(node, *, stored):
    """The database goes away during the next commit, after storing it or before."""
    recorder = node.store.log.recorder

    def insert_events(*args, **kwargs):
        del recorder.insert_events
        if stored:
            recorder.insert_events(*args, **kwargs)
        raise OperationalError("the connection was lost")

    recorder.insert_events = insert_events


def commits_of(node):
    commits = []
    node.referee.commits.listeners.append(commits.append)
    return commits


def test_a_move_on_a_stale_copy_is_decided_again_on_the_true_one(run, node, new_node):
    match_id, commits = stored_match(node), commits_of(node)
    run(node.referee.head(match_id))
    run(send(new_node(), match_id, (1, ROCK)))

    assert run(send(node, match_id, (2, PAPER))) == [6]
    assert [(commit.conflicts, len(commit.states)) for commit in commits] == [(1, 0), (0, 1)]


def test_a_move_that_another_node_made_illegal_is_refused(run, node, new_node):
    match_id = stored_match(node)
    run(node.referee.head(match_id))
    run(send(new_node(), match_id, (1, ROCK)))

    [refusal] = run(send(node, match_id, (1, PAPER)))

    assert refusal.rule == "GEN-1"
    assert last_seq(node, match_id) == 5


def test_one_conflict_does_not_hold_back_the_rest_of_its_group(run, node, new_node):
    stale, fresh = stored_match(node), stored_match(node, match_id="other")
    run(node.referee.head(stale)), run(node.referee.head(fresh))
    run(send(new_node(), stale, (1, ROCK)))
    commits = commits_of(node)

    async def both():
        return await asyncio.gather(send(node, stale, (2, ROCK)), send(node, fresh, (2, ROCK)))

    assert run(both()) == [[6], [5]]
    assert (commits[0].conflicts, [state.match_id for state in commits[0].states]) == (1, [fresh])


@pytest.mark.parametrize("stored", [False, True])
def test_a_retry_after_a_failed_commit_is_applied_once(run, node, stored):
    match_id = stored_match(node)
    break_next_commit(node, stored=stored)

    failed = run(send(node, match_id, (1, ROCK, "first"), (1, ROCK, "refused")))

    assert [type(error) for error in failed] == [OperationalError, OperationalError]
    assert run(node.referee.head(match_id)).seq == 4 + stored
    assert run(send(node, match_id, (1, ROCK, "first"), (2, ROCK, "second"))) == [5, 6]
    assert (last_seq(node, match_id), node.referee.scheduler.pending) == (6, 0)


def test_a_retry_that_would_be_legal_again_gets_its_first_answer(run, node):
    match_id = stored_match(node)
    run(send(node, match_id, (1, ROCK, "once"), (2, ROCK)))

    again, changed = run(send(node, match_id, (1, ROCK, "once"), (1, PAPER, "once")))

    assert (again, changed.reason_name) == (5, "REQUEST_ID_REUSED")
    assert last_seq(node, match_id) == 6


def test_a_job_that_fails_half_way_leaves_nothing_and_spares_its_neighbours(run, node):
    match_id = stored_match(node)

    def pause_twice(work):
        work.append(Action(OPERATOR, Paused()))
        work.append(Action(OPERATOR, Paused()))

    async def three():
        jobs = [throwing(1, ROCK), Job(pause_twice), throwing(2, ROCK)]
        answers = [node.referee.submit(match_id, job) for job in jobs]
        return await asyncio.gather(*answers, return_exceptions=True)

    first, failed, last = run(three())

    assert (first.seq, type(failed), last.seq) == (5, Refusal, 6)
    assert last_seq(node, match_id) == 6


def test_a_match_goes_through_its_phases_and_shows_nothing_before_the_commit(run, node):
    match_id, release = stored_match(node), threading.Event()

    async def phases():
        node.threads.commit(release.wait)
        answer = node.referee.submit(match_id, throwing(1, ROCK))
        live = node.referee.cache.peek(match_id)
        seen = [live.phase]
        while not answer.done():
            await asyncio.sleep(0)
            if live.phase is not seen[-1]:
                seen.append(live.phase)
            if live.phase is Phase.COMMITTING:
                shown_meanwhile = live.head.seq
                release.set()
        return seen, shown_meanwhile, live.head.seq

    assert run(phases()) == ([Phase.LOADING, Phase.READY, Phase.COMMITTING, Phase.IDLE], 4, 5)
