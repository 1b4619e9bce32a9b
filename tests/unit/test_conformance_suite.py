"""The suite passes a sound game with secrets, and fails each kind of unsound one."""

import pytest

from tests.support.plugin import HANDS, Hands, hands_pb2
from turnlog.engine import Awaited, Refusal
from turnlog.testing import conformance_cases


@pytest.mark.parametrize("case", conformance_cases(HANDS), ids=str)
def test_the_test_game_conforms(case):
    case.run()


class ShowsThrows(Hands):
    def view(self, position, viewer):
        return position.state

    def resample(self, position, viewer, rng):
        return HANDS.resample(position, viewer, rng)


class OffersWhatItRefuses(Hands):
    def legal(self, position, seat):
        return (
            [*commands, hands_pb2.Throw(shape=4)]
            if (commands := super().legal(position, seat))
            else []
        )


class HidesALegalCommand(Hands):
    def legal(self, position, seat):
        return super().legal(position, seat)[:1]


class ChangesStateBehindTheLog(Hands):
    def decide(self, table, seat, command):
        super().decide(table, seat, command)
        table.state.round += 1


class CitesNoRule(Hands):
    def out_of_turn(self, position, seat, command):
        raise Refusal("H-99", "Wait.")


class AwaitsASeatWithNoMove(Hands):
    def awaited(self, position):
        return [Awaited(seat, "throw", position.state.round) for seat in (1, 2)]


class LeaksThroughTheStanding(Hands):
    def standing(self, position):
        return position.state.shapes


class ChecksNothing(Hands):
    def check(self, position):
        pass


@pytest.mark.parametrize(
    ("game", "complaint"),
    [
        (ShowsThrows, "can see a secret"),
        (OffersWhatItRefuses, "was offered"),
        (HidesALegalCommand, "legal but not listed"),
        (ChangesStateBehindTheLog, "folding the events"),
        (CitesNoRule, "H-99 is not in the rulebook"),
        (AwaitsASeatWithNoMove, "has no legal command"),
        (LeaksThroughTheStanding, "the standing depends on a secret"),
        (ChecksNothing, "`check` accepted this position"),
    ],
)
def test_an_unsound_game_fails(game, complaint):
    cases = [case for case in conformance_cases(game(), range(4)) if "mixed_play" in case.name]
    complaints = []
    for case in cases:
        try:
            case.run()
        except Exception as error:
            complaints += [str(error), *error.__notes__]

    assert any(complaint in text for text in complaints)
