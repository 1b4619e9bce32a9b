"""Builds the test game into a folder that a server can have on its path, as a plug-in."""

import atexit
import importlib
import shutil
import sys
import tempfile
from pathlib import Path

from grpc_tools import protoc

from turnlog.match.gameplay.catalog import Catalog
from turnlog.match.gameplay.envelope import envelopes
from turnlog.registry import installed_games
from turnlog.v1.envelope_pb2 import Options

SOURCE = Path(__file__).with_name("hands")
_built = Path(tempfile.mkdtemp(prefix="turnlog-hands-"))
atexit.register(shutil.rmtree, _built, ignore_errors=True)

_code, _registration = _built / "code", _built / "registration"
shutil.copytree(SOURCE, _code)
assert protoc.main(["protoc", f"-I{_code}", f"--python_out={_code}", "hands.proto"]) == 0
_info = _registration / "hands-1.0.dist-info"
_info.mkdir(parents=True)
(_info / "METADATA").write_text("Metadata-Version: 2.1\nName: hands\nVersion: 1.0\n")
(_info / "entry_points.txt").write_text("[turnlog.games]\nhands = hands:Hands\n")

# Only servers get the entry point, so this process's registry holds the shipped games alone.
PYTHONPATH = [str(_code), str(_registration)]
sys.path.append(str(_code))
hands_pb2 = importlib.import_module("hands_pb2")
hands = importlib.import_module("hands")
Hands = hands.Hands

HANDS = Hands()
GAMES = Catalog([*installed_games(), HANDS])
ROCK, PAPER, SCISSORS = 1, 2, 3


def throw(shape):
    return envelopes(HANDS).command(hands_pb2.Throw(shape=shape))


def sabotage(step):
    return envelopes(HANDS).command(hands_pb2.Sabotage(step=step))


def first_to(target):
    return envelopes(HANDS).wrap(hands_pb2.Options(target=target), Options())


def state_in(view):
    return envelopes(HANDS).unwrap(view.state)
