"""The order in which callers are served. No test here depends on how fast the machine is."""

import asyncio

import pytest

from tests.referee.jobs import send, stored_match
from tests.support.plugin import ROCK, first_to
from turnlog.admission.shares import ALLOWANCE_SECONDS, BURST_SECONDS, Shares
from turnlog.engine import Invalid
from turnlog.referee.group_commit import JOBS_FOR_ONE_MATCH
from turnlog.server.auth.tokens import Caller
from turnlog.server.history import reads
from turnlog.v1.admin_service_pb2 import ROLE_SEAT, ROLE_SERVICE

NEVER_FORGIVEN = 1e-9


def seat(number, token_id="token"):
    return Caller(ROLE_SEAT, token_id, token_id, 0, "match", number)


async def note(order, name):
    order.append(name)


def test_a_seat_has_one_share_however_many_tokens_and_staff_have_none():
    shares = Shares(1)

    assert shares.of(seat(1, "one")) is shares.of(seat(1, "other")) is not shares.of(seat(2))
    assert shares.of(Caller(ROLE_SERVICE, "site", "token", 0)) is None


def test_who_owes_least_is_served_first_and_who_owes_a_burst_waits(run):
    async def served():
        shares, order = Shares(NEVER_FORGIVEN), []
        debts = {"greedy": 2 * BURST_SECONDS, "busy": 0.1, "active": 0.01, "light": 0}
        tasks = []
        for number, (name, debt) in enumerate(debts.items(), start=1):
            share = shares.of(seat(number))
            share.charge(debt)
            tasks += [asyncio.create_task(share.metered(note(order, name))) for _ in range(2)]
        pacer = asyncio.create_task(shares.run())
        await asyncio.wait(tasks[2:])
        await asyncio.sleep(0.05)
        pacer.cancel()
        return order, shares.slowed

    assert run(served()) == (["light", "light", "active", "active", "busy", "busy"], 1)


def test_work_that_is_cancelled_while_it_waits_its_turn_cleans_up(run):
    async def cancelled():
        share, order = Shares(NEVER_FORGIVEN).of(seat(1)), []

        async def work():
            try:
                share.charge(2 * ALLOWANCE_SECONDS)
                await asyncio.sleep(0)
                order.append("went on")
            finally:
                order.append("cleaned up")

        task = asyncio.create_task(share.metered(work()))
        await asyncio.sleep(0.01)
        task.cancel()
        await asyncio.wait([task])
        return order, task.cancelled()

    assert run(cancelled()) == (["cleaned up"], True)


@pytest.mark.sqlite_only
def test_a_long_queue_for_one_match_leaves_room_for_another(run, node):
    busy, other = stored_match(node, options=first_to(1000)), stored_match(node, match_id="other")
    run(node.referee.head(busy)), run(node.referee.head(other))
    commits = []
    node.referee.commits.listeners.append(commits.append)

    async def both():
        queue = [(1 + number % 2, ROCK) for number in range(1200)]
        await asyncio.gather(send(node, busy, *queue), send(node, other, (1, ROCK)))

    run(both())

    assert [state.match_id for state in commits[0].states] == [busy] * JOBS_FOR_ONE_MATCH + [other]


@pytest.mark.sqlite_only
def test_one_callers_many_reads_do_not_come_before_anothers(run, node):
    match_id, order = stored_match(node), []

    async def read(number):
        await node.history.read(seat(number), True, reads.snapshot_at, match_id, 2)
        order.append(number)

    async def all_of_them():
        await asyncio.gather(*[read(1) for _ in range(200)], read(2))

    run(all_of_them())

    assert order.index(2) < 100


def test_calls_that_fail_at_once_are_charged_for_and_served_one_to_a_slice(run):
    async def served():
        share, order = Shares(NEVER_FORGIVEN).of(seat(1)), []

        async def refused():
            order.append("refused")
            raise Invalid("request", "is empty")

        async def call():
            with pytest.raises(Invalid):
                await share.metered(refused())

        tasks = [asyncio.create_task(call()) for _ in range(100)]
        await asyncio.sleep(0)
        at_once = len(order)
        for _ in range(50):
            share.serve_slice()
            await asyncio.sleep(0)
        for task in tasks:
            task.cancel()
        return at_once, len(order) - at_once

    at_once, in_slices = run(served())

    assert at_once <= 4
    assert in_slices == 50
