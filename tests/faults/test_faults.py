import sys
from pathlib import Path

import pytest

if sys.platform != "linux":
    pytest.skip("the fault harness needs Linux", allow_module_level=True)

from tests.faults.harness import (
    problems_in,
    problems_in_feed,
    run,
    timely_moves_lost,
    unfair_timeouts,
)
from tests.faults.sites import Node, PostgresSite, SQLiteSite
from tests.faults.traffic import Evidence
from tests.support.records import Offline
from turnlog.v1.log_pb2 import ACTOR_KIND_CLOCK, Header

pytestmark = pytest.mark.timeout(900)


class HastyServer(Node):
    program = Path(__file__).with_name("hasty.py")


def test_every_kind_of_fault_loses_nothing_on_postgresql(postgres_installed, tmp_path):
    report = run(PostgresSite(tmp_path, size=2), tmp_path, faults=18, seed=1)

    assert (report.problems, len(report.faults)) == ([], 18)
    assert report.totals["retries of a change"]


def test_every_kind_of_fault_loses_nothing_on_sqlite(tmp_path):
    report = run(SQLiteSite(tmp_path), tmp_path, faults=10, seed=1)

    assert (report.problems, len(report.faults)) == ([], 10)


def test_the_harness_notices_an_acknowledgement_before_the_commit(postgres_installed, tmp_path):
    site = PostgresSite(tmp_path, HastyServer, size=1)
    site.faults = [site.cut_commit_request]

    # Only a cut commit that holds a caller's move can show it.
    report = run(site, tmp_path, faults=10, seed=1)

    assert any("which is not its entry" in problem for problem in report.problems), report


@pytest.mark.parametrize(
    ("seen", "is_fine"),
    [([1, 2, 3, 4], True), ([1, 2, 4], False), ([1, 2, 2, 3, 4], False), ([1, 2, 3], False)],
)
def test_the_harness_notices_a_watchers_gap_or_repeat(seen, is_fine):
    entries = Offline().entries
    evidence = Evidence("", watched=[entries[seq - 1].receipt for seq in seen])

    assert (not list(problems_in(evidence, entries))) == is_fine


@pytest.mark.parametrize(
    ("seen", "is_fine"),
    [("a1 b1 a2", True), ("a1 b1", False), ("a1 b1 b1 a2", False), ("b1 a1 a2", False)],
)
def test_the_harness_notices_an_entry_that_the_feed_missed_repeated_or_moved(seen, is_fine):
    seen, whole = ([(e[0], int(e[1]), e) for e in text.split()] for text in (seen, "a1 b1 a2"))

    assert (not list(problems_in_feed(seen, whole, set(whole)))) == is_fine


@pytest.mark.parametrize(("second", "is_fair"), [(15, False), (16, True)])
def test_the_harness_notices_a_timeout_for_the_time_of_an_outage(second, is_fair):
    opened = Header(time={"seconds": 10}, awaited=[{"deadline": {"seconds": 12}}])
    timeout = Header(time={"seconds": second}, actor={"kind": ACTOR_KIND_CLOCK}, played={})

    assert (not list(unfair_timeouts([opened, timeout], [(11_000, 15_000)]))) == is_fair


@pytest.mark.parametrize(("sent", "is_lost"), [(11_000, True), (12_100, False)])
def test_the_harness_notices_a_timely_move_that_lost_to_the_clock(sent, is_lost):
    opened = Header(awaited=[{"seat": 1, "decision_id": 4, "deadline": {"seconds": 12}}])
    timeout = Header(actor={"kind": ACTOR_KIND_CLOCK, "seat": 1}, played={})

    assert bool(list(timely_moves_lost([opened, timeout], [(opened.awaited[0], sent)]))) == is_lost
