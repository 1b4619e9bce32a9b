"""Builds the card game that `turnlog new-game` writes, for this process and for servers."""

import atexit
import importlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

from grpc_tools import protoc

from tests.support import plugin
from turnlog.cli.commands.new_game import STARTER
from turnlog.match.gameplay.envelope import envelopes

_built = Path(tempfile.mkdtemp(prefix="turnlog-whist-"))
atexit.register(shutil.rmtree, _built, ignore_errors=True)

_code = _built / "code"
shutil.copytree(STARTER / "turnlog_whist", _code / "turnlog_whist")
_flags = [f"-I{_code}", f"--python_out={_code}"]
assert protoc.main(["protoc", *_flags, "turnlog_whist/whist.proto"]) == 0
_info = _built / "registration" / "whist-1.0.dist-info"
_info.mkdir(parents=True)
(_info / "METADATA").write_text("Metadata-Version: 2.1\nName: whist\nVersion: 1.0\n")
(_info / "entry_points.txt").write_text(
    "[turnlog.games]\nwhist = turnlog_whist:Whist\nneighbours = neighbours:Neighbours\n"
)
(_code / "neighbours.py").write_text("""
from turnlog_whist import Whist

class Neighbours(Whist):
    id = "neighbours"

    def seat_teams(self, setup):
        return [[1, 2], [3, 4]]
""")

WITH_WHIST = {"PYTHONPATH": os.pathsep.join([*plugin.PYTHONPATH, str(_code), str(_info.parent)])}
sys.path.append(str(_code))
whist = importlib.import_module("turnlog_whist")
Whist, whist_pb2 = whist.Whist, whist.pb

WHIST = Whist()


def play_card(card):
    return envelopes(WHIST).command(whist_pb2.Play(card=card))
