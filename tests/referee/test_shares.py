"""The order in which callers are served. No test here depends on how fast the machine is."""

import asyncio

import pytest

from tests.referee.jobs import send, stored_match, throwing
from tests.support.plugin import ROCK, first_to
from turnlog.admission import limits
from turnlog.admission.fair_queue import FairQueue
from turnlog.admission.shares import BURST_SECONDS, LIGHT_SECONDS, Shares
from turnlog.admission.slots import Slots
from turnlog.admission.turns import Turns
from turnlog.engine import Invalid
from turnlog.failures import Failure
from turnlog.server.auth.tokens import Caller
from turnlog.server.history import reads
from turnlog.v1.admin_service_pb2 import ROLE_SEAT, ROLE_SERVICE

NEVER_FORGIVEN = 1e-9


def seat(number, token_id="token", namespace=""):
    return Caller(
        ROLE_SEAT, token_id, token_id, 0, f"match {namespace}", number, namespace=namespace
    )


def service(namespace, subject="site"):
    return Caller(ROLE_SERVICE, subject, "token", 0, namespace=namespace)


async def note(order, name):
    order.append(name)


def test_a_seat_has_one_share_however_many_tokens():
    shares = Shares(1)

    assert shares.of(seat(1, "one")) is shares.of(seat(1, "other")) is not shares.of(seat(2))
    assert shares.of(service("a")) is not shares.of(service("b"))


def test_namespaces_get_equal_parts_however_many_callers_they_have_and_whatever_work_costs():
    shares, queue, used = Shares(1), FairQueue(), {"crowd": 0, "costly": 0}
    for number in range(3000):
        queue.push(shares.of(seat(1 + number % 100, namespace="crowd")), ("crowd", 0.001))
        queue.push(shares.of(service("costly")), ("costly", 0.02))

    for _ in range(2000):
        share, (namespace, cost) = queue.pop()
        share.charge(cost)
        used[namespace] += cost

    assert used["crowd"] == pytest.approx(used["costly"], rel=0.1)


def test_within_a_namespace_the_caller_that_has_cost_least_goes_first():
    shares, queue = Shares(1), FairQueue()
    for name, cost in (("busy", 0.1), ("idle", 0), ("active", 0.001)):
        shares.of(service("a", name)).charge(cost)
        queue.push(shares.of(service("a", name)), name)
    queue.push(None, "the node's own")

    assert [queue.pop()[1] for _ in range(4)] == ["the node's own", "idle", "active", "busy"]


def test_a_namespace_takes_every_thread_when_alone_and_leaves_one_when_it_has_a_rival():
    def taken(*namespaces):
        shares, slots, started = Shares(1), Slots(3), []
        greedy, *_ = [shares.of(service(name)) for name in namespaces]
        for number in range(10):
            slots.request(greedy, lambda number=number: not started.append(number))
        return started

    assert taken("a") == [0, 1, 2]
    assert taken("a", "b") == [0, 1]


def test_a_full_queue_sheds_the_work_of_whoever_filled_it_and_nobody_elses():
    shares, pending = Shares(1), limits.PendingJobs(100)
    for _ in range(100):
        pending.add(shares.of(service("a")))

    pending.add(shares.of(service("b")))
    pending.add(shares.of(seat(1, namespace="a")))
    with pytest.raises(Failure, match="overloaded"):
        pending.add(shares.of(service("a")))
    assert pending.total == 102


def test_who_owes_least_is_served_first_and_a_player_who_owes_a_burst_waits(run):
    async def served():
        shares, turns, order, tasks = Shares(NEVER_FORGIVEN), Turns(), [], []
        debts = {"greedy": 2 * BURST_SECONDS, "busy": 0.1, "active": 0.01, "light": 0}
        for number, (name, debt) in enumerate(debts.items(), start=1):
            share = shares.of(seat(number))
            share.charge(debt)
            tasks += [turns.spawn(share, note(order, name)) for _ in range(2)]
        await asyncio.wait(tasks[2:])
        await asyncio.sleep(0.05)
        return order, turns.slowed

    order, slowed = run(served())

    assert order == ["light", "light", "active", "active", "busy", "busy"]
    assert slowed == 1


def test_work_that_is_cancelled_while_it_waits_its_turn_cleans_up(run):
    async def cancelled():
        share, order = Shares(NEVER_FORGIVEN).of(seat(1)), []

        async def work():
            try:
                share.charge(2 * BURST_SECONDS)
                await asyncio.sleep(0)
                order.append("went on")
            finally:
                order.append("cleaned up")

        task = Turns().spawn(share, work())
        await asyncio.sleep(0.01)
        task.cancel()
        await asyncio.wait([task])
        return order, task.cancelled()

    assert run(cancelled()) == (["cleaned up"], True)


def test_calls_that_fail_at_once_are_charged_for_and_served_one_to_a_pass(run):
    async def served():
        share, turns, order = Shares(NEVER_FORGIVEN).of(seat(1)), Turns(), []

        async def refused():
            order.append("refused")
            raise Invalid("request", "is empty")

        async def call():
            with pytest.raises(Invalid):
                await turns.run(share, refused())

        tasks, counts = [asyncio.create_task(call()) for _ in range(100)], []
        while len(order) < 100:
            await asyncio.sleep(0)
            counts.append(len(order))
        await asyncio.gather(*tasks)
        return counts

    counts = run(served())

    assert counts[0] <= LIGHT_SECONDS * 1000 + 2
    assert len(counts) >= 95


def steps_of_a_flood_during(run, meanwhile):
    async def counted():
        shares, turns, steps = Shares(1), Turns(), []
        noisy, quiet = shares.of(service("noisy")), shares.of(service("quiet"))
        noisy.charge(BURST_SECONDS, held=10**6)

        async def flood():
            while True:
                noisy.charge(BURST_SECONDS)
                noisy.step_seconds = 1
                steps.append(1)
                await asyncio.sleep(0)

        floods = [turns.spawn(noisy, flood()) for _ in range(20)]
        while len(steps) < 50:
            await asyncio.sleep(0)
        before = len(steps)
        await meanwhile(turns, noisy, quiet)
        for task in floods:
            task.cancel()
        await asyncio.gather(*floods, return_exceptions=True)
        return len(steps) - before

    return run(counted())


async def passes(number):
    for _ in range(number):
        await asyncio.sleep(0)


def test_a_flood_is_not_served_while_grpc_still_has_its_calls_to_hand_over(run, monkeypatch):
    monkeypatch.setattr("turnlog.admission.turns.MOST_INTAKE_SECONDS", 3600)

    async def arrivals(turns, noisy, quiet):
        await passes(10)
        calls = []
        for _ in range(100):
            calls.append(turns.spawn(noisy, passes(0)))
            await passes(5)
        for call in calls:
            call.cancel()

    assert (
        steps_of_a_flood_during(run, arrivals)
        < steps_of_a_flood_during(run, lambda *_: passes(510)) / 4
    )


def test_a_flood_stands_aside_for_a_modest_namespaces_call(run, monkeypatch):
    monkeypatch.setattr("turnlog.admission.turns.EXPRESS_SECONDS", 3600)

    def call(turns, noisy, quiet):
        return turns.call(quiet, passes(500), is_move=True)

    assert (
        steps_of_a_flood_during(run, call)
        < steps_of_a_flood_during(run, lambda *_: passes(500)) / 4
    )


@pytest.mark.sqlite_only
def test_a_long_queue_for_one_match_leaves_room_for_another(run, node):
    busy, other = stored_match(node, options=first_to(1000)), stored_match(node, match_id="other")
    run(node.referee.head(busy)), run(node.referee.head(other))
    stored = []
    node.referee.commits.listeners.append(lambda commit: stored.extend(commit.states))

    async def both():
        queue = [(1 + number % 2, ROCK) for number in range(1200)]
        await asyncio.gather(send(node, busy, *queue), send(node, other, (1, ROCK)))

    run(both())

    assert [state.match_id for state in stored].index(other) <= limits.JOBS_FOR_ONE_MATCH


@pytest.mark.sqlite_only
def test_a_quiet_namespaces_move_overtakes_another_namespaces_queue(run, node):
    ids = [stored_match(node, match_id=f"match {n}", options=first_to(1000)) for n in range(41)]
    for match_id in ids:
        run(node.referee.head(match_id))
    stored = []
    node.referee.commits.listeners.append(lambda commit: stored.extend(commit.states))

    def submit(namespace, match_id, number):
        job = throwing(number, ROCK)
        job.share = node.shares.of(service(namespace))
        return node.referee.submit(match_id, job)

    async def both():
        flood = [submit("noisy", id_, 1 + n % 2) for id_ in ids[1:] for n in range(20)]
        await asyncio.gather(*flood, submit("quiet", ids[0], 1))

    run(both())

    assert [state.match_id for state in stored].index(ids[0]) <= 20
    assert len(stored) == 801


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
