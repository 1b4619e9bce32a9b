"""When calls that wait inside gRPC add up to an outage."""

from contextlib import closing
from types import SimpleNamespace

import pytest

from turnlog.referee.threads import Threads
from turnlog.referee.uptime import pace


@pytest.mark.parametrize(("wait", "is_outage"), [(0.2, False), (0.8, True)])
def test_a_run_of_long_waits_is_an_outage_though_none_lasts_a_second(monkeypatch, wait, is_outage):
    now = 100.0
    monkeypatch.setattr(pace, "time", SimpleNamespace(monotonic=lambda: now))
    with closing(Threads()) as threads:
        watched = pace.Pace(threads)
        for _ in range(10):
            watched.queued_since = now
            now += wait
            assert watched.behind_for() >= wait - 0.001

        assert watched.is_outage == is_outage
