"""Test tools for a game's author: given/when/then, and the suite that every game must pass."""

from turnlog.testing.conformance import Case, conformance_cases
from turnlog.testing.coverage import untested_rules
from turnlog.testing.playthrough import playthrough, win_rate
from turnlog.testing.scenario import Answer, Scenario, given

__all__ = [
    "Answer",
    "Case",
    "Scenario",
    "conformance_cases",
    "given",
    "playthrough",
    "untested_rules",
    "win_rate",
]
