"""The log's time, from one check-in to the next, with every clock in the test's hands."""

import pytest

from turnlog.referee.uptime.log_clock import PATIENCE, LogClock, Reading
from turnlog.store.uptime import Shared

START, HOUR = 1_800_000_000_000, 3_600_000


class Site:
    """Nodes on one database. `true_time` counts from the start, like a steady clock."""

    def __init__(self, nodes=1):
        self.true_time = self.clock_error = 0
        self.shared = Shared()
        self.clocks = [LogClock()] * nodes
        self.run(1)

    def run(self, seconds):
        """Returns how far each node's time is then from the true time."""
        for _ in range(seconds):
            self.true_time += 1000
            for number, before in enumerate(self.clocks):
                wall = START + self.true_time + self.clock_error
                clock = before.after(Reading(self.true_time, wall, self.true_time), self.shared)
                alive = max(self.shared.alive, clock.time_at(self.true_time))
                self.clocks[number], self.shared = clock, Shared(alive, 0, clock.skew)
        return [clock.time_at(self.true_time) - START - self.true_time for clock in self.clocks]


@pytest.mark.parametrize("error", [HOUR, -HOUR, 2000, -2000])
def test_no_node_follows_a_step_or_its_correction(error):
    site = Site(nodes=3)

    site.clock_error = error
    assert site.run(3) == [0, 0, 0]
    site.clock_error = 0

    assert site.run(3) == [0, 0, 0]
    assert site.shared.clock_skew == 0


def test_drift_is_followed():
    site = Site()
    for site.clock_error in range(0, 5000, 100):
        assert site.run(1) == [site.clock_error]


def test_a_node_that_starts_after_a_step_takes_the_others_time():
    site = Site()
    site.clock_error = -HOUR
    site.run(1)

    site.clocks.append(LogClock())

    assert site.run(1) == [0, 0]


def test_time_does_not_go_back_when_the_clock_was_put_back_while_no_node_ran():
    site = Site()
    site.clock_error, site.clocks = -HOUR, [LogClock()]

    assert site.run(1) == [-1000]
    assert site.clocks[0].step == -HOUR + 1000


def test_every_node_jumps_to_a_clock_that_stays_ahead():
    site = Site(nodes=2)
    site.clock_error = HOUR

    assert site.run(PATIENCE // 1000) == [0, 0]
    assert site.run(1) == [HOUR, HOUR]
    assert (site.run(5), site.shared.clock_skew) == ([HOUR, HOUR], 0)


def test_time_runs_half_a_percent_slow_until_a_clock_that_stays_behind_catches_up():
    site = Site(nodes=2)
    site.clock_error = -10_000

    assert site.run(1000) == pytest.approx([-5000, -5000], rel=0.1)
    assert (site.run(1100), site.shared.clock_skew) == ([-10_000, -10_000], 0)


def test_a_slow_reading_is_not_taken_for_a_step():
    site = Site()
    slow = Reading(site.true_time, START + site.true_time, site.true_time + 4000)

    assert site.clocks[0].after(slow, site.shared) == site.clocks[0]
