"""The commands, flags, variables, `--json` keys and metrics of the last release are still there."""

from pathlib import Path

from tests.compatibility.operator_api import listing, parsed

RELEASED = parsed(Path(__file__).with_name("operator_api.txt").read_text())


def test_nothing_that_was_released_is_lost_and_nothing_more_is_required(tmp_path):
    today, lost, newly_required = listing(tmp_path), [], []

    for heading, old in RELEASED.items():
        new = today.get(heading, [])
        lost += [(heading, name) for name in old if not {name, name.rstrip("!")} & set(new)]
        newly_required += [(heading, name) for name in new if name[-1] == "!" and name not in old]

    assert (lost, newly_required) == ([], [])
