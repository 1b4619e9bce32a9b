"""What registering a game enrols it in."""

from pathlib import Path

import pytest

from turnlog.registry import installed_games
from turnlog.testing import conformance_cases, playthrough, untested_rules

HERE = Path(__file__).parent
GAMES = list(installed_games())
every_game = pytest.mark.parametrize("game", GAMES, ids=lambda game: game.id)


def pytest_generate_tests(metafunc):
    if "case" in metafunc.fixturenames:
        seeds = range(metafunc.config.getoption("--seeds"))
        cases = [
            case
            for game in GAMES
            for case in conformance_cases(game, seeds, records=HERE / game.id / "records")
        ]
        metafunc.parametrize("case", cases, ids=str)


def test_conformance(case):
    case.run()


@every_game
def test_every_numbered_rule_has_a_test(game):
    assert untested_rules(game.rulebook, HERE / game.id) == []


@every_game
def test_rules_are_numbered_without_a_gap(game):
    numbers = sorted(int(rule.rpartition("-")[2]) for rule in game.rulebook.rules)

    assert numbers == list(range(1, len(numbers) + 1))


@pytest.mark.parametrize(
    ("game", "version"),
    [(game, version) for game in GAMES for version in range(1, game.rules_version + 1)],
    ids=lambda value: getattr(value, "id", value),
)
def test_the_recorded_playthrough_is_unchanged(game, version, accept):
    """A later version has a recording of its own only if it plays this match differently."""
    names = ["playthrough.txt", *(f"playthrough_{n}.txt" for n in range(2, version + 1))]
    files = [HERE / game.id / name for name in names]
    recorded = next((file for file in reversed(files) if file.exists()), files[0])
    played = playthrough(game, seats=3, rules_version=version)
    is_new = not recorded.exists() or played != recorded.read_text("utf-8")
    if accept and is_new and version == game.rules_version:
        recorded = files[-1]
        recorded.write_text(played, "utf-8")

    assert played == recorded.read_text("utf-8"), "Read the diff, then run pytest --accept."
