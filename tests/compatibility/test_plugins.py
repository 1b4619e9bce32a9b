"""Plug-ins written against the last release work unchanged, as does the guide's example."""

import shutil
import subprocess
import sys
from random import Random

import pytest
from grpc_tools import protoc

from tests.support.release import ROOT, released_folder
from turnlog.deeds.v1.deeds_pb2 import DeclareBankruptcy, EndTurn, Roll
from turnlog.games.monopoly import Monopoly
from turnlog.games.monza import Monza
from turnlog.monza.v1 import monza_pb2
from turnlog.testing import given, playthrough


@pytest.mark.parametrize("written_for", ["the release", "today"])
def test_pig_passes_its_own_tests(tmp_path, written_for):
    if written_for == "today":
        pig = shutil.copytree(ROOT / "examples" / "pig", tmp_path / "pig")
    else:
        pig = released_folder("examples/pig", tmp_path)
    assert protoc.main(["protoc", f"-I{pig}", f"--python_out={pig}", "turnlog_pig/pig.proto"]) == 0

    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=pig, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout


class LoudMonopoly(Monopoly):
    label = staticmethod(lambda setup, command: Monopoly.label(setup, command) + "!")

    def describe(self, setup, fact):
        return super().describe(setup, fact).upper()

    def bot(self, position, seat, rng):
        return self.default(position, seat)


def test_a_subclass_overrides_what_is_now_in_a_part():
    told = playthrough(LoudMonopoly(), seats=2, commands=30)

    assert "Seat 1: Decline the deed!" in told
    assert "THE CHANCE CARDS ARE SHUFFLED." in told
    assert "Buy the deed" not in told


def test_a_method_that_was_static_is_called_on_the_class_or_on_a_game():
    position, game = given(Monza()).position, Monza()

    assert Monza.default(position, seat=1) == game.default(position, 1) == monza_pb2.Roll()
    assert Monza.bot(position, 1, Random(0)) == Monza.bot(game, position, 1, Random(0))


def test_the_old_paths_of_the_shared_chapters_and_of_a_games_chapters_lead_to_the_same_code():
    from turnlog.parts.game import DeedsGame

    from turnlog.games.monopoly import building, rules, variant
    from turnlog.games.monopoly.rules import Rules
    from turnlog.parts import bankruptcy, turns

    assert issubclass(Monopoly, DeedsGame)
    assert Rules is variant.Rules
    assert building.build is rules.building.build
    assert [*turns.START.answers, *turns.END.answers] == [Roll, EndTurn]
    assert [*bankruptcy.DEBT.answers] == [DeclareBankruptcy]
