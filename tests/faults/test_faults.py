import sys
from pathlib import Path

import pytest

if sys.platform != "linux":
    pytest.skip("the fault harness needs Linux", allow_module_level=True)

from tests.faults.harness import problems_in, run
from tests.faults.sites import PostgresSite, SQLiteSite
from tests.faults.traffic import Evidence
from tests.support.records import Offline
from tests.support.server import Server


class HastyServer(Server):
    def command(self):
        python, _, _, *arguments = super().command()
        return [python, Path(__file__).with_name("hasty.py"), *arguments]


def test_every_kind_of_fault_loses_nothing_on_postgresql(postgres_installed, tmp_path):
    report = run(PostgresSite(tmp_path, size=2), tmp_path, faults=8, seed=1)

    assert (report.problems, len(report.faults)) == ([], 8)
    assert report.totals["retries of a change"]


def test_every_kind_of_fault_loses_nothing_on_sqlite(tmp_path):
    report = run(SQLiteSite(tmp_path), tmp_path, faults=3, seed=1)

    assert (report.problems, len(report.faults)) == ([], 3)


def test_the_harness_notices_an_acknowledgement_before_the_commit(postgres_installed, tmp_path):
    site = PostgresSite(tmp_path, HastyServer, size=1)
    site.faults = [site.cut_commit_request, site.fill_disk]

    report = run(site, tmp_path, faults=4, seed=1)

    assert any("the log has it at []" in problem for problem in report.problems)


@pytest.mark.parametrize(
    ("seen", "is_fine"),
    [([1, 2, 3, 4], True), ([1, 2, 4], False), ([1, 2, 2, 3, 4], False), ([1, 2, 3], False)],
)
def test_the_harness_notices_a_watchers_gap_or_repeat(seen, is_fine):
    entries = Offline().entries
    evidence = Evidence("", watched=[entries[seq - 1].receipt for seq in seen])

    assert (not list(problems_in(evidence, entries))) == is_fine
