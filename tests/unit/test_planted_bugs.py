"""The conformance suite catches each planted bug, and says what to fix."""

import pytest

from tests.support import planted
from tests.support.whist import WHIST
from turnlog.testing import conformance_cases


def first_case(game, check, **more):
    return next(case for case in conformance_cases(game, **more) if check in case.name)


@pytest.mark.parametrize(
    ("game", "kind"),
    [
        (planted.RedactsNothing, "Dealt"),
        (planted.ShowsThePartnersDeal, "Dealt"),
        (planted.ShowsSpectatorsTheDeal, "Dealt"),
        (planted.ShowsOneCardOfEachDeal, "Dealt"),
        (planted.QuotesAHandInAnIdleEvent, "Dealt"),
        (planted.ShowsTheCardDrawn, "Dealt"),
        (planted.ShowsTheStock, "Dealt"),
        (planted.ShowsTheThrow, "Thrown"),
        *planted.ONE_KIND_OF_EVENT,
    ],
)
def test_an_event_that_tells_a_secret_is_named(game, kind):
    with pytest.raises(AssertionError, match=f"{kind} tells .* Blank the secret in `redact`"):
        first_case(game(), "events_keep_secrets").run()


@pytest.mark.parametrize(
    ("game", "check", "complaint"),
    [
        (planted.TellsTheHandsInASentence, "secrets", "`describe` or `explain` tells"),
        (planted.ShowsTheHandsOnTheTable, "secrets", "`show` tells"),
        (planted.RefusesByWhoHoldsTheCard, "mixed_play", "Refuse only for what the seat can see"),
        (planted.ViewHidesNothing, "mixed_play", "can see a secret"),
        (planted.SamplesCardsTwice, "mixed_play", "`sample_hidden` gave an impossible state"),
        (planted.DealsFromASet, "determinism", "in another process.* Put `sorted` around it"),
        (planted.DealsByGlobalRandom, "mixed_play", "`setup` gave two answers"),
        (planted.DealsByGlobalRandom, "determinism", r"planted.py, line \d+ uses the global"),
        (planted.BreaksTiesByItsOwnRandom, "determinism", "own record does not verify: "),
        (planted.ScoresByTheHour, "determinism", r"planted.py, line \d+ reads the clock"),
        (planted.ScoresByTheYear, "determinism", r"planted.py, line \d+ reads the clock"),
    ],
)
def test_each_other_bug_is_caught(game, check, complaint):
    with pytest.raises(AssertionError, match=complaint):
        first_case(game(), check).run()


def test_a_changed_rule_fails_the_kept_records_until_it_has_a_version_of_its_own(tmp_path):
    def check(game):
        first_case(game, "old_records", records=tmp_path).run()

    with pytest.warns(UserWarning, match="version_1. Commit it"):
        check(WHIST)
    with pytest.raises(AssertionError, match=r"12 kept records no longer .* Raise `rules_version`"):
        check(planted.ScoresDouble())
    with pytest.warns(UserWarning, match="version_2. Commit it"):
        check(planted.ScoresDoubleFromVersion2())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("game", "check"),
    [
        (planted.LogsItsMoves, "determinism"),
        (planted.PlayAndDraw, "secrets"),
        (planted.ReadsOutItsCardsUndeclared, "secrets"),
    ],
)
def test_a_correct_game_that_looks_suspicious_passes(game, check):
    first_case(game(), check).run()


def test_a_game_that_no_other_process_can_load_passes_with_a_warning():
    class Local(type(WHIST)):
        pass

    with pytest.warns(UserWarning, match="No other process can load the game"):
        first_case(Local(), "determinism").run()
