"""The released Python client, against today's server."""

import subprocess
from pathlib import Path

from tests.support.released import released_python
from tests.support.server import environment

PROGRAM = Path(__file__).with_name("programs") / "released_client.py"
PRINTED = """\
winners 1 True
watched True
told True True
fed True
listed True
verified True
batch RuleRefused RULE_REFUSED MK-10 5 6
play RuleRefused RULE_REFUSED MK-10 5 6
StaleSeq STALE_SEQ
repeated True
RequestIdReused REQUEST_ID_REUSED
InvalidRequest INVALID_ARGUMENT
NotFound GAME_NOT_FOUND
InvalidRequest INVALID_ARGUMENT
CursorLost CURSOR_LOST
Forbidden FORBIDDEN
Unauthenticated TOKEN_INVALID
async RuleRefused RULE_REFUSED MK-10 5 6
over [2]
"""


def test_a_program_written_against_the_release_runs_unchanged(new_server, turnlog, tmp_path):
    command, server = [*released_python(), PROGRAM], new_server()

    env = environment(TURNLOG_DATA=str(server.data))
    done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)

    assert (done.stdout, done.returncode) == (PRINTED, 0), done.stderr
    assert turnlog("verify", "match.jsonl", "--data", server.data).code == 0
