"""Compiles the game's messages before the tests, so that they are never out of date."""

import subprocess
import sys
from pathlib import Path

PROTOC = [sys.executable, "-m", "grpc_tools.protoc", "-I.", "--python_out=.", "--pyi_out=."]

subprocess.run([*PROTOC, "turnlog_whist/whist.proto"], cwd=Path(__file__).parent, check=True)
