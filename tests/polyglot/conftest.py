import subprocess
from functools import cache

import pytest

from tests.polyglot import projects, verifiers
from tests.polyglot.toolchains import ROOT, require, shell


@pytest.fixture(scope="session")
def verifier_binary(tmp_path_factory):
    require("go")
    binary = tmp_path_factory.mktemp("verifier") / "turnlog-verify"
    shell('go build -o "$BINARY"', ROOT / "verifier", BINARY=str(binary))
    return binary


@pytest.fixture
def go_verifier(verifier_binary, tmp_path):
    def run(*arguments):
        command = [verifier_binary, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


@pytest.fixture
def both(turnlog, go_verifier, tmp_path):
    return verifiers.agreement(turnlog, go_verifier, tmp_path)


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    """Builds a language's example outside the checkout, once."""
    return cache(lambda name: projects.example(name, tmp_path_factory.mktemp(f"{name}-example")))


@pytest.fixture(scope="session")
def driver(example, tmp_path_factory):
    """Builds a language's program from programs/, once."""
    return cache(
        lambda name: projects.driver(name, example(name), tmp_path_factory.mktemp(f"{name}-driver"))
    )
