"""Plug-ins that follow the author's guide work."""

import shutil
import subprocess
import sys
from pathlib import Path

from grpc_tools import protoc

from turnlog.games.monopoly import Monopoly
from turnlog.testing import playthrough

ROOT = Path(__file__).parents[2]


def test_pig_passes_its_own_tests(tmp_path):
    pig = shutil.copytree(ROOT / "examples" / "pig", tmp_path / "pig")
    assert protoc.main(["protoc", f"-I{pig}", f"--python_out={pig}", "turnlog_pig/pig.proto"]) == 0

    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=pig, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout


class LoudMonopoly(Monopoly):
    def label(self, setup, command):
        return super().label(setup, command) + "!"

    def describe(self, setup, fact):
        return super().describe(setup, fact).upper()

    def bot(self, position, seat, rng):
        return self.default(position, seat)


def test_a_subclass_overrides_what_is_in_a_part():
    told = playthrough(LoudMonopoly(), seats=2, commands=30)

    assert "Seat 1: Decline the deed!" in told
    assert "THE CHANCE CARDS ARE SHUFFLED." in told
    assert "Buy the deed" not in told
