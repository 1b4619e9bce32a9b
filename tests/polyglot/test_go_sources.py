import shlex
import sys

import pytest

from tests.polyglot.toolchains import BUILD_SECONDS, ROOT, building, require, shell

pytestmark = pytest.mark.timeout(BUILD_SECONDS)


@pytest.mark.parametrize("module", ["clients/go", "verifier"])
def test_a_module_is_formatted_vetted_and_tidy(module):
    require("go")

    assert shell('"$(go env GOROOT)/bin/gofmt" -l .', ROOT / module) == ""
    shell("go vet ./... && go mod tidy -diff", ROOT / module)


def test_the_committed_code_is_what_the_protos_generate():
    require("go")

    with building("go"):
        shell(shlex.join([sys.executable, "scripts/clients.py", "--check", "go"]), ROOT)
